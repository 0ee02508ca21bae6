"""Runs each workload natively, under quern and under Callgrind, and prints ratios beside targets.

A time is the median wall time of the whole process, symbols and file writing included. Native and
quern runs alternate, so that both meet the same noise. Callgrind is slow enough to run once.
"""
import argparse
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean, median
from typing import Optional

from measure import Failure, peak_memory, wall_time

ROOT = Path(__file__).resolve().parent.parent
SOURCES = ROOT / "bench" / "workloads"
CALLGRIND = ["valgrind", "-q", "--tool=callgrind", "--dump-instr=yes", "--collect-jumps=yes",
             "--callgrind-out-file=callgrind.out"]
MEBIBYTE = 1 << 20
START_UP_REPETITIONS = 15


@dataclass(frozen=True)
class Result:
    name: str
    native_s: float
    quern_s: float
    callgrind_s: Optional[float]
    quern_bytes: Optional[int]
    callgrind_bytes: Optional[int]


@dataclass(frozen=True)
class Figure:
    label: str
    value: float
    lowest: Optional[float] = None
    highest: Optional[float] = None

    def __str__(self) -> str:
        too_low = self.lowest is not None and self.value < self.lowest
        too_high = self.highest is not None and self.value > self.highest
        target = f"at most {self.highest}" if self.lowest is None else f"at least {self.lowest}"
        verdict = "MISSED" if too_low or too_high else "met"
        return f"{self.label:<66}{self.value:>7.2f}  {target:<14}{verdict}"


def medians(rounds: list[list[float]]) -> list[float]:
    return [median(column) for column in zip(*rounds)]


@dataclass(frozen=True)
class Bench:
    folder: Path
    quern: list[str]
    repetitions: int
    with_callgrind: bool
    with_memory: bool

    def time_same_output(self, command: list[str], native_digest: str,
                         cores: Optional[set[int]] = None) -> float:
        timing = wall_time(command, self.folder, cores)
        if timing.output_digest != native_digest:
            raise Failure(f"the output of {' '.join(command)} differs from the native one")
        return timing.seconds

    def workload(self, name: str, command: list[str]) -> Result:
        native, counted = [], []
        for _ in range(self.repetitions):
            timing = wall_time(command, self.folder)
            native.append(timing.seconds)
            counted.append(self.time_same_output(self.quern + command, timing.output_digest))
        callgrind_s = quern_bytes = callgrind_bytes = None
        if self.with_callgrind:
            callgrind_s = self.time_same_output(CALLGRIND + command, timing.output_digest)
        if self.with_memory:
            quern_bytes = peak_memory(self.quern + command, self.folder)
        if self.with_memory and self.with_callgrind:
            callgrind_bytes = peak_memory(CALLGRIND + command, self.folder)
        return Result(name, median(native), median(counted), callgrind_s,
                      quern_bytes, callgrind_bytes)

    def second_core(self) -> list[Figure]:
        cores = sorted(os.sched_getaffinity(0))
        if len(cores) < 2:
            print("second-core: skipped, as there is only one core")
            return []
        one, two = set(cores[:1]), set(cores[:2])
        digest = wall_time(["./heat"], self.folder).output_digest
        runs = [(command, on) for command in (["./heat"], self.quern + ["./heat"])
                for on in (one, two)]
        rounds = [[self.time_same_output(command, digest, on) for command, on in runs]
                  for _ in range(self.repetitions)]
        native_one, native_two, quern_one, quern_two = medians(rounds)
        native, counted = native_one / native_two, quern_one / quern_two
        return [Figure(f"heat's speed-up from a second core / native's ({counted:.2f} / "
                       f"{native:.2f})", counted / native, lowest=0.8)]

    def start_up(self) -> list[Figure]:
        tools = [self.quern, CALLGRIND] if self.with_callgrind else [self.quern]
        rounds = [[wall_time(tool + ["true"], self.folder).seconds * 1000 for tool in tools]
                  for _ in range(START_UP_REPETITIONS)]
        times_ms = medians(rounds)
        if not self.with_callgrind:
            print(f"start-up: quern count true takes {times_ms[0]:.0f} ms")
            return []
        quern_ms, callgrind_ms = times_ms
        return [Figure(f"Time for true / Callgrind's ({quern_ms:.0f} / {callgrind_ms:.0f} ms)",
                       quern_ms / callgrind_ms, highest=0.5)]

    def added_mebibytes(self, command: list[str]) -> float:
        """Sampling can miss a brief peak, so each side is the largest of its runs."""
        native, counted = (max(peak_memory(run, self.folder) for _ in range(self.repetitions))
                           for run in (command, self.quern + command))
        return (counted - native) / MEBIBYTE

    def growth(self) -> list[Figure]:
        """What quern adds to the program's own memory. One MiB is allowed for noise."""
        figures = []
        for short, long in (("lua5.4 trees.lua 20", "lua5.4 trees.lua 200"),
                            ("./fib 38", "./fib 43")):
            before, after = self.added_mebibytes(short.split()), self.added_mebibytes(long.split())
            figures.append(Figure(f"MiB more for 10 times as long a run of {short.split()[0]} "
                                  f"({after:.1f} - {before:.1f})", after - before, highest=1))
        return figures


