"""Runs each workload natively, under quern and under Callgrind, and prints ratios beside targets.

A time is the median wall time of the whole process, symbols and file writing included. Native and
quern runs alternate, so that both meet the same noise. Callgrind is slow enough to run once.
"""
import argparse
import subprocess
import sys
from pathlib import Path
from statistics import geometric_mean
from typing import Optional

import cluster
import comparing
import experiments
import findings
import formats
import graphics
import heap
import repeatable
import sampling
import simulation
import stacks
import viewer
from bench import MEBIBYTE, Bench, Experiments, Figure, Result
from measure import Failure

ROOT = Path(__file__).resolve().parent.parent
WORKLOADS = ROOT / "bench" / "workloads"
ANY_PROGRAM = ROOT / "bench" / "any_program"
GROUPS: dict[str, Experiments] = {
    "experiments": {"second-core": experiments.second_core, "start-up": experiments.start_up,
                    "growth": experiments.growth, "viewer": viewer.viewer,
                    "findings": findings.findings},
    "simulation": {"cache": simulation.cache, "branch": simulation.branch,
                   "switched-off": simulation.switched_off},
    "sampling": sampling.EXPERIMENTS,
    "heap": heap.EXPERIMENTS,
    "comparing": comparing.EXPERIMENTS,
    "formats": formats.EXPERIMENTS,
    "graphics": graphics.EXPERIMENTS,
    "cluster": cluster.EXPERIMENTS,
    "stacks": {"stacks": stacks.stacks},
    "repeatable": {"repeatable": repeatable.repeatable},
    "any-program": {"operations": experiments.operations, "turnover": experiments.turnover},
}


def read_workloads(table: Path) -> dict[str, list[str]]:
    rows = (line.split("\t") for line in table.read_text().splitlines())
    return {workload: command.split() for workload, command in rows}


def prepare(sources: Path, folder: Path) -> None:
    stamp = folder / f"{sources.name}.prepared"
    newest = max(source.stat().st_mtime for source in sources.iterdir())
    if not stamp.exists() or stamp.stat().st_mtime < newest:
        subprocess.run([sources / "prepare", folder], check=True)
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
    standard, others, runtimes = map(read_workloads, (
        WORKLOADS / "list.tsv", WORKLOADS / "others.tsv", ANY_PROGRAM / "list.tsv"))
    groups = {"standard": list(standard), "others": list(others)}
    groups |= {group: list(members) for group, members in GROUPS.items()}
    groups["any-program"] += runtimes
    arguments = parse_arguments(groups)
    bench = Bench(ROOT / "build" / "bench",
                  [str(arguments.quern.resolve()), "count", "-o", "profile.quern", "--"],
                  arguments.repetitions, not arguments.no_callgrind, not arguments.no_memory,
                  standard)
    prepare(WORKLOADS, bench.folder)
    prepare(ANY_PROGRAM, bench.folder)

    results: list[Result] = []
    for name, command in (standard | others | runtimes).items():
        if name in arguments.names:
            if not results:
                print_header()
            results.append(bench.workload(name, command))
            print_row(results[-1])
    figures = summarize([result for result in results if result.name in standard],
                        [result for result in results if result.name in others])
    figures += [Figure(f"Times faster than Callgrind, {name}", gain, lowest=5)
                for gain, name in speed_ups(results) if name in runtimes]
    print("", *figures, sep="\n", flush=True)
    for members in GROUPS.values():
        for name, experiment in members.items():
            if name in arguments.names:
                print("", *experiment(bench), sep="\n", flush=True)
    bench.discard_callgrind_files()


if __name__ == "__main__":
    try:
        main()
    except Failure as failure:
        sys.exit(f"bench: {failure}")
