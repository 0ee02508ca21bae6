"""Compares and lists the counts in a Callgrind file that quern wrote.

counts.py FILE against-callgrind CALLGRIND-FILE PROGRAM OBJECT-FILE
counts.py FILE against-steps STEPS-FILE
counts.py FILE edge CALLER CALLEE    prints the calls and their inclusive cost
counts.py FILE jumps FUNCTION        prints TAKEN/EXECUTED for each conditional jump that was taken
"""
import os
import subprocess
import sys
from collections import Counter

from callgrind_file import CallgrindFile

MOST_DIFFERENCES_SHOWN = 25


def text_symbols(path):
    listing = subprocess.check_output(["nm", "--print-size", "--defined-only", path], text=True)
    rows = (line.split() for line in listing.splitlines())
    return [(row[3], int(row[0], 16), int(row[1], 16))
            for row in rows if len(row) == 4 and row[2] in "tTW"]


class OwnCode:
    """The functions that one object file put into a program.

    Libraries are left out, because Valgrind's processor makes them choose other routines.
    """

    def __init__(self, program, object_file):
        names = {name for name, _, _ in text_symbols(object_file)}
        self._object = os.path.basename(program)
        self._labels = {start + offset: (name, offset)
                        for name, start, size in text_symbols(program) if name in names
                        for offset in range(size)}

    def label(self, place):
        """(symbol, offset), or None for a place in other code."""
        return self._labels.get(place.address) if place.object == self._object else None

    def counts(self, profile):
        counts = Counter()
        for place, cost in profile.costs.items():
            if label := self.label(place):
                counts[f"executions of {show(label)}"] += cost
        for (site, target), calls in profile.calls.items():
            caller, callee = self.label(site), self.label(target)
            if caller and not (callee and joins_cold_part(caller, callee)):
                counts[f"calls from {show(caller)} to {callee[0] if callee else 'a library'}"] \
                    += calls
        for (source, address), taken in profile.taken.items():
            start, end = self.label(source), self.label(source._replace(address=address))
            if start and start == end:  # Callgrind shows each further round of a rep as a jump.
                counts[f"executions of {show(start)}"] -= taken
            elif start and end and not joins_cold_part(start, end):
                counts[f"jumps from {show(start)} to {show(end)}"] += taken
        return counts


def show(label):
    return f"{label[0]}+{label[1]:#x}"


def joins_cold_part(source, target):
    """To Callgrind, f.cold is a function of its own."""
    return source[0] != target[0] and \
        source[0].removesuffix(".cold") == target[0].removesuffix(".cold")


def compare(ours, theirs, judge):
    assert sum(theirs.values()) > 0, f"{judge} counted nothing"
    wrong = sorted(key for key in ours.keys() | theirs.keys() if ours[key] != theirs[key])
    for key in wrong[:MOST_DIFFERENCES_SHOWN]:
        print(f"{key}: {ours[key]}, but {theirs[key]} by {judge}")
    if wrong:
        sys.exit(f"{len(wrong)} of {len(theirs)} counts differ")


def against_callgrind(profile, callgrind_file, program, object_file):
    own = OwnCode(program, object_file)
    expected = own.counts(CallgrindFile(callgrind_file))
    for kind in ("executions", "calls", "jumps"):
        assert any(key.startswith(kind) for key in expected), f"Callgrind saw no {kind}"
    compare(own.counts(profile), expected, "Callgrind")


def against_steps(profile, steps_file):
    ours = Counter()
    for place, cost in profile.costs.items():
        ours[f"executions of {place.address:#x}"] += cost
    with open(steps_file) as steps:
        stepped = Counter(f"executions of {step.split()[0]}" for step in steps)
    compare(ours, stepped, "single-stepping")


def edge(profile, caller, callee):
    keys = [(site, target) for site, target in profile.calls
            if (site.function, target.function) == (caller, callee)]
    print(sum(profile.calls[key] for key in keys), sum(profile.call_costs[key] for key in keys))


def jumps(profile, function):
    print(*(f"{profile.taken[key]}/{executed}" for key, executed in sorted(profile.executed.items())
            if key[0].function == function and profile.taken[key]))


COMMANDS = {"against-callgrind": against_callgrind, "against-steps": against_steps,
            "edge": edge, "jumps": jumps}

if __name__ == "__main__":
    COMMANDS[sys.argv[2]](CallgrindFile(sys.argv[1]), *sys.argv[3:])
