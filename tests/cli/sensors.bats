#!/usr/bin/env bats
# GPUs and energy, on trees of files and a stand-in for NVIDIA's library.

load reading

# put FOLDER NAME=TEXT...: writes files within the tree.
put() {
  local pair
  for pair in "${@:2}"; do
    mkdir -p "$(dirname "root/$1/${pair%%=*}")"
    echo "${pair#*=}" >"root/$1/${pair%%=*}"
  done
}

# add_card NAME BUS DRIVER VENDOR
add_card() {
  put "sys/devices/$2" "vendor=$4" device=0x1234
  mkdir -p "root/sys/class/drm/$1" "root/sys/class/drm/$1-DP-1"
  ln -s "../../../devices/$2" "root/sys/class/drm/$1/device"
  ln -s "../../bus/pci/drivers/$3" "root/sys/devices/$2/driver"
}

add_amd() {
  add_card card0 0000:03:00.0 amdgpu 0x1002
  put sys/devices/0000:03:00.0 gpu_busy_percent=42 mem_info_vram_used=1048576 mem_info_vram_total=8388608
  put sys/devices/0000:03:00.0/hwmon/hwmon4 temp1_input=61500 power1_average=35000000 freq1_input=2400000000
}

# The stand-in is there, and failing, unless a test wants it, so that no real GPU is found.
use_tree() {
  mkdir -p root
  gcc -shared -fPIC "$QUERN_SOURCE_DIR/tests/programs/nvml_stand_in.c" -o libnvidia-ml.so.1
  export QUERN_SYSTEM_ROOT=$PWD/root LD_LIBRARY_PATH=$PWD NVML_FAILS=1
}

FIGURES='[.utilisation_percent, .memory_used_bytes, .memory_total_bytes, .clock_mhz, .memory_clock_mhz,
  .temperature_celsius, .power_watts]'

@test "with no GPU the monitor fails, and a recording warns and goes on" {
  use_tree
  add_card card0 0000:00:01.0 bochs-drm 0x1234
  refuses 'no GPU found' gpu --once
  refuses 'Driver Not Loaded' gpu --json
  run --separate-stderr -0 "$QUERN" sample -q --gpu --energy -o run.quern sleep 0.01
  # shellcheck disable=SC2154 # bats sets it
  [[ $stderr == *'no GPU found'*'energy cannot be measured'* ]]
  expect '[.tracks, (.events[] | select(.name == "off_cpu_ns").total > 0)]' '[null,true]' report run.quern
  refuses 'energy cannot be measured' bench -m energy true
}

@test "AMD's and Intel's figures are in their units, and what is lacking is unknown" {
  use_tree
  add_amd
  add_card card1 0000:00:02.0 i915 0x8086
  put sys/class/drm/card1 gt_act_freq_mhz=350
  expect "[.devices[] | .driver, $FIGURES]" \
    '["amdgpu",[42,1048576,8388608,2400,null,61.5,35],"i915",[null,null,null,350,null,null,null]]' gpu --once
  "$QUERN" gpu --once | grep -E '1 +Intel 0x1234 +unknown +unknown +unknown +350 MHz'
  put sys/devices/0000:03:00.0 power/runtime_status=suspended
  expect ".devices[0] | $FIGURES" '[0,1048576,8388608,null,null,null,null]' gpu --once
}

@test "NVIDIA's figures, with each process once, and ids from outside a container left unnamed" {
  use_tree
  unset NVML_FAILS
  add_card card0 0000:01:00.0 nvidia 0x10de
  put proc 500/comm=trainer 500/fd/0= 501/comm=bystander
  ln -s /dev/nvidiactl root/proc/500/fd/3
  expect "[.devices[] | $FIGURES, (.processes | length)]" \
    '[[73,3000,8000,1410,5001,null,151.5],100,[null,null,null,null,null,null,null],1]' gpu --once
  expect '[.devices[].processes[:2][] | [.name, .foreign_pid, .utilisation_percent, .memory_used_bytes]]' \
    '[["trainer",false,65,500],[null,true,0,501],["trainer",false,null,null]]' gpu --once
  [[ $("$QUERN" gpu --once) == *'Sparing\x1b[2J'* ]]
}

@test "a recording has tracks of the GPU, and of its own processes alone" {
  use_tree
  add_amd
  cat >client <<'END'
for id in 1 $$; do
  mkdir -p root/proc/$id/fd root/proc/$id/fdinfo
  printf 'drm-driver: amdgpu\ndrm-client-id: %s\ndrm-memory-vram: 64 KiB\n' $id >root/proc/$id/fdinfo/9
  ln -s /dev/dri/renderD128 root/proc/$id/fd/9
done
sleep 1.5
END
  "$QUERN" sample --gpu -o run.quern sh ./client 2>summary
  grep -E '35.0 W +35.0 W +[0-9.]+ J +GPU 0 power' summary
  expect '[.tracks[] | select(.name | test("busy|memory")) | [.name, (.series | length > 0), .highest]]' \
    '[["GPU 0 busy",false,42],["GPU 0 memory",false,1048576],["GPU 0 memory",true,65536]]' report run.quern
}

# The command itself spends 2 J each time, on a counter that wraps at 5.
@test "energy is a measure of a benchmark, and a track beside the battery's" {
  use_tree
  put sys/class/powercap/intel-rapl:0 name=package-0 energy_uj=0 max_energy_range_uj=5000000
  put sys/class/power_supply/BAT0 type=Battery status=Discharging current_now=-1500000 voltage_now=12000000
  put sys/class/power_supply/mouse type=Battery status=Discharging scope=Device power_now=1000
  cat >spend <<'END'
counter=root/sys/class/powercap/intel-rapl:0/energy_uj
sleep "$1"
echo $((($(cat $counter) + 2000000) % 5000000)) >next && mv next $counter
END
  expect '[.benchmarks[0].measures[0] | .value, .error]' '[2000000,0]' bench -m energy --runs 6 sh ./spend 0
  "$QUERN" sample -q --energy -o run.quern sh ./spend 0.5
  expect '[.tracks[] | .series] + [.tracks[0].joules, (.tracks[1].mean | round)]' \
    '["package-0","battery BAT0",2,18]' report run.quern
}

@test "a battery spends nothing once it is charged from the mains" {
  use_tree
  put sys/class/power_supply/BAT0 type=Battery status=Discharging power_now=10000000
  "$QUERN" sample -q --energy -o run.quern sh -c \
    'sleep 0.3; echo Charging >root/sys/class/power_supply/BAT0/status; sleep 1'
  expect '.tracks[0].mean == 10 and .tracks[0].joules < 10 * (.elapsed_ns / 1e9 - 0.7)' true report run.quern
}
