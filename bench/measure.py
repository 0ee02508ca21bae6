"""Runs one command and measures the whole of it: wall time, or the memory of all its processes."""
import hashlib
import os
import subprocess
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Optional

SAMPLE_INTERVAL_S = 0.002


class Failure(Exception):
    """A run whose figures would mean nothing."""


@dataclass(frozen=True)
class Timing:
    seconds: float
    output_digest: str
    resident_bytes: int  # The peak of the largest single process.


def _start(command: list[str], folder: Path,
           cores: Optional[set[int]] = None) -> "subprocess.Popen[bytes]":
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, cores or allowed)
    try:
        with open(folder / "stdout", "wb") as out, open(folder / "stderr", "wb") as errors:
            return subprocess.Popen(command, cwd=folder, stdin=subprocess.DEVNULL,
                                    stdout=out, stderr=errors)
    finally:
        os.sched_setaffinity(0, allowed)


def _check(command: list[str], folder: Path, status: int) -> None:
    if status != 0:
        errors = (folder / "stderr").read_text(errors="replace")
        raise Failure(f"{' '.join(command)} ended with status {status}\n{errors}")


def wall_time(command: list[str], folder: Path, cores: Optional[set[int]] = None) -> Timing:
    """Times the command from its start to its exit, on the given cores or on all."""
    started = time.perf_counter()
    process = _start(command, folder, cores)
    _, wait_status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - started
    process.returncode = os.waitstatus_to_exitcode(wait_status)
    _check(command, folder, process.returncode)
    return Timing(seconds, hashlib.sha256((folder / "stdout").read_bytes()).hexdigest(),
                  usage.ru_maxrss * 1024)


def _read(path: Path) -> str:
    """A process can end at any moment, and then has nothing to say."""
    try:
        return path.read_text()
    except (FileNotFoundError, ProcessLookupError):
        return ""


def _process_tree(root: int) -> Iterator[int]:
    pending = [root]
    while pending:
        pid = pending.pop()
        yield pid
        try:
            threads = os.listdir(f"/proc/{pid}/task")
        except (FileNotFoundError, ProcessLookupError):
            continue
        for thread in threads:
            pending += map(int, _read(Path(f"/proc/{pid}/task/{thread}/children")).split())


def _proportional_bytes(pid: int) -> int:
    lines = _read(Path(f"/proc/{pid}/smaps_rollup")).splitlines()
    return sum(int(line.split()[1]) * 1024 for line in lines if line.startswith("Pss:"))


def peak_memory(command: list[str], folder: Path) -> int:
    """The largest sum of proportional set sizes (PSS) seen in the command's process tree.

    PSS counts a page once however many of the processes share it, which a sum of resident sizes
    would not. Sampling slows the command, so such a run is never timed.
    """
    process = _start(command, folder)
    peak = 0
    while process.poll() is None:
        peak = max(peak, sum(map(_proportional_bytes, _process_tree(process.pid))))
        time.sleep(SAMPLE_INTERVAL_S)
    _check(command, folder, process.returncode)
    return peak
