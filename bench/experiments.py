"""Measurements that take more than running a workload under each tool."""
import os
from dataclasses import dataclass

from bench import CALLGRIND, MEBIBYTE, Bench, Figure, medians
from measure import peak_memory, wall_time

START_UP_REPETITIONS = 15


@dataclass(frozen=True)
class Operation:
    """One of those in any_program/operations.c."""
    name: str
    label: str
    count: int
    highest_us: float
    times_itself: bool = False


OPERATIONS = [
    Operation("thread", "a thread's start and end", 2000, 1000),
    Operation("raise", "a signal sent to itself", 50_000, 50),
    Operation("timer", "a timer's signal among calls", 2000, 50, times_itself=True),
    Operation("system-call", "a system call", 1_000_000, 5),
    Operation("switch", "a stack switch", 400_000, 5),
    Operation("rewrite", "a block rewritten in place", 10_000, 1000),
    Operation("reprotect", "a block rewritten under mprotect", 10_000, 1000),
]
# What comes and goes, the operation that does it, and its count in the shorter run.
TURNOVERS = [("threads", "thread", 2000), ("processes", "process", 100),
             ("rewritten blocks", "rewrite", 20_000),
             ("blocks at new addresses", "generate", 20_000)]


def second_core(bench: Bench) -> list[Figure]:
    cores = sorted(os.sched_getaffinity(0))
    if len(cores) < 2:
        print("second-core: skipped, as there is only one core")
        return []
    one, two = set(cores[:1]), set(cores[:2])
    digest = wall_time(["./heat"], bench.folder).output_digest
    runs = [(command, on) for command in (["./heat"], bench.quern + ["./heat"])
            for on in (one, two)]
    rounds = [[bench.time_same_output(command, digest, on) for command, on in runs]
              for _ in range(bench.repetitions)]
    native_one, native_two, quern_one, quern_two = medians(rounds)
    native, counted = native_one / native_two, quern_one / quern_two
    return [Figure(f"heat's speed-up from a second core / native's ({counted:.2f} / "
                   f"{native:.2f})", counted / native, lowest=0.8)]


def start_up(bench: Bench) -> list[Figure]:
    tools = [bench.quern, CALLGRIND] if bench.with_callgrind else [bench.quern]
    rounds = [[wall_time(tool + ["true"], bench.folder).seconds * 1000 for tool in tools]
              for _ in range(START_UP_REPETITIONS)]
    times_ms = medians(rounds)
    if not bench.with_callgrind:
        print(f"start-up: quern count true takes {times_ms[0]:.0f} ms")
        return []
    quern_ms, callgrind_ms = times_ms
    return [Figure(f"Time for true / Callgrind's ({quern_ms:.0f} / {callgrind_ms:.0f} ms)",
                   quern_ms / callgrind_ms, highest=0.5)]


def added_mebibytes(bench: Bench, command: list[str]) -> float:
    """Sampling can miss a brief peak, so each side is the largest of its runs."""
    native, counted = (max(peak_memory(run, bench.folder) for _ in range(bench.repetitions))
                       for run in (command, bench.quern + command))
    return (counted - native) / MEBIBYTE


def memory_growth(bench: Bench, what: str, short: str, long: str) -> Figure:
    """What quern adds to the program's own memory. One MiB is allowed for noise."""
    before, after = (added_mebibytes(bench, command.split()) for command in (short, long))
    return Figure(f"MiB more for 10 times {what} ({after:.1f} - {before:.1f})", after - before,
                  highest=1)


def growth(bench: Bench) -> list[Figure]:
    return [memory_growth(bench, "as long a run of lua", "lua5.4 trees.lua 20",
                          "lua5.4 trees.lua 200"),
            memory_growth(bench, "as long a run of fib", "./fib 38", "./fib 43")]


def turnover(bench: Bench) -> list[Figure]:
    return [memory_growth(bench, f"{count} {what}", f"./operations {name} {count}",
                          f"./operations {name} {10 * count}") for what, name, count in TURNOVERS]


def operation_us(bench: Bench, tool: list[str], operation: Operation) -> float:
    """A run that does the operation no times gives the cost of starting and ending."""
    def seconds(count: int) -> float:
        return wall_time(tool + ["./operations", operation.name, str(count)], bench.folder).seconds

    whole_s = seconds(operation.count)
    if operation.times_itself:
        return float((bench.folder / "stdout").read_text()) * 1e6
    return (whole_s - seconds(0)) / operation.count * 1e6


def operations(bench: Bench) -> list[Figure]:
    figures = []
    tools: list[list[str]] = [[], bench.quern]
    for operation in OPERATIONS:
        native, counted = medians([[operation_us(bench, tool, operation) for tool in tools]
                                   for _ in range(bench.repetitions)])
        beside = f"native {native:.2f}"
        if bench.with_callgrind:
            beside += f", Callgrind {operation_us(bench, CALLGRIND, operation) - native:+.1f}"
        figures.append(Figure(f"µs added to {operation.label} ({beside})", counted - native,
                              highest=operation.highest_us))
    return figures
