ARG BASE_IMAGE=debian:12-slim

FROM ${BASE_IMAGE} AS build
WORKDIR /src
COPY deploy/install-packages deploy/packages.txt deploy/
RUN deploy/install-packages build package
COPY . .
RUN deploy/build build -DENGRAM_BUILD_TESTS=OFF package

FROM ${BASE_IMAGE}
# The package names the libraries that the programs link, so nothing else comes in.
COPY --from=build /src/build/engram_*.deb /tmp/
RUN apt-get update -qq \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
      openssl /tmp/engram_*.deb \
 && apt-get clean \
 && rm -rf /tmp/*.deb /var/lib/apt/lists/* \
 && useradd --uid 10001 --user-group --home-dir /var/lib/engram --shell /usr/sbin/nologin engram \
 && install -d -o engram -g engram -m 750 /var/lib/engram /var/lib/engram/credentials
COPY deploy/docker/entrypoint /usr/local/bin/entrypoint

USER 10001:10001
ENV ENGRAM_GRPC_ADDRESS=0.0.0.0:50051 \
    ENGRAM_HTTP_ADDRESS=0.0.0.0:9464 \
    ENGRAM_DATA_DIR=/var/lib/engram/data
VOLUME /var/lib/engram
EXPOSE 50051 9464
HEALTHCHECK --interval=5s --timeout=5s --start-period=30s \
  CMD ["/usr/local/bin/entrypoint", "--health-check"]
ENTRYPOINT ["/usr/local/bin/entrypoint"]
