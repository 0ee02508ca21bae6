"""Judges the folded stacks on standard input.

  paths.py against-report REPORT.json EVENT
  paths.py against-callgrind FILE OBJECT
"""
import json
import re
import sys
from collections import Counter

from callgrind_file import CallgrindFile


def read_folded():
    costs = Counter()
    for line in sys.stdin:
        path, cost = line.rsplit(" ", 1)
        costs[tuple(path.split(";"))] += int(cost)
    return costs


def plain(name):
    """The folded format cannot hold every character."""
    return re.sub(r"[\W_]", "", name)


def report_faults(path, event):
    with open(path) as text:
        report = json.load(text)
    expected, actual = Counter(), Counter()
    for function in report["functions"]:
        expected[plain(function["name"])] += function["self"][event]
    for frames, cost in read_folded().items():
        actual[plain(frames[-1])] += cost
    return differences(expected, actual)


def fold(frames):
    """The manual's rule: a call goes back to its function's last frame, if that loses none."""
    path = []
    for frame in frames:
        frame = frame.removesuffix(".cold")
        end = len(path) - path[::-1].index(frame) if frame in path else 0
        path = path[:end] if end and set(path[:end]) == set(path) else path + [frame]
    return tuple(path)


def callgrind_faults(path, own_object):
    """Compares the paths from main through the object's own functions."""
    costs = CallgrindFile(path).costs
    own = {place.function.split("'")[0] for place in costs if place.object == own_object}
    expected, actual = Counter(), Counter()
    for stacks, result in ((((place.function.split("'")[::-1], cost)
                             for place, cost in costs.items()), expected),
                           (read_folded().items(), actual)):
        for frames, cost in stacks:
            if "main" in frames and own.issuperset(frames[frames.index("main"):]):
                result[fold(frames[frames.index("main"):])] += cost
    if max(map(len, expected), default=0) < 3:
        return ["Callgrind found no path of three functions"]
    return differences(expected, actual)


def differences(expected, actual):
    return [f"{key}: expected {expected[key]}, but got {actual[key]}"
            for key in expected | actual if expected[key] != actual[key]]


if __name__ == "__main__":
    judge = {"against-report": report_faults, "against-callgrind": callgrind_faults}[sys.argv[1]]
    sys.exit("\n".join(judge(*sys.argv[2:])[:20]) or None)
