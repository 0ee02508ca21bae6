# shellcheck shell=bash
packages=(bash)
counted='bash'
expected_warnings='too many threads and processes to keep apart'

fib() {
  (($1 < 2)) && echo "$1" && return
  echo $(($(fib $(($1 - 1))) + $(fib $(($1 - 2)))))
}

control_job() {
  set -m
  sleep 100 &
  kill -STOP $!
  wait $! || echo "stopped: $?"
  kill -KILL $!
  wait -f $! || true
  set +m
}

run() {
  fib 9
  trap 'echo trapped' USR1
  kill -USR1 $$
  control_job 2>/dev/null
  coproc DOUBLE { while read -r number; do echo $((2 * number)); done; }
  local number=1
  for _ in {1..40}; do
    echo "$number" >&"${DOUBLE[1]}"
    read -r number <&"${DOUBLE[0]}"
  done
  echo "$number"
  diff <(echo one) <(echo two) || echo "diff: $?"
  read -r -t 0.1 <&"${DOUBLE[0]}" || echo "timed out: $?"
  echo 'echo no interpreter line' >script && chmod +x script && ./script
  ./missing || echo "missing: $?"
  exec echo replaced
}
