"""Compares a sampled profile with what its program measured, and checks what holds for any.

against_clocks.py REPORT times PRINTED FUNCTION.EVENT...
against_clocks.py REPORT sums
"""
import json
import sys
from collections import Counter

# Wide enough for a hundred samples on a crowded machine.
SHARE = 0.3
SLACK_NS = 25e6


def inclusive(report, function, event):
    return sum(row["inclusive"][event] for row in report["functions"] if row["name"] == function)


def check_times(report, printed, *pairs):
    measured = Counter()
    with open(printed) as lines:
        for function, event, value in map(str.split, lines):
            measured[function, event] += int(value)
    for pair in pairs:
        key = tuple(pair.split("."))
        ours = inclusive(report, *key)
        if key not in measured or abs(ours - measured[key]) > SHARE * measured[key] + SLACK_NS:
            yield f"{pair}: the program measured {measured.get(key)}, and the profile has {ours}"


def check_sums(report):
    for event in report["events"]:
        if sum(row["self"][event["name"]] for row in report["functions"]) != event["total"]:
            yield f"self costs do not add up to the total of {event['name']}"
    if not report["threads"]:
        yield "there are no threads"
    for thread in report["threads"]:
        if thread["self"]["cpu_ns"] + thread["self"]["off_cpu_ns"] != thread["lifetime_ns"]:
            yield f"on and off time do not add up to the lifetime: {thread}"


def main(path, check, *arguments):
    with open(path) as file:
        report = json.load(file)
    sys.exit("\n".join({"times": check_times, "sums": check_sums}[check](report, *arguments)) or 0)


main(*sys.argv[1:])
