# shellcheck shell=bash
packages=(redis-server)
counted='redis-check-rdb|redis-server'

prepare() {
  free_port >port
}

ask() {
  redis-cli -h 127.0.0.1 -p "$(<port)" "$@"
}

run() {
  redis-server --bind 127.0.0.1 --port "$(<port)" --logfile log --save '' --appendonly yes \
    --enable-debug-command local &
  local server=$!
  # Only our own server is spoken to: it holds the port once it says so.
  until grep -qs 'Ready to accept' log; do
    kill -0 "$server"
    sleep 0.1
  done
  redis-benchmark -h 127.0.0.1 -p "$(<port)" -n 10000 -c 8 -t set,get,incr,lpush >/dev/null
  ask get counter:__rand_int__
  ask llen mylist
  ask eval 'local sum = 0 for i = 1, 100000 do sum = sum + i end return sum' 0
  ask bgsave
  until grep -q 'Background saving terminated' log; do sleep 0.1; done
  ask debug reload
  ask dbsize
  ask shutdown
  wait "$server"
}
