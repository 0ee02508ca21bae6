"""The viewer on the compiler's profile and on one ten times as large, and beside KCachegrind."""
import json
import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Optional

from bench import MEBIBYTE, Bench, Figure
from measure import Failure, wall_time

DRIVER = Path(__file__).resolve().parent.parent / "viewer" / "bench" / "drive.mjs"
COMPILER_ARGUMENTS = "-quiet -O2 -fpreprocessed templates.ii -o -"
GROWTH = 10
CLICK_LIMIT_MS = 100
CLICKS_LISTED = 8
POLL_INTERVAL_S = 0.02
PATIENCE_S = 300


@dataclass(frozen=True)
class Host:
    """Medians over the runs."""
    first_s: float
    peak_bytes: float
    clicks_ms: dict[str, float]


def record(bench: Bench, name: str, copies: int) -> None:
    """Each copy of the compiler is another program, so functions and code grow with the costs."""
    with tempfile.TemporaryDirectory(dir=bench.folder) as folder:
        programs = [shutil.copy(bench.folder / "cc1plus", f"{folder}/cc1plus-{number}")
                    for number in range(1, copies)] + ["./cc1plus"]
        script = f'for program; do "$program" {COMPILER_ARGUMENTS} || exit; done'
        command = (["./cc1plus", *COMPILER_ARGUMENTS.split()] if copies == 1
                   else ["sh", "-c", script, "sh", *programs])
        wall_time([bench.quern[0], "count", "-o", f"{name}.quern", "--", *command], bench.folder)


def convert(bench: Bench, name: str, to: str) -> Path:
    path = bench.folder / f"{name}.{to}"
    wall_time([bench.quern[0], "convert", f"{name}.quern", "--to", to, "-o", path.name],
              bench.folder)
    return path


def measure(bench: Bench, name: str, copies: int) -> tuple[dict[str, Host], int]:
    record(bench, name, copies)
    page = convert(bench, name, "html")
    wall_time(["node", str(DRIVER), bench.quern[0], f"{name}.quern", page.name,
               str(bench.repetitions)], bench.folder)
    hosts = {}
    for host, runs in json.loads((bench.folder / "stdout").read_text()).items():
        clicks_ms = {click: 1000 * median(run["clicks_s"][click] for run in runs)
                     for click in runs[0]["clicks_s"]}
        hosts[host] = Host(median(run["first_s"] for run in runs),
                           median(run["peak_bytes"] for run in runs), clicks_ms)
        print(f"{name}, {host}: first screen {hosts[host].first_s:.2f} s, "
              f"peak {hosts[host].peak_bytes / MEBIBYTE:.0f} MiB, "
              f"median click {median(clicks_ms.values()):.0f} ms", flush=True)
        for click in sorted(clicks_ms, key=clicks_ms.__getitem__, reverse=True)[:CLICKS_LISTED]:
            print(f"  {clicks_ms[click]:5.0f} ms  {click}", flush=True)
    return hosts, page.stat().st_size


@contextmanager
def running(command: list[str],
            environment: Optional[dict[str, str]] = None) -> Iterator["subprocess.Popen[str]"]:
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE,
                          stderr=subprocess.DEVNULL, text=True) as process:
        try:
            yield process
        finally:
            process.terminate()


def time_to_title(profile: Path, environment: dict[str, str]) -> float:
    """KCachegrind names the file in its title once it is read, just before it draws the views."""
    search = ["xdotool", "search", "--name", profile.name]
    started = time.perf_counter()
    with running(["kcachegrind", str(profile)], environment) as process:
        while subprocess.run(search, env=environment, capture_output=True).returncode != 0:
            if process.poll() is not None or time.perf_counter() - started > PATIENCE_S:
                raise Failure(f"KCachegrind did not open {profile}")
            time.sleep(POLL_INTERVAL_S)
        return time.perf_counter() - started


@contextmanager
def virtual_screen() -> Iterator[str]:
    """Gives the value for DISPLAY."""
    with running(["Xvfb", "-displayfd", "1", "-noreset", "-nolisten", "tcp", "-screen", "0",
                  "1366x768x24"]) as server:
        assert server.stdout
        yield f":{server.stdout.readline().strip()}"


def kcachegrind_s(bench: Bench, profile: Path) -> float:
    bus = ["dbus-daemon", "--session", "--nofork", "--print-address"]  # KCachegrind needs one.
    with virtual_screen() as display, running(bus) as daemon, tempfile.TemporaryDirectory() as home:
        assert daemon.stdout
        environment = {"PATH": os.environ["PATH"], "HOME": home, "XDG_RUNTIME_DIR": home,
                       "DISPLAY": display,
                       "DBUS_SESSION_BUS_ADDRESS": daemon.stdout.readline().strip()}
        return median(time_to_title(profile, environment) for _ in range(bench.repetitions))


def slowest_click(label: str, host: Host) -> Figure:
    click = max(host.clicks_ms, key=lambda name: host.clicks_ms[name])
    return Figure(f"{label}: slowest click, ms ({click})"[:75], host.clicks_ms[click],
                  highest=CLICK_LIMIT_MS)


def viewer(bench: Bench) -> list[Figure]:
    hosts, html_bytes = measure(bench, "compiler", 1)
    peer_s = kcachegrind_s(bench, convert(bench, "compiler", "callgrind"))
    larger_hosts, _ = measure(bench, "tenfold", GROWTH)
    figures = [Figure("The HTML file, MB", html_bytes / 1e6, highest=10)]
    for name, host in hosts.items():
        larger = larger_hosts[name]
        figures += [
            Figure(f"{name}: first screen, s", host.first_s, highest=1),
            Figure(f"{name}: first screen / KCachegrind's ({peer_s:.2f} s)",
                   host.first_s / peer_s, highest=1),
            slowest_click(name, host),
            slowest_click(f"{name}, tenfold", larger),
            Figure(f"{name}, tenfold: growth of the time to the first screen",
                   larger.first_s / host.first_s, highest=GROWTH),
            Figure(f"{name}, tenfold: growth of peak memory", larger.peak_bytes / host.peak_bytes,
                   highest=GROWTH)]
    return figures
