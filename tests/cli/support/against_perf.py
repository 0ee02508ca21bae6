"""against_perf.py RECORDING REPORT FUNCTION...: compares quern's JSON report with what perf says.

Every event's total must agree with `perf script`, and so must the self and inclusive cost of the
functions, in each object that has them. The first of them must have been sampled.
"""
import json
import re
import subprocess
import sys
from collections import Counter
from pathlib import PurePath

FRAME = r"\s*[0-9a-f]+ (?P<function>.*) \((?P<object>.*)\)"
START = re.compile(rf" *(?P<period>\d+) +(?P<event>\S+): (?:{FRAME})?")


def samples(recording):
    """Yields the event, the period and the frames, innermost first."""
    text = subprocess.run(
        ["perf", "script", "-i", recording, "--no-inline", "-F", "event,period,ip,sym,dso"],
        check=True, stdout=subprocess.PIPE, text=True).stdout
    for sample in re.split(r"\n(?= )", text):
        first, *rest = sample.strip("\n").split("\n")
        start = START.fullmatch(first)
        frames = [start] if start["function"] else [re.fullmatch(FRAME, line) for line in rest]
        yield start["event"], int(start["period"]), [
            (PurePath(frame["object"]).name, frame["function"]) for frame in frames]


def perf_figures(recording, functions):
    figures = Counter()
    for event, period, frames in samples(recording):
        keys = [("total",), *(("self", *frame) for frame in frames[:1]),
                *(("inclusive", *frame) for frame in set(frames))]
        for key in keys:
            if key == ("total",) or key[2] in functions:
                figures[*key, "samples"] += 1
                figures[*key, event] += period
    return figures


def quern_figures(report, functions):
    figures = Counter({("total", event["name"]): event["total"] for event in report["events"]})
    for row in report["functions"]:
        name = PurePath(row["object"] or "").name
        for kind in ("self", "inclusive") if row["name"] in functions else ():
            figures.update({(kind, name, row["name"], event): cost
                            for event, cost in row[kind].items() if cost})
    return figures


def main(recording, report, *functions):
    with open(report, encoding="utf-8") as file:
        ours = quern_figures(json.load(file), functions)
    theirs = perf_figures(recording, functions)
    faults = [f"{' '.join(key)}: {ours.get(key)}, but perf has {theirs.get(key)}"
              for key in sorted({*ours, *theirs}) if ours.get(key) != theirs.get(key)]
    if not any(key[0] == "self" and key[2] == functions[0] for key in theirs):
        faults.append(f"perf has no sample in {functions[0]}")
    return "\n".join(faults) or None


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
