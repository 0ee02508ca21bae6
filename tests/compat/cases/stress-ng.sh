# shellcheck shell=bash
packages=(stress-ng)
counted='stress-ng'
parts=(
  cpu matrix vecmath vecwide funccall funcret branch goto far-branch icache flushcache longjmp
  context atomic nop regs priv-instr x86cpuid vdso usersyscall rseq
  signal sigabrt sigchld sigfd sigfpe sigio signest sigpending sigpipe sigq sigrt sigsegv
  sigsuspend sigtrap timer itimer alarm bad-altstack
  fork vfork clone pthread daemon zombie wait futex mutex exit-group ptrace
  vm malloc mmap mmapfixed mmapmany mprotect mremap brk stack memcpy shm
  mmapaddr madvise pkey stackmmap vm-segv fault msync remap userfaultfd
)
limit_s=60
expected_warnings="too many threads and processes to keep apart|too much generated code"

# Keeps each stressor from taking more than a little of the machine.
bounds() {
  case $1 in
  vm | mmap | mremap | shm) echo "--$1-bytes=16M" ;;
  clone | pthread | zombie) echo "--$1-max=32" ;;
  malloc) echo --malloc-max=1024 ;;
  brk | stack) echo "--$1-ops=20000" ;;
  esac
}

# Prints the verdict, and whether the stressor got anything done.
run() {
  # The stressor cannot register for rseq if libc has.
  [[ $1 != rseq ]] || export GLIBC_TUNABLES=glibc.pthread.rseq=0
  # This one's check is a deadline for a child to end, which a busy machine misses.
  local verify=(--verify)
  [[ $1 != zombie ]] || verify=()
  # shellcheck disable=SC2046 # There may be no bounds.
  stress-ng "--$1=1" $(bounds "$1") --timeout=1 "${verify[@]}" --yaml=metrics.yaml \
    --metrics-brief >"$LOGS.details" 2>&1
  grep -Eo '(un)?successful run|(fail|error):|skipp.*' "$LOGS.details"
  grep -c 'bogo-ops: [1-9]' metrics.yaml || true
}
