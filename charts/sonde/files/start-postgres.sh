#!/usr/bin/env bash
# Starts the bundled Postgres. It needs only the server's programs on the PATH, and none of an image's entrypoint.
set -euo pipefail

offline() { postgres --single -j -D "$1" -c exit_on_error=on -c log_min_error_statement=panic postgres >/dev/null; }

# Made aside and then renamed, so that an interrupted first start leaves no half-made database.
if [[ ! -d $PGDATA ]]; then
  rm -rf "$PGDATA.new"
  initdb -D "$PGDATA.new" --username sonde --auth scram-sha-256 --pwfile <(echo "$PASSWORD") \
    --encoding UTF8 --no-locale --no-instructions
  offline "$PGDATA.new" <<<'CREATE DATABASE sonde'
  printf '%s\n' 'local all all scram-sha-256' 'host all all all scram-sha-256' >"$PGDATA.new/pg_hba.conf"
  sync "$PGDATA.new/pg_hba.conf"
  mv "$PGDATA.new" "$PGDATA"
fi

# fsGroup can open the folder to the group, which Postgres refuses.
chmod 700 "$PGDATA"
# This container is the only server, so a lock is left from a crash, and its process ID may be in use again.
rm -f "$PGDATA/postmaster.pid" /tmp/.s.PGSQL.*
# The Secret is the authority, also when it was replaced or the volume was restored without it.
offline "$PGDATA" <<<"ALTER ROLE sonde PASSWORD '${PASSWORD//\'/\'\'}'"
unset PASSWORD

exec postgres -c listen_addresses='*' -c unix_socket_directories=/tmp
