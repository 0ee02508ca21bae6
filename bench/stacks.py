"""Recording call paths on the standard workloads, beside native runs and plain counting."""
from statistics import geometric_mean

from bench import MEBIBYTE, Bench, Figure
from measure import peak_memory
from simulation import median_seconds, quern_with

MEGABYTE = 1000 * 1000


def stacks(bench: Bench) -> list[Figure]:
    quern = quern_with(bench, "--stacks")
    print(f"\n--stacks\n{'Workload':10}  native, s  times native   times plain  quern, MiB")
    slowdowns, peaks = {}, {}
    for name, command in bench.workloads.items():
        native_s, plain_s, quern_s = median_seconds(bench, command, [], bench.quern, quern)
        slowdowns[name] = quern_s / native_s
        row = f"{name:10}{native_s:11.2f}{slowdowns[name]:14.2f}{quern_s / plain_s:14.2f}"
        if bench.with_memory:
            peaks[name] = peak_memory(quern + command, bench.folder)
            row += f"{peaks[name] / MEBIBYTE:12.0f}"
        print(row, flush=True)
    worst = max(slowdowns, key=slowdowns.__getitem__)
    figures = [Figure("--stacks, times native, geometric mean",
                      geometric_mean(slowdowns.values()), highest=3),
               Figure(f"--stacks, times native, worst ({worst})", slowdowns[worst], highest=6)]
    if peaks:
        figures.append(Figure("--stacks, peak memory on compiler, MB",
                              peaks["compiler"] / MEGABYTE, highest=500))
    return figures
