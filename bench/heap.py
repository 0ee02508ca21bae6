"""`quern heap` beside heaptrack: time added, file size, the report, and the recorder's memory."""
import json
import re
import subprocess
from pathlib import Path
from statistics import geometric_mean

from bench import MEBIBYTE, Bench, Experiments, Figure, medians
from measure import wall_time

PROGRAM = Path(__file__).resolve().parent / "allocating_threads.c"
ALLOCATING = ("lua", "sqlite", "index", "compiler")
HEAPTRACK = ["env", "-u", "DISPLAY", "-u", "WAYLAND_DISPLAY", "heaptrack", "-o", "heaptrack"]


def recorder(bench: Bench) -> list[str]:
    subprocess.run(["gcc", "-O2", "-g", "-pthread", PROGRAM, "-o", bench.folder / PROGRAM.stem],
                   check=True)
    return [bench.quern[0], "heap", "-q", "-o", "profile.quern", "--"]


def compare_reports(bench: Bench) -> tuple[float, str]:
    """Our report's time over heaptrack's, and what each finds."""
    peer_s = wall_time(["heaptrack_print", "heaptrack.zst"], bench.folder).seconds
    text = (bench.folder / "stdout").read_text(errors="replace")
    peer = re.findall(r"^(?:calls to allocation functions|peak heap memory consumption): (\S+)",
                      text, re.MULTILINE)
    quern_s = wall_time([bench.quern[0], "report", "profile.quern", "--json"], bench.folder).seconds
    events = json.loads((bench.folder / "stdout").read_text())["events"]
    return quern_s / peer_s, (f"allocations {events[0]['total']} / {peer[0]}, "
                              f"peak {events[2]['total'] / 1e6:.2f}M / {peer[1]}")


def beside_heaptrack(bench: Bench) -> list[Figure]:
    quern = recorder(bench)
    commands = {name: bench.workloads[name] for name in ALLOCATING}
    commands["threads"] = [f"./{PROGRAM.stem}", "2", "2"]
    print(f"\n{'Workload':10}{'native, s':>10}{'quern':>8}{'heaptrack':>10}{'file':>7}{'report':>8}"
          "  quern / heaptrack")
    prefixes: list[list[str]] = [[], quern, HEAPTRACK]
    added, sizes, reports = [], [], []
    for name, command in commands.items():
        native_s, quern_s, peer_s = medians([
            [wall_time(prefix + command, bench.folder).seconds for prefix in prefixes]
            for _ in range(bench.repetitions)])
        # Noise can make what we add seem to be nothing.
        added.append(max(quern_s - native_s, native_s / 100) / (peer_s - native_s))
        sizes.append((bench.folder / "profile.quern").stat().st_size /
                     (bench.folder / "heaptrack.zst").stat().st_size)
        report, figures = compare_reports(bench)
        reports.append(report)
        print(f"{name:10}{native_s:10.2f}{quern_s:8.2f}{peer_s:10.2f}{sizes[-1]:7.2f}{report:8.2f}"
              f"  {figures}", flush=True)
    return [Figure("heap: time added / heaptrack's, geometric mean", geometric_mean(added),
                   highest=0.33),
            Figure("heap: file size / heaptrack's, worst", max(sizes), highest=1),
            Figure("heap: time of the report / heaptrack_print's, worst", max(reports), highest=1)]


def many_allocations(bench: Bench) -> list[Figure]:
    quern = recorder(bench)
    commands = ([*quern, f"./{PROGRAM.stem}", "1", millions] for millions in ("1", "100"))
    few, many = (wall_time(command, bench.folder).resident_bytes for command in commands)
    label = f"heap: memory for 100 million allocations ({many / MEBIBYTE:.0f} MiB) / for 1 million"
    return [Figure(label, many / few, highest=1.2)]


EXPERIMENTS: Experiments = {
    "beside-heaptrack": beside_heaptrack,
    "many-allocations": many_allocations,
}
