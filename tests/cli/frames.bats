#!/usr/bin/env bats
# sample --frames, on Mesa's software renderers under Xvfb; and wake-ups. The programs say what
# they draw.

load sample

setup_file() {
  cd "$BATS_FILE_TMPDIR" || return
  build without_perf
  build marked_frames -I"$QUERN_SOURCE_DIR/include"
  build drawing_vulkan -lX11
  build drawing_gl -DLOOKS_UP -lX11 && mv drawing_gl looking_up
  build drawing_gl -shared -fPIC -Dmain=draw_all -lGL -lEGL -lX11 && mv drawing_gl plugin.so
  build drawing_gl -lGL -lEGL -lX11
  build two_windows -shared -fPIC -Dmain=draw_all -lGL -lX11
  mkfifo display
  Xvfb -displayfd 4 -noreset -nolisten tcp -screen 0 200x200x24 4>display 3>&- &>/dev/null &
  echo $! >server
  DISPLAY=:$(head -n 1 display)
  export DISPLAY LIBGL_ALWAYS_SOFTWARE=1 XDG_CACHE_HOME=$BATS_FILE_TMPDIR
}

teardown_file() {
  kill "$(cat "$BATS_FILE_TMPDIR/server")"
}

# record ROUTE COMMAND...
record() {
  PATH=$BATS_FILE_TMPDIR:$PATH sample "$1" --frames "${@:2}"
  "$QUERN" report profile.quern --by frame --json >report.json
}

# On a crowded machine, the busy frame may mostly wait for a processor.
assert_hitches() {
  assert_report ".surfaces | length == 1 and .[0].name == \"$1\" and .[0].count == 40"
  assert_report '.surfaces[0].slowest[] | select(.number == 20) | .time_ns > 150e6 and .cause.function == "rebuild_index"'
  assert_report '.surfaces[0].slowest[] | select(.number == 30) | .time_ns > 100e6
    and (.cause | .function == "load_level" and .state == "sleep" and .time_ns > 80e6 and .usual_ns < 5e6)'
  assert_report 'any(.findings[]; .kind == "hitch" and .function == "load_level")'
}

assert_gl_calls() {
  assert_report '.surfaces[0].frames | all(.draw_calls == 7 and .uploads == 2 and .upload_bytes == 3048
    and .stalls == (if .number % 10 == 0 then 2 else 0 end) and (.stall_ns > 0) == (.stalls > 0))'
  assert_report '.surfaces[0].frames | .[0].gpu_ns == null and any(.gpu_ns > 0)'
}

@test "GLX: the hitches are found, and each frame's calls are counted" {
  record perf drawing_gl
  assert_hitches GLX
  assert_gl_calls
  assert_path cpu_ns 'draw;glDrawArrays'
}

@test "EGL, without perf events" {
  record denied drawing_gl egl
  assert_hitches EGL
  assert_gl_calls
}

@test "functions that are looked up at run time" {
  for system in glx egl; do
    record denied looking_up $system
    assert_report ".surfaces[0].name == \"${system^^}\""
    assert_gl_calls
  done
}

@test "a plug-in whose libraries the program does not see" {
  record denied /usr/bin/python3 -c "import ctypes; ctypes.CDLL('$BATS_FILE_TMPDIR/plugin.so').draw_all(1, None)"
  assert_gl_calls
}

@test "each window has its own calls, and a library keeps its variables, weak references and query names" {
  record denied /usr/bin/python3 -c "import ctypes; ctypes.CDLL('$BATS_FILE_TMPDIR/two_windows').draw_all()"
  assert_report '.surfaces | map(.frames[1:] | map(.draw_calls) | unique) | sort == [[3], [11]]'
}

@test "Vulkan: a window keeps its series through a new swapchain, and has no figures of OpenGL" {
  record perf drawing_vulkan
  assert_hitches Vulkan
  assert_report '.surfaces[0].frames | all(.draw_calls == null and .present_ns > 0)'
}

@test "marks of quern.h, where the cause is in a thread that the frame waits for" {
  "$BATS_FILE_TMPDIR/marked_frames"
  record perf marked_frames worker
  assert_hitches quern_frame
  assert_report '.surfaces[0].slowest[] | select(.number == 30).cause.thread == 2'
}

@test "that thread is the cause also when it mostly waits for a processor" {
  local core spinners=()
  core=$(awk '/^Cpus_allowed_list/ { print $2 + 0 }' /proc/self/status)
  for _ in 1 2; do
    taskset -c "$core" timeout 20 sh -c 'while :; do :; done' 3>&- &
    spinners+=($!)
  done
  record perf taskset -c "$core" marked_frames worker
  kill "${spinners[@]}"
  assert_report '.surfaces[0].slowest[] | select(.number == 20).cause | .function == "rebuild_index" and .thread == 2'
}

@test "waiting for events is no part of a frame" {
  record perf marked_frames idle
  assert_report '.surfaces[0].frames | map(select(.follows_idle).number) == [10]
    and .[9].start_ns - .[8].start_ns - .[8].time_ns > 290e6'
}

@test "percentiles are measures of a benchmark" {
  "$QUERN" bench -m frames --runs 3 --json -- "$BATS_FILE_TMPDIR/marked_frames" >report.json
  assert_report '.benchmarks[0].measures | map(.name) == ["frame-p50", "frame-p95", "frame-p99"]
    and (map(.value) | .[0] > 2e6 and .[0] < 100e6 and .[1] > 100e6 and .[2] > 150e6)'
  run -2 "$QUERN" bench -m frame-p99 -- true
  assert_matches "$output" "needs two frames"
}

@test "a program that shows nothing is told so, and attaching is refused" {
  sample denied --frames true
  assert_report '.surfaces == null and any(.warnings[]; test("showed no frame"))'
  run -2 "$QUERN" sample --frames -p $$
  assert_matches "$output" "as it starts"
}

# Brief waits that no look saw are shared out, so a few may stray.
@test "wake-ups are counted by stack, with perf events and without" {
  for route in denied perf; do
    sample $route --wakeups "$BATS_FILE_TMPDIR/marked_frames" wakeups
    assert_report '.events[-1] | .name == "wakeups" and .total >= 440 and .total < 470'
    assert_report '.wakeups[0:2] | map(.function) == ["fidget", "doze"] and (.[1].count - 50 | fabs) < 10'
    assert_report '(.wakeups[0].count * 1e9 / .elapsed_ns - .wakeups[0].per_second | fabs) < 0.01'
  done
}
