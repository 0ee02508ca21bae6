"""How a workload is run under each tool, and the figures that come of it."""
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Callable, Optional

from measure import Failure, peak_memory, wall_time

CALLGRIND = ["valgrind", "-q", "--tool=callgrind", "--dump-instr=yes", "--collect-jumps=yes",
             "--trace-children=yes", "--callgrind-out-file=callgrind.out.%p"]
MEBIBYTE = 1 << 20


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
        return f"{self.label:<76}{self.value:>8.2f}  {target:<14}{verdict}"


def medians(rounds: list[list[float]]) -> list[float]:
    return [median(column) for column in zip(*rounds)]


@dataclass(frozen=True)
class Bench:
    folder: Path
    quern: list[str]
    repetitions: int
    with_callgrind: bool
    with_memory: bool
    workloads: dict[str, list[str]]  # The standard ones.

    def time_same_output(self, command: list[str], native_digest: str,
                         cores: Optional[set[int]] = None) -> float:
        timing = wall_time(command, self.folder, cores)
        if timing.output_digest != native_digest:
            raise Failure(f"the output of {' '.join(command)} differs from the native one")
        return timing.seconds

    def discard_callgrind_files(self) -> None:
        for file in self.folder.glob("callgrind.out.*"):
            file.unlink()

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


Experiments = dict[str, Callable[[Bench], list[Figure]]]
