"""Cache and branch simulation on the standard workloads, beside Valgrind's."""
from statistics import geometric_mean

from bench import MEBIBYTE, Bench, Figure, medians
from measure import peak_memory, wall_time

VALGRIND = ["valgrind", "-q", "--cache-sim=yes"]
CALLGRIND = VALGRIND + ["--tool=callgrind", "--callgrind-out-file=callgrind.out.%p"]
CACHEGRIND = VALGRIND + ["--tool=cachegrind", "--branch-sim=yes",
                         "--cachegrind-out-file=callgrind.out.%p"]


def quern_with(bench: Bench, *options: str) -> list[str]:
    return [*bench.quern[:2], *options, *bench.quern[2:]]


def median_seconds(bench: Bench, command: list[str], *tools: list[str]) -> list[float]:
    digest = wall_time(command, bench.folder).output_digest
    return medians([[bench.time_same_output(tool + command, digest) for tool in tools]
                    for _ in range(bench.repetitions)])


def compare(bench: Bench, options: list[str],
            peer: list[str]) -> tuple[list[float], list[float], list[float]]:
    """Prints a row a workload. Returns times native, speed-ups, and shares of the peer's memory."""
    quern = quern_with(bench, *options)
    print(f"\n{' '.join(options)}, beside {' '.join(peer[:-1])}")
    print(f"{'Workload':10}  native, s  times native  times faster  quern, MiB   peer, MiB")
    slowdowns, gains, shares = [], [], []
    for name, command in bench.workloads.items():
        native_s, quern_s = median_seconds(bench, command, [], quern)
        slowdowns.append(quern_s / native_s)
        row = f"{name:10}{native_s:11.2f}{slowdowns[-1]:14.1f}"
        if bench.with_callgrind:
            # The peer is one process, so its timed run gives its memory too.
            timing = wall_time(peer + command, bench.folder)
            gains.append(timing.seconds / quern_s)
            row += f"{gains[-1]:14.1f}"
            if bench.with_memory:
                quern_bytes = peak_memory(quern + command, bench.folder)
                shares.append(quern_bytes / timing.resident_bytes)
                row += f"{quern_bytes / MEBIBYTE:12.0f}{timing.resident_bytes / MEBIBYTE:12.0f}"
        print(row, flush=True)
    return slowdowns, gains, shares


def cache(bench: Bench) -> list[Figure]:
    slowdowns, gains, shares = compare(bench, ["--cache"], CALLGRIND)
    figures = [Figure("--cache, times native, geometric mean", geometric_mean(slowdowns),
                      highest=8)]
    if gains:
        figures.append(Figure("--cache, times faster than Callgrind, geometric mean",
                              geometric_mean(gains), lowest=10))
    if shares:
        figures.append(Figure("--cache, peak memory / Callgrind's, worst", max(shares), highest=1))
    return figures


def branch(bench: Bench) -> list[Figure]:
    slowdowns, gains, _ = compare(bench, ["--cache", "--branch"], CACHEGRIND)
    print(f"Geometric mean: {geometric_mean(slowdowns):.1f} times native")
    return [Figure("--cache --branch, times faster than Cachegrind, geometric mean",
                   geometric_mean(gains), lowest=1)] if gains else []


def switched_off(bench: Bench) -> list[Figure]:
    """A twentieth is allowed for noise."""
    tools = [bench.quern, quern_with(bench, "--start-off"),
             quern_with(bench, "--start-off", "--cache")]
    times = [median_seconds(bench, command, *tools) for command in bench.workloads.values()]
    return [Figure(f"{label} / plain counting, geometric mean",
                   geometric_mean(row[column] / row[0] for row in times), highest=1.05)
            for column, label in ((1, "--start-off"), (2, "--start-off --cache"))]
