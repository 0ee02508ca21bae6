"""How often `quern bench` is right under load, and what comparing costs."""
import json
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import geometric_mean, median
from typing import Any

from bench import CALLGRIND, Bench, Figure
from measure import wall_time
from viewer import COMPILER_ARGUMENTS

PLANTED = Path(__file__).resolve().parent / "planted.c"
COMPARISONS_A_BASELINE = 20  # So five repetitions make a hundred.
INSTRUCTIONS_A_STEP = 6


@contextmanager
def busy_cores(count: int) -> Iterator[None]:
    loops = [subprocess.Popen(["sh", "-c", "while :; do :; done"]) for _ in range(count)]
    try:
        yield
    finally:
        for loop in loops:
            loop.kill()
            loop.wait()


def measure(bench: Bench, folder: str, *words: str) -> list[dict[str, Any]]:
    answer = subprocess.run([bench.quern[0], "bench", "--json", *words], cwd=folder, check=True,
                            capture_output=True).stdout
    return list(json.loads(answer)["benchmarks"][0]["measures"])


def verdicts(bench: Bench, _workloads: dict[str, list[str]]) -> list[Figure]:
    """Two busy loops run throughout, and each repetition saves a new baseline."""
    count_alarms = time_alarms = placed = caught = 0
    with tempfile.TemporaryDirectory(dir=bench.folder) as folder, busy_cores(2):
        subprocess.run(["gcc", "-O1", "-g", PLANTED, "-o", "planted"], cwd=folder, check=True)
        against = ("--against", "base")
        for _ in range(bench.repetitions):
            count, _ = measure(bench, folder, "--save", "base", "./planted", "00", "000000")
            steps = str(count["value"] // 100 // INSTRUCTIONS_A_STEP)
            for _ in range(COMPARISONS_A_BASELINE):
                count, wall = measure(bench, folder, *against, "./planted", "00", "000000")
                count_alarms += count["verdict"] in ("better", "worse")
                time_alarms += wall["verdict"] in ("better", "worse")
                count, = measure(bench, folder, *against, "-m", "Ir", "./planted", "00", steps)
                placed += count["verdict"] == "worse" and count["function"] == "planted"
                wall, = measure(bench, folder, *against, "-m", "wall", "./planted", "10", "000000")
                caught += wall["verdict"] == "worse"
    scale = 100 / (bench.repetitions * COMPARISONS_A_BASELINE)
    return [Figure("False alarms on counts, of 100", count_alarms * scale, highest=0),
            Figure("False alarms on time, of 100", time_alarms * scale, highest=5),
            Figure("1% more instructions caught and placed, of 100", placed * scale, lowest=100),
            Figure("10% more wall time caught, of 100", caught * scale, lowest=90)]


def diff(bench: Bench, _workloads: dict[str, list[str]]) -> list[Figure]:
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


def count_benchmark(bench: Bench, workloads: dict[str, list[str]]) -> list[Figure]:
    """Callgrind runs once, with none of the options that would slow it."""
    callgrind = [word for word in CALLGRIND if not word.startswith(("--dump", "--collect"))]
    gains = {}
    for name, command in workloads.items():
        ours = [bench.quern[0], "bench", "-m", "instructions", "--", *command]
        gains[name] = wall_time(callgrind + command, bench.folder).seconds / median(
            wall_time(ours, bench.folder).seconds for _ in range(bench.repetitions))
    return [*(Figure(f"A count benchmark, times sooner than Callgrind: {name}", gain, lowest=15)
              for name, gain in gains.items()),
            Figure("The same, geometric mean", geometric_mean(gains.values()), lowest=15)]


EXPERIMENTS = {"verdicts": verdicts, "diff": diff, "count-benchmark": count_benchmark}
