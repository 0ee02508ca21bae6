"""Compares a sampled profile with what its program measured, and checks what holds for any.

against_clocks.py REPORT times PRINTED FUNCTION.EVENT...
against_clocks.py REPORT shares PERF_SCRIPT FUNCTION...
against_clocks.py REPORT sums
"""
import json
import math
import sys
from collections import Counter

# Wide enough for a hundred samples on a crowded machine.
SHARE = 0.3
SLACK_NS = 25e6

# Chance gives a greater difference once in 150,000 times.
DEVIATIONS = 4.5
LEAST_SAMPLES = 200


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


def check_shares(report, script, *functions):
    with open(script) as lines:
        symbols = Counter(line.split()[-1] for line in lines if line.strip())
    rows = {row["name"]: row["self"] for row in report["functions"]}
    their_count = sum(symbols[name] for name in functions)
    our_count = sum(rows[name]["samples"] for name in functions)
    if min(their_count, our_count) < LEAST_SAMPLES:
        yield f"too few samples: perf has {their_count}, and the profile {our_count}"
        return
    for name in functions:
        theirs = symbols[name] / their_count
        ours = rows[name]["cpu_ns"] / sum(rows[other]["cpu_ns"] for other in functions)
        mean = (ours + theirs) / 2
        deviation = math.sqrt(mean * (1 - mean) * (1 / their_count + 1 / our_count))
        if abs(ours - theirs) > DEVIATIONS * deviation:
            yield f"{name}: perf finds {theirs:.1%}, and the profile has {ours:.1%}"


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
    checks = {"times": check_times, "shares": check_shares, "sums": check_sums}
    sys.exit("\n".join(checks[check](report, *arguments)) or 0)


main(*sys.argv[1:])
