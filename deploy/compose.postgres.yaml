# Adds PostgreSQL and workers to compose.yaml. `make deploy` uses it when INQUEST_DATABASE=postgres.
x-database: &database
  INQUEST_DATABASE_URL: postgres://inquest@postgres/inquest
  PGPASSWORD: &password ${POSTGRES_PASSWORD:?set it in deploy/.env}

services:
  server:
    command: [serve, --no-worker]
    environment: *database
    networks: [default, database]
    depends_on:
      postgres: {condition: service_healthy}

  worker:
    image: ${COMPOSE_PROJECT_NAME}-server
    pull_policy: never
    extends: {file: service.yaml, service: inquest}
    command: [worker, "--slots=${INQUEST_WORKER_SLOTS:-2}", "--metrics-listen=127.0.0.1:5173"]
    environment: *database
    deploy: {replicas: "${INQUEST_WORKERS:-2}"}
    networks: [default, database]
    depends_on:
      server: {condition: service_healthy}

  postgres:
    image: ${POSTGRES_IMAGE:-postgres:17-bookworm}
    extends: {file: service.yaml, service: confined}
    user: postgres
    environment: {POSTGRES_USER: inquest, POSTGRES_PASSWORD: *password}
    volumes: ["postgres:/var/lib/postgresql/data"]
    tmpfs: ["/var/run/postgresql:mode=1777", /tmp]
    shm_size: 256m
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=inquest]
      interval: 5s
      start_period: 1m
    networks: [database]
    stop_grace_period: 1m

networks:
  database: {internal: true}

volumes:
  postgres:
