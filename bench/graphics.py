"""Frames, GPU tracks and QML: the time that recording adds, and a trace of a million events."""
import json
import os
import subprocess
from contextlib import ExitStack
from pathlib import Path
from statistics import median

from bench import Bench, Experiments, Figure
from measure import Failure, wall_time
from sampling import MEGABYTE, sampler
from viewer import DRIVER, virtual_screen

HERE = Path(__file__).resolve().parent
NVML = HERE.parent / "tests" / "programs" / "nvml_stand_in.c"
LEDGER = str(HERE / "ledger.qml")
BLOCKS_PER_REPETITION = 20
OFFSCREEN = ["env", "QT_QPA_PLATFORM=offscreen", "QT_QUICK_BACKEND=software"]


def draw_block(scene: "subprocess.Popen[str]") -> int:
    assert scene.stdin and scene.stdout
    print(file=scene.stdin, flush=True)
    return int(scene.stdout.readline())


def block_ratios(bench: Bench, ways: list[list[str]], display: str) -> list[list[float]]:
    """Each way's median frames over the first's. All take turns, and so meet the same noise."""
    environment = os.environ | {"DISPLAY": display, "LD_LIBRARY_PATH": str(bench.folder)}
    with ExitStack() as stack:
        scenes = [stack.enter_context(subprocess.Popen(
            [*sampler(bench, *options), "./scene"], cwd=bench.folder, env=environment, text=True,
            stdin=subprocess.PIPE, stdout=subprocess.PIPE)) for options in ways]
        rounds = [[draw_block(scene) for scene in scenes] for _ in range(BLOCKS_PER_REPETITION + 1)]
    return [[time / times[0] for time in times] for times in rounds[1:]]


def frame_time(bench: Bench) -> list[Figure]:
    """With no GPU at hand, --gpu reads the tests' stand-in for NVIDIA's library."""
    subprocess.run(["gcc", "-O2", "-g", HERE / "scene.c", "-o", "scene", "-lGL", "-lX11"],
                   cwd=bench.folder, check=True)
    stand_in = bench.folder / "libnvidia-ml.so.1"
    if subprocess.run([bench.quern[0], "gpu", "--once"], capture_output=True).returncode:
        subprocess.run(["gcc", "-shared", "-fPIC", NVML, "-o", stand_in], check=True)
    ways: list[list[str]] = [[], [], ["--frames"], ["--frames", "--gpu"]]
    try:
        with virtual_screen() as display:
            rounds = [ratios for _ in range(4 * bench.repetitions)
                      for ratios in block_ratios(bench, ways, display)]
    finally:
        stand_in.unlink(missing_ok=True)
    _, again, frames, both = (100 * (median(ratios) - 1) for ratios in zip(*rounds))
    print(f"\nPlain sampling differs from itself by {again:.2f}%", flush=True)
    return [Figure("sample --frames: time added to a frame, beyond plain sampling, %", frames,
                   highest=2),
            Figure("sample --frames --gpu: the same", both, highest=2)]


def program_seconds(bench: Bench, recorder: list[str], qt: int) -> float:
    """From the program's start to its end, which includes sending all that it recorded."""
    script = bench.folder / "timed_qml"
    script.write_text(f'#!/bin/bash\nstart=$EPOCHREALTIME\n/usr/lib/qt{qt}/bin/qml "$@"\n'
                      "echo $start $EPOCHREALTIME >program.times\n")
    script.chmod(0o755)
    wall_time([*OFFSCREEN, *recorder, str(script), LEDGER], bench.folder)
    start_s, end_s = map(float, (bench.folder / "program.times").read_text()
                         .replace(",", ".").split())
    return end_s - start_s


def qmlprofiler(qt: int) -> list[str]:
    return [f"/usr/lib/qt{qt}/bin/qmlprofiler", "-o", "ledger.qtd"]


def qml_time(bench: Bench) -> list[Figure]:
    figures = []
    for qt in (5, 6):
        ways: list[list[str]] = [[], qmlprofiler(qt),
                                 [bench.quern[0], "qml", "-q", "-o", "ledger.quern", "--"]]
        rounds = [[program_seconds(bench, way, qt) for way in ways]
                  for _ in range(bench.repetitions)]
        native_s, peer_s, our_s = map(median, zip(*rounds))
        print(f"Qt {qt}: {native_s:.2f} s alone, {peer_s:.2f} s under qmlprofiler, "
              f"{our_s:.2f} s under quern", flush=True)
        figures.append(Figure(f"qml: the program's time / that under qmlprofiler, Qt {qt}",
                              median(ours / peer for _, peer, ours in rounds), highest=1))
    return figures


def million_events(bench: Bench) -> list[Figure]:
    program_seconds(bench, qmlprofiler(5), 5)
    with open(bench.folder / "ledger.qtd", "rb") as trace:
        count = sum(b"<range " in line for line in trace)
    if count < 1_000_000:
        raise Failure(f"the trace has only {count} events")
    quern = bench.quern[0]
    wall_time([quern, "convert", "ledger.qtd", "--to", "html", "-o", "ledger.html"], bench.folder)
    wall_time([quern, "convert", "ledger.qtd", "--to", "quern", "-o", "ledger.quern"], bench.folder)
    figures = []
    for file in ("ledger.qtd", "ledger.quern"):
        wall_time(["node", str(DRIVER), quern, file, "ledger.html", str(bench.repetitions),
                   "timeline"], bench.folder)
        hosts = json.loads((bench.folder / "stdout").read_text())
        for host in ["served"] if file == "ledger.qtd" else hosts:
            runs, name = hosts[host], file if host == "served" else "ledger.html"
            steps_ms = [1000 * median(run["clicks_s"][step] for run in runs)
                        for step in runs[0]["clicks_s"]]
            label = f"{count:,} events, {name}"
            figures += [
                Figure(f"{label}: first screen, s", median(run["first_s"] for run in runs),
                       highest=2),
                Figure(f"{label}: peak memory, MB",
                       median(run["peak_bytes"] for run in runs) / MEGABYTE, highest=300),
                Figure(f"{label}: slowest pan or zoom, ms", max(steps_ms), highest=100)]
    return figures


EXPERIMENTS: Experiments = {
    "frame-time": frame_time,
    "qml-time": qml_time,
    "million-events": million_events,
}
