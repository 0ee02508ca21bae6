"""What loops and findings add to a report on the compiler's profile."""
import shutil
import tempfile
from statistics import median

from bench import Bench, Figure
from measure import wall_time
from viewer import COMPILER_ARGUMENTS

# A report takes a fraction of a second, so it needs more runs than a workload does.
RUNS_A_REPETITION = 5


def findings(bench: Bench) -> list[Figure]:
    """The compiler is copied out of the system's folders, so that every rule looks at it."""
    with tempfile.TemporaryDirectory(dir=bench.folder) as folder:
        compiler = shutil.copy(bench.folder / "cc1plus", folder)
        wall_time([bench.quern[0], "count", "-o", "findings.quern", "--", compiler,
                   *COMPILER_ARGUMENTS.split()], bench.folder)
    report = [bench.quern[0], "report", "findings.quern", "--top", "20"]
    commands = {"plain": [*report, "--no-findings"], "findings": report,
                "loops": [*report, "--by", "loop"]}
    seconds: dict[str, list[float]] = {name: [] for name in commands}
    for _ in range(bench.repetitions * RUNS_A_REPETITION):
        for name, command in commands.items():
            seconds[name].append(wall_time(command, bench.folder).seconds)
    plain_s = median(seconds["plain"])
    print(f"\nreport without findings: {plain_s:.3f} s")
    return [Figure("report with findings, times one without",
                   median(seconds["findings"]) / plain_s, highest=1.2),
            Figure("report of the top 20 loops, times one of functions without findings",
                   median(seconds["loops"]) / plain_s, highest=1.2)]
