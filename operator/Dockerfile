# docker build -f operator/Dockerfile .
# hack/images replaces the stages `binaries` and `embedding` with folders from the host.
ARG BASE=debian:12-slim

FROM rust:1.95-bookworm AS build
WORKDIR /src
COPY . .
RUN --mount=type=cache,target=/usr/local/cargo/registry,sharing=locked \
    --mount=type=cache,target=/src/target,sharing=locked \
    cargo build --release --locked --package sonde && cp target/release/sonde /

FROM scratch AS binaries
COPY --from=build /sonde /

FROM ${BASE} AS download
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates python3-venv
COPY operator/cli/provision.py /
RUN python3 /provision.py embedding /embedding

FROM scratch AS embedding
COPY --from=download /embedding /

FROM ${BASE} AS runtime
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates && rm -rf /var/lib/apt/lists/*
COPY --from=embedding / /opt/sonde/
ENV SONDE_EMBEDDING_MODEL=/opt/sonde/model ORT_DYLIB_PATH=/opt/sonde/onnxruntime/libonnxruntime.so
# Both allocators would keep a batch's memory for good: Sonde's in huge pages, and the embedding model's in its heap.
ENV MIMALLOC_ALLOW_THP=0 MIMALLOC_PURGE_DELAY=10 MALLOC_MMAP_THRESHOLD_=131072 MALLOC_TRIM_THRESHOLD_=131072
USER 65532:65532
ENTRYPOINT ["/usr/local/bin/sonde"]

# hack/add_binary.py mirrors this stage, so all else belongs in `runtime`.
FROM runtime
COPY --from=binaries /sonde /usr/local/bin/
