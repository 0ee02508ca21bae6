"""Runs real programs natively and under `quern count`, and compares output and exit status.

A case is a file in cases/. It defines `run`, whose every process is counted, and perhaps `prepare`,
which runs natively beforehand. Each run gets a fresh copy of the prepared folder at the same path.
A case sets the first two of these, and may set the rest:

  packages           the Debian packages that it needs
  counted            a regular expression for the path of an object that must be in the profile
  limit_s            the time after which a run counts as hung
  expected_warnings  a regular expression for the warnings that the profile may hold
  parts              arguments with which to call `run`, once each, as cases of their own

A run may keep output that varies in $LOGS.details, which is not compared.
"""
import argparse
import difflib
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Optional

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
RESULTS = ROOT / "build" / "compat"
ENVIRONMENT = os.environ | {"PROGRAMS": str(HERE / "programs"), "SOURCE_DIR": str(ROOT),
                            "LC_ALL": "C.UTF-8"}
SHOWN_LINES = 20


@dataclass(frozen=True)
class Case:
    file: Path
    part: str
    packages: list[str]
    counted: str
    limit_s: int
    expected_warnings: str

    @property
    def name(self) -> str:
        return f"{self.file.stem}/{self.part}" if self.part else self.file.stem

    def command(self, function: str) -> list[str]:
        return ["bash", "-euo", "pipefail", "-c", f'. "$1"; . "$0"; {function} "$2"',
                str(self.file), str(HERE / "prelude.sh"), self.part]


@dataclass(frozen=True)
class Run:
    status: Optional[int]  # None if it ran out of time.
    seconds: float
    output: list[str]
    errors: list[str]

    @property
    def ending(self) -> str:
        return "no end within the limit" if self.status is None else f"status {self.status}"


def read_cases() -> Iterator[Case]:
    script = ('. "$0"; printf "%s\\n" "${packages[*]}" "$counted" "${parts[*]-}" '
              '"${limit_s-120}" "${expected_warnings-^$}"')
    for file in sorted((HERE / "cases").glob("*.sh")):
        settings = subprocess.check_output(["bash", "-euc", script, file], text=True)
        packages, counted, parts, limit_s, expected_warnings = settings.splitlines()
        for part in parts.split() or [""]:
            yield Case(file, part, packages.split(), counted, int(limit_s), expected_warnings)


def end_session(session: int) -> None:
    """Job control and test runners make process groups of their own, so one kill is not enough."""
    for entry in Path("/proc").glob("[0-9]*"):
        with suppress(ProcessLookupError):
            if os.getsid(int(entry.name)) == session:
                os.kill(int(entry.name), signal.SIGKILL)


def execute(command: list[str], folder: Path, log: Path, limit_s: int) -> Run:
    logs = log.with_suffix(".out"), log.with_suffix(".err")
    status = None
    started = time.perf_counter()
    with open(logs[0], "wb") as output, open(logs[1], "wb") as errors:
        # A background job inherits an ignored SIGINT, which some cases need.
        process = subprocess.Popen(["env", "--default-signal", f"LOGS={log}", *command], cwd=folder,
                                   env=ENVIRONMENT, stdin=subprocess.DEVNULL, stdout=output,
                                   stderr=errors, start_new_session=True)
    try:
        with suppress(subprocess.TimeoutExpired):
            status = process.wait(limit_s)
        seconds = time.perf_counter() - started
    finally:
        end_session(process.pid)
        process.wait()
    texts = (path.read_bytes().decode(errors="backslashreplace") for path in logs)
    return Run(status, seconds, *(text.splitlines(keepends=True) for text in texts))


def run_faults(native: Run, counted: Run) -> Iterator[str]:
    if counted.status != native.status:
        yield f"{counted.ending} under quern, but {native.ending} natively"
    for stream, old, new in (("output", native.output, counted.output),
                             ("errors", native.errors, counted.errors)):
        yield from list(difflib.unified_diff(old, new, f"native {stream}", f"quern {stream}",
                                             n=0))[:SHOWN_LINES]


