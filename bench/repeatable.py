"""What --repeatable adds to plain counting."""
from statistics import geometric_mean

from bench import Bench, Figure
from simulation import median_seconds, quern_with

CLOCK_READINGS = ["./operations", "clock", "30000000"]


def repeatable(bench: Bench) -> list[Figure]:
    print(f"\n{'Workload':10}  plain, s  --repeatable / plain")

    def ratio(name: str, command: list[str]) -> float:
        plain_s, repeatable_s = median_seconds(bench, command, bench.quern,
                                               quern_with(bench, "--repeatable"))
        print(f"{name:10}{plain_s:10.2f}{repeatable_s / plain_s:22.2f}", flush=True)
        return repeatable_s / plain_s

    ratios = [ratio(name, command) for name, command in bench.workloads.items()]
    return [Figure("--repeatable / plain counting, geometric mean", geometric_mean(ratios),
                   highest=1.1),
            Figure("--repeatable / plain counting, only reading the clock",
                   ratio("clock", CLOCK_READINGS), highest=1.1)]
