# What the Compose files' services share. It is never run by itself.
services:
  confined:
    restart: unless-stopped
    read_only: true
    cap_drop: [ALL]
    security_opt: [no-new-privileges]
    logging: {driver: local}

  inquest:
    extends: confined
    # deploy.sh drains through any container with this label.
    labels: [inquest.drains=yes]
    environment:
      INQUEST_SECRET: ${INQUEST_SECRET:-}
      INQUEST_HELD_OUT_SECRET: ${INQUEST_HELD_OUT_SECRET:-}
      INQUEST_CACHE_LIMIT: ${INQUEST_CACHE_LIMIT:-}
    volumes:
      - data:/var/lib/inquest
      - antigravity:/var/lib/inquest/antigravity
      - cache:/var/cache/inquest
    tmpfs: ["/tmp:exec,mode=1777"]
    healthcheck:
      test: [CMD, curl, --fail, --silent, "http://127.0.0.1:5173/healthz"]
      interval: 5s
      start_period: 1m
    # Runs get 60 s to reach a safe boundary, and are then paused where they stand.
    stop_grace_period: 90s
    # Sandboxes are bubblewrap's, inside this container, so it needs no daemon's socket and no
    # capability. It does need a user namespace, mounts in that, and a /proc with nothing covered.
    security_opt:
      - seccomp=../internal/sandbox/docker/seccomp.json
      - apparmor=unconfined
      - systempaths=unconfined
