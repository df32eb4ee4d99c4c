# Builds the sandbox's root into the folder $1, as root in a Docker build, from the recipe beside
# this file. $2 may name a Debian mirror. The tool is the one that builds it for bubblewrap, so
# the packages and the digest are the same.
set -eu
RECIPE=$(dirname "$(realpath "$0")")
export RECIPE
# A rootless daemon cannot make devices, so /dev/null is a plain file, to which initdb must write.
mmdebstrap --mode=root --variant=essential --include="$(paste -sd, "$RECIPE/packages.txt")" \
	--aptopt='Acquire::Retries "3"' \
	--essential-hook='chroot "$1" sh -ec "$(cat "$RECIPE/before.sh")"' \
	--customize-hook='chmod a+rw "$1/dev/null"' \
	--customize-hook='chroot "$1" sh -ec "$(cat "$RECIPE/after.sh")"' \
	bookworm "$@"
find "$1/dev" -mindepth 1 -delete
mkdir -p "$1/run/service" "$1/run/inquest"
chown -R 0:0 "$1"
chmod -R u=rwX,go=rX,a-st "$1"
