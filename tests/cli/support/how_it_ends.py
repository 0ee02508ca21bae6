"""Runs a command and prints "status N" or "signal NAME", which a shell cannot tell apart."""
import signal
import subprocess
import sys


def describe(code):
    return f"signal {signal.Signals(-code).name}" if code < 0 else f"status {code}"


if __name__ == "__main__":
    print(describe(subprocess.call(sys.argv[1:])))
