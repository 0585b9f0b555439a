# Build in an unpacked Linux archive:
#   docker build -f deploy/Dockerfile -t loupe .
# This stage only lends the public certificate authorities, and makes two directories.
FROM --platform=$BUILDPLATFORM alpine:3.22 AS base
RUN mkdir -p /image/tmp /image/data

FROM scratch
COPY --from=base /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=base --chown=65532:65532 /image/tmp /tmp
COPY --from=base --chown=65532:65532 /image/data /var/lib/loupe
COPY loupe /loupe
# A number, so that Kubernetes can tell that it is not root.
USER 65532:65532
# Loupe reads loupe.yaml here, if one is mounted.
WORKDIR /etc/loupe
ENV LOUPE_LISTEN=:9991 LOUPE_DATA_DIR=/var/lib/loupe
EXPOSE 9991
VOLUME /var/lib/loupe
ENTRYPOINT ["/loupe"]
CMD ["serve"]
