# docker build -f sandbox/Dockerfile .
# hack/images replaces the stage `binaries` with a folder from the host.
ARG BASE=debian:12-slim

FROM rust:1.95-bookworm AS build
WORKDIR /src
COPY . .
RUN --mount=type=cache,target=/usr/local/cargo/registry,sharing=locked \
    --mount=type=cache,target=/src/target,sharing=locked \
    cargo build --release --locked --package sonde-runner && cp target/release/sonde-runner /

FROM scratch AS binaries
COPY --from=build /sonde-runner /

FROM ${BASE} AS runtime
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates python3-venv tzdata \
    && rm -rf /var/lib/apt/lists/*
COPY sandbox/requirements.txt /opt/
# The optional secret is for a proxy that re-signs TLS. The root is read-only at run time, so what is not
# byte-compiled here is compiled again by every attempt. The libraries' test suites are a quarter of their size.
RUN --mount=type=secret,id=ca-bundle \
    if [ -s /run/secrets/ca-bundle ]; then export PIP_CERT=/run/secrets/ca-bundle; fi \
    && python3 -m venv /opt/python \
    && /opt/python/bin/pip install -q --no-cache-dir --no-compile --only-binary :all: -r /opt/requirements.txt \
    && /opt/python/bin/pip uninstall -qy pip setuptools \
    && cd /opt/python/lib/python3*/site-packages \
    && find matplotlib pandas pyarrow scipy sklearn statsmodels -type d -name tests -prune -exec rm -r {} + \
    && /opt/python/bin/python -m compileall -q -j 0 . \
    && /opt/python/bin/python -c 'import matplotlib.pyplot, pandas, pyarrow.parquet, scipy.stats, sklearn.ensemble, statsmodels.api'
ENV SONDE_PYTHON=/opt/python/bin/python
USER 65532:65532
ENTRYPOINT ["/usr/local/bin/sonde-runner"]

# hack/add_binary.py mirrors this stage, so all else belongs in `runtime`.
FROM runtime
COPY --from=binaries /sonde-runner /usr/local/bin/