EXPERIMENTS = {"second-core": Bench.second_core, "start-up": Bench.start_up,
               "growth": Bench.growth}


def read_workloads(name: str) -> dict[str, list[str]]:
    rows = (line.split("\t") for line in (SOURCES / name).read_text().splitlines())
    return {workload: command.split() for workload, command in rows}


def prepare(folder: Path) -> None:
    stamp = folder / "prepared"
    newest = max(source.stat().st_mtime for source in SOURCES.iterdir())
    if not stamp.exists() or stamp.stat().st_mtime < newest:
        subprocess.run([SOURCES / "prepare", folder], check=True)
        stamp.touch()


def print_header() -> None:
    print(f"{'':10}{'Seconds':^30}{'quern /':>10}{'Callgrind':>10}{'Peak MiB':^24}")
    titles = ("native", "quern", "Callgrind", "native", "/ quern", "quern", "Callgrind")
    print(f"{'Workload':10}" + "".join(f"{title:>10}" for title in titles), flush=True)


def print_row(result: Result) -> None:
    def cell(value: Optional[float], per: float = 1, decimals: int = 2) -> str:
        return f"{'-':>10}" if value is None else f"{value / per:>10.{decimals}f}"

    print(f"{result.name:10}", cell(result.native_s), cell(result.quern_s),
          cell(result.callgrind_s), cell(result.quern_s, result.native_s),
          cell(result.callgrind_s, result.quern_s, 1), cell(result.quern_bytes, MEBIBYTE, 1),
          cell(result.callgrind_bytes, MEBIBYTE, 1), sep="", flush=True)


def speed_ups(results: list[Result]) -> list[tuple[float, str]]:
    return [(r.callgrind_s / r.quern_s, r.name) for r in results if r.callgrind_s]


def summarize(standard: list[Result], others: list[Result]) -> list[Figure]:
    """The means are of the standard workloads; the worst cases are of all."""
    figures = []
    if gains := speed_ups(standard):
        figures.append(Figure(f"Times faster than Callgrind, geometric mean of {len(gains)}",
                              geometric_mean(gain for gain, _ in gains), lowest=20))
    for kind, results in (("workload", standard), ("other program", others)):
        if gains := speed_ups(results):
            gain, name = min(gains)
            figures.append(Figure(f"Times faster than Callgrind, worst {kind} ({name})",
                                  gain, lowest=12))
    if standard:
        figures.append(Figure(f"Times native, geometric mean of {len(standard)}",
                              geometric_mean(r.quern_s / r.native_s for r in standard),
                              highest=2.25))
    if shares := [(r.quern_bytes / r.callgrind_bytes, r.name) for r in standard + others
                  if r.quern_bytes and r.callgrind_bytes]:
        share, name = max(shares)
        figures.append(Figure(f"Peak memory / Callgrind's, worst ({name})", share, highest=1))
    return figures


def parse_arguments(groups: dict[str, list[str]]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="./dev bench", description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        epilog="names:\n" + "\n".join(f"  {group}: {' '.join(names)}"
                                      for group, names in groups.items()))
    parser.add_argument("names", nargs="*", metavar="NAME", default=list(groups),
                        help="what to run: single names or groups (default: everything)")
    parser.add_argument("-r", "--repetitions", type=int, default=5, metavar="N",
                        help="native and quern runs of each workload (default: 5)")
    parser.add_argument("--no-callgrind", action="store_true", help="leave out Callgrind")
    parser.add_argument("--no-memory", action="store_true",
                        help="leave out each workload's runs that measure memory")
    parser.add_argument("--quern", type=Path, default=ROOT / "build/bin/quern", metavar="PATH",
                        help="the program to measure (default: build/bin/quern)")
    arguments = parser.parse_args()
    arguments.names = [name for given in arguments.names for name in groups.get(given, [given])]
    for name in arguments.names:
        if not any(name in names for names in groups.values()):
            parser.error(f"there is no workload called {name}; --help lists them")
    if arguments.repetitions < 1:
        parser.error("--repetitions must be at least 1")
    return arguments


def main() -> None:
    standard, others = read_workloads("list.tsv"), read_workloads("others.tsv")
    arguments = parse_arguments({"standard": list(standard), "others": list(others),
                                 "experiments": list(EXPERIMENTS)})
    bench = Bench(ROOT / "build" / "bench",
                  [str(arguments.quern.resolve()), "count", "-o", "profile.quern", "--"],
                  arguments.repetitions, not arguments.no_callgrind, not arguments.no_memory)
    prepare(bench.folder)

    results: list[Result] = []
    for name, command in (standard | others).items():
        if name in arguments.names:
            if not results:
                print_header()
            results.append(bench.workload(name, command))
            print_row(results[-1])
    figures = summarize([result for result in results if result.name in standard],
                        [result for result in results if result.name in others])
    for name, experiment in EXPERIMENTS.items():
        if name in arguments.names:
            figures += experiment(bench)
    print("", *figures, sep="\n")


if __name__ == "__main__":
    try:
        main()
    except Failure as failure:
        sys.exit(f"bench: {failure}")
