#!/usr/bin/env bats
# Errors, rates, waits and locks, as report and annotate show them.

load reading

# Three tellers take ledger.mutex at bank.c:23 and call audit, while a clerk waits on the condition
# `closed` at line 34 and main joins them at line 45. Exact times are sums of the file's own rows.
BANK=$QUERN_SOURCE_DIR/tests/files/version-1-locks.quern

# samples COUNT PERIOD EVENT FUNCTION
samples() {
  local i
  for ((i = 0; i < $1; i++)); do
    printf 'app  4711     5.000100: %10d %s: \n\t%16s %s+0x4 (/opt/app)\n\n' "$2" "$3" 1144 "$4"
  done
}

@test "counters give rates, in all and by function" {
  {
    samples 10 1000 cycles:uP chase
    samples 10 250 instructions:u chase
    samples 10 1000 cycles:uP add
    samples 10 3000 instructions:u add
    samples 1 200 branches add
    samples 1 5 branch-misses add
  } >script
  expect '[.rates[] | .name, .total]' '["IPC:u",1.625,"branch-miss%",2.5]' report script
  expect '[.functions[] | .name, .rates.self[]]' '["add",3,2.5,"chase",0.25,null]' report script
  run -0 "$QUERN" report script
  [[ $output =~ Instructions\ per\ cycle\ +1.6[23]\ +32,500\ instructions:u,\ 20,000\ cycles:uP ]]
  [[ $output =~ \ 3.00\ +2.50%\ .*\ add && $output =~ \ 0.25\ .*\ chase ]]
  refuses 'is a rate' report script --event IPC:u
}

# Wilson's interval for 15 of 148 ends at 16.05%, which is 8.75 samples above the figure.
@test "a share that rests on few samples shows its error" {
  { samples 15 1000 cpu-clock parse && samples 133 1000 cpu-clock solve; } >script
  expect '.functions[1].uncertainty.self | [.samples, (.["cpu-clock"] / 100 | round)]' '[9,88]' \
    report script
  run -0 "$QUERN" report script --event cpu-clock
  [[ $output =~ 10.1%\ +±5.9%\ .*parse && $output =~ 89.9%\ +133\ µs ]]
}

@test "counts of every occurrence have no error" {
  samples 3 1 sched:sched_switch wait >script
  expect '.functions[0] | has("uncertainty")' false report script
  expect '[has("locks"), (.functions[0] | has("uncertainty"))]' '[false,false]' report "$SHOP"
  refuses 'quern sample' report "$SHOP" --by lock
}

@test "locks have their waiters and holders, innermost first" {
  expect '[.locks[] | [.name, .kind, .wait_ns, .threads]]' \
    '[["ledger.mutex","mutex",225883666,3],["closed","condition",206039162,1]]' report "$BANK"
  expect '[.locks[] | .waiters, .holders]' '[["teller"],["audit","teller"],["clerk"],[]]' \
    report "$BANK" --hide-system
  expect '.locks[0].waiters | index("pthread_mutex_lock") < index("teller") and
          all(startswith("(") | not)' true report "$BANK"
  expect '[.findings[] | [.kind, .function, .line]]' '[["lock-contention","teller",23]]' report "$BANK"
  expect '[.locks[].name]' '["closed"]' report "$BANK" --by lock --filter closed
  expect '[.locks[].name]' '["ledger.mutex"]' report "$BANK" --by lock --threshold 22
  run -0 "$QUERN" report "$BANK" --by lock --filter ledger
  [[ $output =~ 226\ ms\ +3\ +waiter\ +bank.c:23\ in\ teller && $output != *closed* ]]
  [[ $output =~ holder,\ running\ +bank.c:18\ in\ audit ]]
}

@test "times add up to the threads' lives, and wall time is there on request" {
  expect '[.events[].name]' '["samples","cpu_ns","off_cpu_ns"]' report "$BANK"
  expect '[.threads | sort_by(.thread)[].lifetime_ns]' \
    '[210092348,206204571,194665802,179827940,204969619]' report "$BANK" --by thread
  expect '.events[3] | [.name, .total]' '["wall_ns",995760280]' report "$BANK" --event wall_ns
  expect '[.elapsed_ns, ([.off_cpu[]] | add) == .events[2].total]' '[210092348,true]' report "$BANK"
}

@test "annotate shows waiting by line and by instruction" {
  run -0 "$QUERN" annotate "$BANK" clerk
  [[ $output =~ 206\ ms\ +34\ +pthread_cond_wait ]]
  run -0 "$QUERN" annotate "$BANK" clerk --asm
  [[ $output == *"pthread_cond_wait (206 ms off the CPU)"* && $output =~ \ sub\ .*%rsp|\ push\  ]]
}
