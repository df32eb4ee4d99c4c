#!/usr/bin/env bash
# Installs the Docker engine that tests start rootless (see internal/sandbox/docker/dockertest).
# The packages are only unpacked, so that no service starts and an installed Docker stays as it is.
set -euo pipefail

engine=/usr/local/lib/inquest-test-engine
# Root's tests run the daemon as this user.
user=inquest-test-engine

"$(dirname "$0")/install-missing.sh" uidmap:newuidmap iptables:/usr/sbin/iptables dmsetup:/sbin/dmsetup

as_root=()
[ "$(id -u)" -eq 0 ] || as_root=(sudo)

if [ ! -d "$engine" ]; then
  echo "Unpacking Docker's engine into $engine" >&2
  scratch=$(mktemp -d)
  trap 'rm -rf "$scratch"' EXIT
  chmod 755 "$scratch"
  "${as_root[@]}" apt-get update -qq
  (cd "$scratch" && apt-get download -qq -o APT::Sandbox::User="$(id -un)" docker.io containerd runc rootlesskit)
  for package in "$scratch"/*.deb; do
    "${as_root[@]}" dpkg -x "$package" "$engine.partial"
  done
  "${as_root[@]}" mv -T "$engine.partial" "$engine"
fi

if [ "$(id -u)" -eq 0 ]; then
  id "$user" &>/dev/null || useradd --no-create-home --shell /usr/sbin/nologin "$user"
else
  user=$(id -un)
fi
if ! grep -q "^$user:" /etc/subuid; then
  echo "Give $user subordinate ids: sudo usermod --add-subuids 100000-165535 --add-subgids 100000-165535 $user" >&2
  exit 1
fi
