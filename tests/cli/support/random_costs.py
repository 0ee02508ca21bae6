"""random_costs.py PROGRAM STEPS-FILE REPORT-JSON

Works out the calls and inclusive cost of a random program's functions from its single steps, and
compares them with quern's report. A frame opens at a function's first instruction, and is closed
once the stack pointer has risen above where it was then.
"""
import json
import re
import sys
from collections import Counter

from counts import compare, text_symbols


def stepped_figures(program, steps):
    symbols = text_symbols(program)
    entries = {start: name for name, start, _ in symbols if re.fullmatch(r"f\d+", name)}
    # It raises the stack pointer one instruction before it leaves the frames.
    unwinding, = (range(start, start + size) for name, start, size in symbols if name == "unwind")
    figures, frames = Counter(), []
    for step in steps:
        address, stack_pointer = (int(number, 16) for number in step.split())
        while frames and frames[-1][1] < stack_pointer and address not in unwinding:
            frames.pop()
        if address in entries:
            frames.append((entries[address], stack_pointer))
            figures[f"calls of {entries[address]}"] += 1
        figures.update({f"inclusive cost of {name}" for name, _ in frames})
    return figures


def reported_figures(report):
    figures = Counter()
    for row in json.load(report)["functions"]:
        if re.fullmatch(r"f\d+", row["name"]):
            figures[f"calls of {row['name']}"] = row["calls"]
            figures[f"inclusive cost of {row['name']}"] = row["inclusive"]["Ir"]
    return figures


if __name__ == "__main__":
    with open(sys.argv[2]) as steps_file, open(sys.argv[3]) as report_file:
        compare(reported_figures(report_file), stepped_figures(sys.argv[1], steps_file),
                "single-stepping")
