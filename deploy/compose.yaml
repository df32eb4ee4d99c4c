# One machine, with SQLite. Start it with `make deploy`.
name: inquest

services:
  server:
    image: ${COMPOSE_PROJECT_NAME}-server
    build:
      context: ..
      # Those that are not set keep the Dockerfile's default.
      args: [DEBIAN_IMAGE, GO_IMAGE, NODE_IMAGE, AGY_VERSION, AGY_SHA256]
    extends: {file: service.yaml, service: inquest}
    command: [serve]
    environment:
      INQUEST_SETUP_TOKEN: ${INQUEST_SETUP_TOKEN:-}
      INQUEST_METRICS_TOKEN: ${INQUEST_METRICS_TOKEN:-}
      INQUEST_ORIGIN: ${INQUEST_ORIGIN:-}
      INQUEST_SECURE_COOKIES: ${INQUEST_SECURE_COOKIES:-}
      INQUEST_TRUSTED_PROXIES: ${INQUEST_TRUSTED_PROXIES:-}
    ports: ["${INQUEST_PUBLISH:-127.0.0.1:5173}:5173"]

volumes:
  data:
  cache:
  antigravity:
