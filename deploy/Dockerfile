# From the repository's root: docker build -f deploy/Dockerfile -t nimgrid .
# The second image's glibc must be no older than the first's.
ARG BUILD_IMAGE=rust:1-bookworm
ARG RUNTIME_IMAGE=debian:bookworm-slim

FROM ${BUILD_IMAGE} AS build
WORKDIR /source
COPY . .
RUN make dist \
    && mkdir /nimgrid \
    && tar -xzf target/dist/nimgrid-*.tar.gz -C /nimgrid --strip-components=1

FROM ${RUNTIME_IMAGE}
COPY --from=build /nimgrid /usr/local
# For S3.
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
# A new volume takes its owner from the directory that it covers.
RUN mkdir /data /credentials && chown 10001:10001 /data /credentials
USER 10001:10001
WORKDIR /data
ENV NIMGRID_STORE=/data/store XDG_CACHE_HOME=/data/cache
EXPOSE 7070
ENTRYPOINT ["nimgrid"]
CMD ["--help"]
