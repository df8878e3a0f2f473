set -eu
if [ "$PGDATA" = /var/lib/postgresql/18/docker ] && mountpoint -q /var/lib/postgresql/data; then
    echo "Like postgres:18, this refuses a volume at the old place unless PGDATA is set." >&2
    exit 1
fi
if [ "$(id -u)" = 0 ]; then
    install -d -o postgres -m 700 "$PGDATA"
    exec setpriv --reuid=postgres --regid=postgres --init-groups bash "$0"
fi
if [ ! -f "$PGDATA/PG_VERSION" ]; then
    initdb --username="$POSTGRES_USER" --pwfile=<(echo "$POSTGRES_PASSWORD") --encoding=UTF8
    echo "host all all all scram-sha-256" >>"$PGDATA/pg_hba.conf"
    echo "CREATE DATABASE $POSTGRES_USER" | postgres --single postgres
fi
exec postgres -c listen_addresses='*'
