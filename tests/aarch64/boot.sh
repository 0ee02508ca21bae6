#!/usr/bin/env bash
# Usage: boot.sh BUILD-FOLDER. Boots Debian's arm64 kernel under qemu, without a network, and runs
# inside.sh there: qemu-user has neither ptrace nor perf events.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
build=$(realpath "$1") machine=$build/machine
compile=(aarch64-linux-gnu-gcc-12 --sysroot="$build/root" -g -O2 -D_GNU_SOURCE -pthread)

rm -rf "$machine/opt"
mkdir -p "$machine"/{proc,sys,dev,tmp,opt}
cp -a "$build"/{bin,libexec} "$machine/opt"
"${compile[@]}" "$here/../programs/any_processor.c" -o "$machine/opt/plain"
"${compile[@]}" "$here/../programs/any_processor.c" -o "$machine/opt/bare" -fomit-frame-pointer -mbranch-protection=standard
install "$here/inside.sh" "$machine/init"
(cd "$machine" && find . ! -path './boot/*' ! -path './lib/modules/*' ! -path './usr/share/*' |
  cpio --quiet -o -H newc) >"$build/initrd"
timeout 1500 qemu-system-aarch64 -machine virt -cpu max,pauth-impdef=on,sve=off -smp 2 -m 2G -nic none -nographic -no-reboot \
  -kernel "$machine"/boot/vmlinuz-* -initrd "$build/initrd" -append 'loglevel=5 oops=panic panic=-1' </dev/null | tee "$build/console"
grep -q '^0 failed' "$build/console"
