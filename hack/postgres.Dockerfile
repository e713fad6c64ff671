# Stands in for the public pgvector image where no registry can be reached, with the same user and stop signal.
ARG BASE
FROM ${BASE}
RUN groupadd --gid 999 postgres && useradd --uid 999 --gid 999 --home-dir /var/lib/postgresql postgres
COPY . /opt/postgres/
# conda-forge's build looks for time zones under the folder that it was installed in.
ARG PREFIX
RUN mkdir -p "$(dirname "$PREFIX")" && ln -s /opt/postgres "$PREFIX" && chmod a+x /root
ENV PATH=/opt/postgres/bin:/usr/bin:/bin
STOPSIGNAL SIGINT
