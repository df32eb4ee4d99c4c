#!/usr/bin/env bash
# What the Makefile's deployment targets do. docs/deployment.md describes them.
set -euo pipefail

here=$(cd "$(dirname "$0")" && pwd)
files=(--file "$here/compose.yaml")
shortest_secret=16

fail() {
  printf '%s\n' "$@" >&2
  exit 1
}

compose() { docker compose "${files[@]}" "$@"; }

setting() { sed -n "s/^$1=//p" <<<"$settings" | tail -n 1; }

lower() { tr '[:upper:]' '[:lower:]' <<<"$1"; }

create_settings() {
  [ ! -e "$here/.env" ] || return 0
  local line text=
  while IFS= read -r line; do
    [[ $line != *=change-me ]] || line=${line%change-me}$(od -An -N24 -tx1 /dev/urandom | tr -d ' \n')
    text+=$line$'\n'
  done <"$here/env.example"
  (umask 077 && printf %s "$text" >"$here/.env")
  echo "Wrote $here/.env with new secrets." >&2
}

# Compose reads the settings, so that the checks see the values that it will use.
read_settings() {
  docker compose version >/dev/null 2>&1 || fail "Install Docker with its Compose plugin."
  settings=$(compose config --environment) || fail "Compose cannot read the settings. It must be version 2.28 or later."
  # Docker would publish a bare port on every interface.
  INQUEST_PUBLISH=$(setting INQUEST_PUBLISH)
  [[ ${INQUEST_PUBLISH:=5173} == ?*:* ]] || INQUEST_PUBLISH=127.0.0.1:${INQUEST_PUBLISH#:}
  export INQUEST_PUBLISH
  case $(lower "$(setting INQUEST_DATABASE)") in
    "" | sqlite) ;;
    postgres | postgresql) files+=(--file "$here/compose.postgres.yaml") ;;
    *) fail "INQUEST_DATABASE must be sqlite or postgres." ;;
  esac
}

weak_secret() {
  local value
  value=$(lower "$(setting "$1")" | tr -d '[:space:]')
  if [ -z "$value" ]; then
    [ "$2" = optional ] || echo "$1 is not set."
  elif [[ $value =~ change.?me|replace.?me|example|placeholder|password|secret|your.?token ]]; then
    echo "$1 is a placeholder."
  elif [ ${#value} -lt $shortest_secret ] || [ "$(fold -w 1 <<<"$value" | sort -u | wc -l)" -lt 6 ]; then
    echo "$1 is too easy to guess: it needs $shortest_secret varied characters."
  fi
}

public_problems() {
  weak_secret INQUEST_SETUP_TOKEN required
  [[ ${files[*]} != *compose.postgres.yaml* ]] || weak_secret POSTGRES_PASSWORD required
  for name in INQUEST_SECRET INQUEST_HELD_OUT_SECRET INQUEST_METRICS_TOKEN; do
    weak_secret $name optional
  done
  local origin
  origin=$(lower "$(setting INQUEST_ORIGIN)")
  if ! [[ $origin =~ ^https://[a-z0-9-]+(\.[a-z0-9-]+)+$ ]]; then
    echo "INQUEST_ORIGIN must be https:// and a host name, with no port, path or final slash."
  elif [[ $origin =~ [/.]example\.(com|net|org)$ ]]; then
    echo "INQUEST_ORIGIN is a placeholder."
  fi
  [[ $(lower "$(setting INQUEST_SECURE_COOKIES)") =~ ^(1|t|true)?$ ]] || echo "INQUEST_SECURE_COOKIES must be true, or not set."
}

# The doctor gets a home of its own: a new version must not touch the database before the drain.
preflight() {
  compose config --quiet
  compose build server
  COMPOSE_IGNORE_ORPHANS=true docker compose --file "$here/compose.yaml" run --rm --no-deps -T \
    --env INQUEST_HOME=/tmp/preflight --label inquest.drains=no server doctor ||
    fail "The new image cannot play runs on this machine, so nothing was changed. See docs/deployment.md."
}

drain() {
  local running status=0
  running=$(docker ps --quiet --filter "label=com.docker.compose.project=$(setting COMPOSE_PROJECT_NAME)" --filter label=inquest.drains=yes)
  [ -n "$running" ] || return 0
  for container in $running; do
    # One that cannot answer may be restarting, and another can drain for all.
    docker exec "$container" true 2>/dev/null || continue
    trap 'docker exec "$container" inquest drain --undo; fail "Interrupted, so nothing was stopped."' INT TERM HUP
    docker exec "$container" inquest drain --timeout "${DRAIN_TIMEOUT:-5m}" || status=$?
    trap - INT TERM HUP
    [ "$status" != 0 ] || return 0
    [ "${FORCE:-}" = 1 ] || docker exec "$container" inquest drain --undo || true
    break
  done
  [ "${FORCE:-}" = 1 ] || fail "The runs could not be drained, so nothing was stopped." \
    "Wait longer with DRAIN_TIMEOUT=30m, or interrupt them with FORCE=1."
  echo "Interrupting the runs. The server's go on by themselves, and the command line's with inquest resume." >&2
}

up() {
  preflight
  drain
  compose up --detach --no-build --remove-orphans --wait ||
    fail "It did not start, and runs stay paused until it does. See: $0 compose logs"
  compose exec -T server inquest drain --undo
  echo "Inquest is serving at $1"
  echo "Its first administrator needs the INQUEST_SETUP_TOKEN in $here/.env"
}

action=${1:-}
case $action in
  up)
    create_settings
    read_settings
    origin=$(setting INQUEST_ORIGIN)
    up "${origin:-http://$INQUEST_PUBLISH}"
    ;;
  up-public)
    create_settings
    read_settings
    problems=$(public_problems)
    [ -z "$problems" ] || fail "$problems" "Nothing was deployed. Correct $here/.env; \`openssl rand -hex 24\` makes a secret."
    files+=(--file "$here/compose.public.yaml")
    up "$(setting INQUEST_ORIGIN)"
    ;;
  down)
    read_settings
    drain
    compose down --remove-orphans
    echo "Stopped. The data is kept, and paused runs go on after the next deployment."
    ;;
  compose)
    read_settings
    compose "${@:2}"
    ;;
  *) fail "Usage: $0 up | up-public | down | compose ARGUMENT..." ;;
esac