def profile_faults(case: Case, quern: Path, profile: Path) -> Iterator[str]:
    reading = subprocess.run([quern, "report", profile, "--json"], capture_output=True, text=True)
    if reading.returncode != 0:
        yield f"the profile does not open: {reading.stderr}"
        return
    report = json.loads(reading.stdout)
    total = next(event["total"] for event in report["events"] if event["name"] == "Ir")
    added = sum(function["self"]["Ir"] for function in report["functions"])
    if not 0 < total == added:
        yield f"self costs add up to {added}, and the total is {total}"
    for function in report["functions"]:
        own, inclusive = function["self"]["Ir"], function["inclusive"]["Ir"]
        if not 0 <= own <= inclusive <= total:
            yield f"{function['name']} has self cost {own} and inclusive {inclusive} of {total}"
    if not any(re.search(case.counted, function["object"] or "") and function["self"]["Ir"]
               for function in report["functions"]):
        yield f"nothing was counted in {case.counted}"
    for warning in report["warnings"]:
        if not re.search(case.expected_warnings, warning):
            yield f"warning: {warning}"


def check(case: Case, quern: Path, scratch: Path) -> bool:
    logs, prepared, work = RESULTS / case.name, scratch / "prepared", scratch / "work"
    shutil.rmtree(logs, ignore_errors=True)
    logs.mkdir(parents=True)
    prepared.mkdir()
    profile = logs / "profile.quern"

    def run_in_copy(prefix: list[str], log: str) -> Run:
        shutil.rmtree(work, ignore_errors=True)
        subprocess.run(["cp", "--archive", prepared, work], check=True)
        return execute(prefix + case.command("run"), work, logs / log, case.limit_s)

    print(f"{case.name:28}", end="", flush=True)
    native = execute(case.command("prepare"), prepared, logs / "prepare", case.limit_s)
    if native.status == 0:
        native = run_in_copy([], "native")
    if native.status != 0 or not native.output:
        print(f"{'':28}  FAILED natively")
        faults = [native.ending, *(native.output + native.errors)[-SHOWN_LINES:]]
    else:
        counted = run_in_copy([str(quern), "count", "-q", "-o", str(profile), "--"], "quern")
        faults = [*run_faults(native, counted), *profile_faults(case, quern, profile)]
        print(f"{native.seconds:10.2f}{counted.seconds:10.2f}"
              f"{counted.seconds / native.seconds:8.1f}  {'FAILED' if faults else 'ok'}")
    for fault in faults[:2 * SHOWN_LINES]:
        print("   ", fault.rstrip())
    return not faults


def parse_arguments(cases: list[Case]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="./dev compat", description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        epilog="names:\n  " + "\n  ".join(dict.fromkeys(case.file.stem for case in cases)))
    parser.add_argument("names", nargs="*", metavar="NAME",
                        help="a case, or CASE/PART (default: everything)")
    parser.add_argument("--quern", type=Path, default=ROOT / "build/bin/quern", metavar="PATH",
                        help="the program to check (default: build/bin/quern)")
    parser.add_argument("--packages", action="store_true",
                        help="only list the Debian packages that the cases need")
    arguments = parser.parse_args()
    for name in arguments.names:
        if not any(name in (case.name, case.file.stem) for case in cases):
            parser.error(f"there is no case called {name}; --help lists them")
    return arguments


def main() -> None:
    cases = list(read_cases())
    arguments = parse_arguments(cases)
    if arguments.names:
        cases = [case for case in cases if {case.name, case.file.stem} & set(arguments.names)]
    if arguments.packages:
        print(*sorted({package for case in cases for package in case.packages}))
        return
    print(f"{'Case':28}{'native s':>10}{'quern s':>10}{'ratio':>8}")
    failed = []
    for case in cases:
        with tempfile.TemporaryDirectory(prefix="quern-compat-") as scratch:
            if not check(case, arguments.quern.resolve(), Path(scratch)):
                failed.append(case.name)
    print(f"\n{len(cases) - len(failed)} of {len(cases)} passed. Logs and profiles: {RESULTS}")
    if failed:
        sys.exit(f"Failed: {' '.join(failed)}")


if __name__ == "__main__":
    main()
