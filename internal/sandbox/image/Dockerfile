# The sandbox's image for the Docker backend. Inquest builds it on first use.
ARG BASE=debian:bookworm-slim

FROM $BASE AS build
RUN apt-get update && apt-get install --yes --no-install-recommends mmdebstrap
COPY packages.txt before.sh after.sh /recipe/
ARG MIRROR=
# The same tool and recipe as for bubblewrap give the same packages, and so the same digest.
RUN mmdebstrap --mode=root --variant=essential --include="$(paste -sd, /recipe/packages.txt)" \
        --aptopt='Acquire::Retries "3"' \
        --essential-hook='chroot "$1" sh -ec "$(cat /recipe/before.sh)"' \
        --customize-hook='chroot "$1" sh -ec "$(cat /recipe/after.sh)"' \
        bookworm /sandbox $MIRROR \
    && find /sandbox/dev -mindepth 1 -delete \
    && mkdir -p /sandbox/run/service /sandbox/run/inquest \
    && chown -R 0:0 /sandbox \
    && chmod -R u=rwX,go=rX,a-st /sandbox

FROM scratch
COPY --from=build /sandbox /sandbox
LABEL inquest.contract=1
