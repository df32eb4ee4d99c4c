# Puts HTTPS in front of compose.yaml, and publishes only that. Start it with `make deploy-public`.
services:
  server:
    ports: !reset []
    environment:
      INQUEST_ORIGIN: &origin ${INQUEST_ORIGIN:?set it in deploy/.env}
      INQUEST_SETUP_TOKEN: ${INQUEST_SETUP_TOKEN:?set it in deploy/.env}
      INQUEST_SECURE_COOKIES: "true"
      # Docker's networks. Only this project's containers are on the server's.
      INQUEST_TRUSTED_PROXIES: 10.0.0.0/8,172.16.0.0/12,192.168.0.0/16

  proxy:
    image: ${CADDY_IMAGE:-caddy:2}
    extends: {file: service.yaml, service: confined}
    command: [caddy, reverse-proxy, --disable-redirects, --to, "server:5173", --from, *origin]
    cap_add: [NET_BIND_SERVICE]
    ports: ["443:443"]
    volumes: ["certificates:/data"]
    tmpfs: [/config]
    depends_on:
      server: {condition: service_healthy}

volumes:
  certificates:
