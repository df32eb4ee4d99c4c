# The sandbox's image for the Docker backend. Inquest builds it on first use.
ARG DEBIAN_IMAGE=debian:bookworm-slim

FROM $DEBIAN_IMAGE AS build
RUN apt-get update && apt-get install --yes --no-install-recommends mmdebstrap
COPY packages.txt *.sh /recipe/
ARG MIRROR=
RUN sh /recipe/bootstrap.sh /sandbox $MIRROR

FROM scratch
COPY --from=build /sandbox /sandbox
LABEL inquest.contract=1
