#!/usr/bin/env bats
# However the program is stopped, the profile holds everything up to then, with open calls closed.

load helpers

# interrupt program|group|recorder SIGNAL SCENARIO: prints how quern ended.
interrupt() {
  build_once interrupted
  bounded /usr/bin/python3 -B "$SUPPORT/interrupt.py" "$1" "$2" \
    "$QUERN" count -q -o profile.quern -- ./interrupted "$3"
}

# assert_nothing_lost SCENARIO TICKS
assert_nothing_lost() {
  read_profile
  assert_function tick "$2" $((2 * $2)) $((2 * $2))
  assert_calls "$1" 1
  assert_inclusive main $(($(figure main self.Ir) + $(figure "$1" inclusive.Ir)))
  (($(figure "$1" inclusive.Ir) > 2 * $2))
}

@test "SIGKILL of a sleeping program" {
  assert_equal "$(interrupt program SIGKILL sleeps)" "signal SIGKILL" "ending"
  assert_nothing_lost sleeps 1000
}

@test "SIGKILL of a busy program" {
  assert_equal "$(interrupt program SIGKILL spins)" "signal SIGKILL" "ending"
  assert_nothing_lost spins 1000
}

@test "Ctrl-C" {
  assert_equal "$(interrupt group SIGINT spins)" "signal SIGINT" "ending"
  assert_nothing_lost spins 1000
}

@test "Ctrl-C that the program catches" {
  assert_equal "$(interrupt group SIGINT catches)" "status 3" "ending"
  assert_nothing_lost catches 1005
  assert_calls tidy_up 1
}

@test "SIGTERM to quern alone reaches the program" {
  assert_equal "$(interrupt recorder SIGTERM sleeps)" "signal SIGTERM" "ending"
  assert_nothing_lost sleeps 1000
}

@test "the program does not hang when the recorder dies" {
  mkfifo go "done"
  exec 8<>go
  timeout 60 cat "done" >said 3>&- &
  local reader=$!
  interrupt recorder SIGKILL goes_on >ending 2>errors 3>&-
  assert_equal "$(<ending)" "signal SIGKILL" "ending"
  echo >&8
  wait "$reader" # Its pipe closes when the program ends, whether or not it could finish.
}
