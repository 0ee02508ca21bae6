"""What loops and findings add to a report on the compiler's profile."""
import shutil
import tempfile
from statistics import median

from bench import Bench, Figure
from measure import wall_time
from viewer import COMPILER_ARGUMENTS

# A report takes a fraction of a second, so it needs more runs than a workload does.
RUNS_A_REPETITION = 5


def ratio(bench: Bench, command: list[str], plain: list[str]) -> float:
    return median(wall_time(command, bench.folder).seconds / wall_time(plain, bench.folder).seconds
                  for _ in range(bench.repetitions * RUNS_A_REPETITION))


def findings(bench: Bench) -> list[Figure]:
    """The compiler is copied out of the system's folders, so that every rule looks at it."""
    with tempfile.TemporaryDirectory(dir=bench.folder) as folder:
        compiler = shutil.copy(bench.folder / "cc1plus", folder)
        wall_time([bench.quern[0], "count", "-o", "findings.quern", "--", compiler,
                   *COMPILER_ARGUMENTS.split()], bench.folder)
    report = [bench.quern[0], "report", "findings.quern"]
    top = [*report, "--top", "20"]
    pairs = {"report with findings": (report, report),
             "report of the top 20 loops": ([*top, "--by", "loop"], top),
             "report of all loops": ([*report, "--by", "loop"], report)}
    return [Figure(f"{label}, times one of functions without findings",
                   ratio(bench, command, [*plain, "--no-findings"]), highest=1.2)
            for label, (command, plain) in pairs.items()]
