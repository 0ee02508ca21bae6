"""Runs a command and prints "status N" or "signal NAME", which a shell cannot tell apart."""
import signal
import subprocess
import sys

code = subprocess.call(sys.argv[1:])
print(f"signal {signal.Signals(-code).name}" if code < 0 else f"status {code}")
