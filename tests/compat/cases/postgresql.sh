# shellcheck shell=bash
packages=(postgresql)
counted='bin/postgres'

# The server refuses to run as root.
as_owner() {
  local folders=(/usr/lib/postgresql/*/bin) user=()
  ((EUID != 0)) || user=(setpriv --reuid=nobody --regid=nogroup --clear-groups)
  "${user[@]}" "${folders[-1]}/$1" "${@:2}"
}

prepare() {
  free_port >port
  ((EUID != 0)) || { chown nobody . && chmod a+x ..; }
  as_owner initdb --no-sync --username=test data
}

run() {
  PGPORT=$(<port)
  export PGPORT PGHOST=127.0.0.1 PGUSER=test PGDATABASE=postgres
  as_owner postgres -D data -h "$PGHOST" -k '' -c fsync=off 2>log &
  local server=$!
  # Only our own server is spoken to: it holds the port once it says so.
  until grep -qs 'ready to accept' log; do
    kill -0 "$server"
    sleep 0.1
  done
  as_owner pgbench --initialize --quiet 2>/dev/null
  as_owner pgbench --client=4 --transactions=200 --no-vacuum | grep 'actually processed'
  as_owner psql --no-psqlrc <<'END'
select count(*), sum(delta) = (select sum(abalance) from pgbench_accounts) from pgbench_history;
set parallel_setup_cost = 0;
set min_parallel_table_scan_size = 0;
set jit_above_cost = 0;
select aid % 5, count(*) from pgbench_accounts group by 1 order by 1;
set statement_timeout = 100;
select pg_sleep(100);
END
  as_owner pg_ctl stop --pgdata=data --silent
  wait "$server"
}
