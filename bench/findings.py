"""What loops and findings add to a report on the compiler's profile."""
from statistics import median

from bench import Bench, Figure
from measure import wall_time
from viewer import record

# A report takes a fraction of a second, so it needs more runs than a workload does.
RUNS_A_REPETITION = 5


def findings(bench: Bench) -> list[Figure]:
    """The compiler is a copy with symbols, so all the rules take it for the user's own."""
    record(bench, "findings", copies=1)
    report = [bench.quern[0], "report", "findings.quern", "--top", "20"]
    commands = {"plain": [*report, "--no-findings"], "findings": report,
                "loops": [*report, "--by", "loop", "--json"]}
    seconds: dict[str, list[float]] = {name: [] for name in commands}
    for _ in range(bench.repetitions * RUNS_A_REPETITION):
        for name, command in commands.items():
            seconds[name].append(wall_time(command, bench.folder).seconds)
    plain_s = median(seconds["plain"])
    print(f"\nreport without findings: {plain_s:.3f} s")
    return [Figure("report with findings, times one without",
                   median(seconds["findings"]) / plain_s, highest=1.2),
            Figure("report with the top 20 loops and findings, times one with neither",
                   median(seconds["loops"]) / plain_s, highest=1.2)]
