"""How often `quern bench` is right under load, and what comparing costs."""
import json
import os
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from itertools import chain
from pathlib import Path
from statistics import geometric_mean, mean, median
from typing import Any

from bench import CALLGRIND, Bench, Experiments, Figure
from measure import wall_time
from viewer import COMPILER_ARGUMENTS

PLANTED = Path(__file__).resolve().parent / "planted.c"
COMPARISONS_A_BASELINE = 10  # Two baselines a repetition, so five make a hundred.
SERIES_AT_ONCE = 2 * len(os.sched_getaffinity(0))
CLEAR = ("better", "worse")
INSTRUCTIONS_A_STEP = 6


def measure(bench: Bench, folder: str, *words: str) -> list[dict[str, Any]]:
    answer = subprocess.run([bench.quern[0], "bench", "--json", *words], cwd=folder, check=True,
                            capture_output=True).stdout
    return list(json.loads(answer)["benchmarks"][0]["measures"])


def judge_series(bench: Bench) -> list[tuple[bool, bool, bool, bool]]:
    """For each comparison: an alarm on counts, one on time, and the two regressions caught."""
    outcomes = []
    with tempfile.TemporaryDirectory(dir=bench.folder) as folder:
        subprocess.run(["gcc", "-O1", "-g", PLANTED, "-o", "planted"], cwd=folder, check=True)
        against = ("--against", "base")
        count, _ = measure(bench, folder, "--save", "base", "./planted", "00", "000000")
        steps = str(count["value"] // 100 // INSTRUCTIONS_A_STEP)
        for _ in range(COMPARISONS_A_BASELINE):
            count, wall = measure(bench, folder, *against, "./planted", "00", "000000")
            more, = measure(bench, folder, *against, "-m", "Ir", "./planted", "00", steps)
            slower, = measure(bench, folder, *against, "-m", "wall", "./planted", "10", "000000")
            outcomes.append((count["verdict"] in CLEAR, wall["verdict"] in CLEAR,
                             more["verdict"] == "worse" and more["function"] == "planted",
                             slower["verdict"] == "worse"))
    return outcomes


def verdicts(bench: Bench) -> list[Figure]:
    """Several series run at once, more than there are cores, and so are each other's load."""
    with ThreadPoolExecutor(SERIES_AT_ONCE) as pool:
        outcomes = list(chain(*pool.map(judge_series, [bench] * 2 * bench.repetitions)))
    counts, times, placed, caught = (100 * mean(column) for column in zip(*outcomes))
    return [Figure("False alarms on counts, of 100", counts, highest=0),
            Figure("False alarms on time, of 100", times, highest=5),
            Figure("1% more instructions caught and placed, of 100", placed, lowest=100),
            Figure("10% more wall time caught, of 100", caught, lowest=90)]


def diff(bench: Bench) -> list[Figure]:
    quern = bench.quern[0]
    for name, level in (("base", "-O2"), ("new", "-O3")):
        wall_time([quern, "count", "-o", f"{name}.quern", "--", "./cc1plus",
                   *COMPILER_ARGUMENTS.replace("-O2", level).split()], bench.folder)
    pairs = [(wall_time([quern, "diff", "base.quern", "new.quern"], bench.folder),
              wall_time([quern, "report", "base.quern"], bench.folder))
             for _ in range(3 * bench.repetitions)]
    return [Figure("diff of two compiler profiles, times one report",
                   median(both.seconds / one.seconds for both, one in pairs), highest=3),
            Figure("The same, in memory",
                   median(both.resident_bytes / one.resident_bytes for both, one in pairs),
                   highest=3)]


def count_benchmark(bench: Bench) -> list[Figure]:
    """Callgrind runs once, with none of the options that would slow it."""
    callgrind = [word for word in CALLGRIND if not word.startswith(("--dump", "--collect"))]
    gains = {}
    for name, command in bench.workloads.items():
        ours = [bench.quern[0], "bench", "-m", "instructions", "--", *command]
        gains[name] = wall_time(callgrind + command, bench.folder).seconds / median(
            wall_time(ours, bench.folder).seconds for _ in range(bench.repetitions))
    return [*(Figure(f"A count benchmark, times sooner than Callgrind: {name}", gain, lowest=15)
              for name, gain in gains.items()),
            Figure("The same, geometric mean", geometric_mean(gains.values()), lowest=15)]


EXPERIMENTS: Experiments = {"verdicts": verdicts, "diff": diff, "count-benchmark": count_benchmark}
