"""`quern merge` on the files of a thousand ranks."""
import os
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median

from bench import MEBIBYTE, Bench, Experiments, Figure
from measure import wall_time

SOURCE = Path(__file__).resolve().parent.parent / "tests" / "programs" / "uneven_ranks.c"
RANKS = 1000
GROWTH = 10
ALONE = ["OMPI_MCA_ess_singleton_isolated=1", "OMPI_MCA_pml=ob1", "OMPI_MCA_btl=self"]


def record_ranks(bench: Bench, recorder: str) -> list[str]:
    """Each is a real run with MPI's libraries, but alone: no machine here holds such a job."""
    (bench.folder / "ranks").mkdir(exist_ok=True)
    paths = [f"ranks/{recorder}{rank}.quern" for rank in range(RANKS)]

    def record(rank: int) -> None:
        if not (bench.folder / paths[rank]).exists():
            subprocess.run(["env", f"FLUX_TASK_RANK={rank}", *ALONE, bench.quern[0], recorder, "-q",
                            "-o", f"ranks/{recorder}{{rank}}.quern", "./uneven_ranks",
                            str(100_000 + 500 * rank)], cwd=bench.folder, check=True)

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(record, range(RANKS)))
    return paths


def measure_merge(bench: Bench, paths: list[str]) -> tuple[float, float]:
    """Seconds, and the peak memory over that of opening the result."""
    runs = [wall_time([bench.quern[0], "merge", "-q", *paths, "-o", "merged.quern"], bench.folder)
            for _ in range(bench.repetitions)]
    opened = wall_time([bench.quern[0], "convert", "merged.quern", "--to", "quern", "-o",
                        "/dev/null"], bench.folder)
    seconds, resident = median(run.seconds for run in runs), runs[0].resident_bytes
    print(f"merge of {len(paths)} like {paths[0]}: {seconds:.2f} s, {resident / MEBIBYTE:.0f} MiB",
          flush=True)
    return seconds, resident / opened.resident_bytes


def merge(bench: Bench) -> list[Figure]:
    subprocess.run(["mpicc", "-O2", "-g", SOURCE, "-o", "uneven_ranks"], cwd=bench.folder,
                   check=True)
    figures = []
    for recorder in ("count", "sample"):
        paths = record_ranks(bench, recorder)
        few_s, _ = measure_merge(bench, paths[:RANKS // GROWTH])
        all_s, memory = measure_merge(bench, paths)
        label = f"merge of {RANKS} ranks of {recorder}"
        figures += [Figure(f"{label}: time for each, over that for a tenth of them",
                           all_s / few_s / GROWTH, highest=1.25),
                    Figure(f"{label}: memory, over that of opening the result", memory, highest=2)]
    return figures


EXPERIMENTS: Experiments = {"merge": merge}
