"""`quern sample` beside native runs and perf: time added, file size, first report, whole stacks."""
import json
import subprocess
import time
from pathlib import Path
from statistics import geometric_mean, median

from bench import Bench, Experiments, Figure
from measure import Failure, wall_time

PROGRAM = Path(__file__).resolve().parent / "busy_threads.c"
# The program's own time, without what the recorder does before and after.
TIMER = ["bash", "-c", 'start=$EPOCHREALTIME; "$@" && echo $start $EPOCHREALTIME >program.times',
         "bash"]
ENTRIES = ("__libc_start_main", "start_thread", "_start", "_dl_start", "clone")
MEGABYTE = 1000 * 1000
LONG_RUN_S = 600
HASTE = 10


def sampler(bench: Bench, *options: str) -> list[str]:
    return [bench.quern[0], "sample", "-q", "-o", "profile.quern", *options, "--"]


def program_seconds(bench: Bench, prefix: list[str], command: list[str]) -> tuple[float, float]:
    """The program's time, and how long the whole command went on after it."""
    begun_s = time.time()
    whole_s = wall_time(prefix + TIMER + command, bench.folder).seconds
    text = (bench.folder / "program.times").read_text()
    start_s, end_s = map(float, text.replace(",", ".").split())
    return end_s - start_s, begun_s + whole_s - end_s


def build_busy_threads(bench: Bench) -> None:
    subprocess.run(["gcc", "-O2", "-g", "-pthread", PROGRAM, "-o", bench.folder / "busy_threads"],
                   check=True)


def slowdowns(bench: Bench, name: str, command: list[str]) -> list[list[float]]:
    """By route. Each run is compared with the native one beside it, which met the same noise."""
    prefixes: list[list[str]] = [sampler(bench, "--route", "perf"), [],
                                 sampler(bench, "--route", "timer")]
    by_perf, by_timer = [], []
    for _ in range(bench.repetitions):
        perf_s, native_s, timer_s = (program_seconds(bench, prefix, command)[0]
                                     for prefix in prefixes)
        by_perf.append(perf_s / native_s)
        by_timer.append(timer_s / native_s)
    print(f"{name:12}{percent(by_perf):14.1f}{percent(by_timer):14.1f}", flush=True)
    return [by_perf, by_timer]


def percent(ratios: list[float]) -> float:
    return 100 * (median(ratios) - 1)


def time_added(bench: Bench) -> list[Figure]:
    build_busy_threads(bench)
    print(f"\nTime added, %\n{'Workload':12}{'perf events':>14}{'timers':>14}")
    results = [slowdowns(bench, *workload) for workload in bench.workloads.items()]
    by_perf, by_timer = ([ratio for ratios in route for ratio in ratios] for route in zip(*results))
    deep = slowdowns(bench, "deep stack", ["./busy_threads", "1", "300", "2000"])
    return [Figure("sample: time added with perf events, %, median of all pairs",
                   percent(by_perf), highest=3),
            Figure("sample: time added without them, %, median of all pairs",
                   percent(by_timer), highest=5),
            Figure("sample: time added with perf events to a stack of 300 KB, %",
                   percent(deep[0]), highest=6),
            Figure("sample: time added without them to that stack, %", percent(deep[1]), highest=5)]


def count_whole_stacks(bench: Bench) -> tuple[int, int]:
    """Samples that reach an entry, and all. Those in an exec or an exit have no program."""
    wall_time([bench.quern[0], "convert", "profile.quern", "--to", "folded", "-o", "-"],
              bench.folder)
    whole = total = 0
    for line in (bench.folder / "stdout").read_text().splitlines():
        stack, count = line.rsplit(" ", 1)
        frames = stack.split(";")
        is_marked = frames[0] in ("(cut short)", "(unverified)")
        has_entry = any(frame.startswith(ENTRIES) for frame in frames[:3])
        if is_marked or has_entry or not ("execve" in stack or "do_exit" in stack):
            total += int(count)
            whole += int(count) * (has_entry and not is_marked)
    return whole, total


def beside_perf(bench: Bench) -> list[Figure]:
    """perf is spared the compiler's inlined frames, over which it would take minutes."""
    print(f"\n{'Workload':12}{'perf, kB':>10}{'quern, kB':>10}{'perf, s':>10}{'quern, s':>10}")
    sizes, delays, whole, total = {}, {}, 0, 0
    recording = bench.folder / "sampled.perf.data"
    for name, command in bench.workloads.items():
        try:
            wall_time(["perf", "record", "-q", "-N", "--no-bpf-event", "-F", "999", "--call-graph",
                       "dwarf", "-o", recording.name, *command], bench.folder)
            perf_bytes = recording.stat().st_size
            perf_s = wall_time(["perf", "report", "--stdio", "-i", recording.name,
                                "--no-inline" if name == "compiler" else "--inline"],
                               bench.folder).seconds
        finally:
            recording.unlink(missing_ok=True)
        finishing_s = program_seconds(bench, sampler(bench), command)[1]
        report = [bench.quern[0], "report", "profile.quern"]
        quern_s = finishing_s + wall_time(report, bench.folder).seconds
        quern_bytes = (bench.folder / "profile.quern").stat().st_size
        print(f"{name:12}{perf_bytes / 1000:10.0f}{quern_bytes / 1000:10.0f}{perf_s:10.2f}"
              f"{quern_s:10.3f}", flush=True)
        sizes[name], delays[name] = perf_bytes / quern_bytes, perf_s / quern_s
        counts = count_whole_stacks(bench)
        whole, total = whole + counts[0], total + counts[1]
    figures = []
    for label, ratios, target in (("smaller than perf.data", sizes, 50),
                                  ("sooner than perf report", delays, 10)):
        worst = min(ratios, key=ratios.__getitem__)
        figures += [Figure(f"sample: times {label}, geometric mean",
                           geometric_mean(ratios.values()), lowest=target),
                    Figure(f"sample: times {label}, worst ({worst})", ratios[worst], lowest=target)]
    return [*figures, Figure(f"sample: stacks that reach the entry, % of {total}",
                             100 * whole / total, lowest=99.9)]


def long_run(bench: Bench) -> list[Figure]:
    """As many samples as ten minutes give, taken ten times as often."""
    build_busy_threads(bench)
    command = ["./busy_threads", "2", "0", str(LONG_RUN_S * 1000 // HASTE)]
    timing = wall_time(sampler(bench, "-F", str(999 * HASTE)) + command, bench.folder)
    wall_time([bench.quern[0], "report", "profile.quern", "--json", "--top", "1"], bench.folder)
    samples = json.loads((bench.folder / "stdout").read_text())["events"][0]["total"]
    if samples < 0.9 * 2 * LONG_RUN_S * 999:
        raise Failure(f"the long run has only {samples} samples")
    return [Figure(f"sample: recorder's memory for {samples} samples of two threads, MB",
                   timing.resident_bytes / MEGABYTE, highest=200)]


EXPERIMENTS: Experiments = {
    "time-added": time_added,
    "beside-perf": beside_perf,
    "long-run": long_run,
}
