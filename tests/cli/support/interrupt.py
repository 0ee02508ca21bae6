"""interrupt.py program|group|recorder SIGNAL COMMAND...

Starts the command in a process group of its own. Once the program has written its id to the named
pipe ./ready, sends the signal, and prints how the command ended.
"""
import os
import signal
import subprocess
import sys

from how_it_ends import describe

receiver, name, *command = sys.argv[1:]
os.mkfifo("ready")
signal.signal(signal.SIGINT, signal.SIG_DFL)  # A shell's background jobs ignore it.
process = subprocess.Popen(command, start_new_session=True, stdout=subprocess.DEVNULL)
with open("ready") as ready:
    program = int(ready.read())
os.kill({"program": program, "group": -process.pid, "recorder": process.pid}[receiver],
        signal.Signals[name])
print(describe(process.wait()))
