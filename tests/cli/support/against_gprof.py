"""against_gprof.py REPORT PROGRAM FILE...: compares quern's JSON report with gprof's call graph."""
import json
import re
import subprocess
import sys

ENTRY = re.compile(r"^\[\d+\] +\S+ +(?P<self>\S+) +(?P<children>\S+) +(?P<calls>[\d+]*) +"
                   r"(?P<name>\w+)(?P<cycle> <cycle \d+>)? \[\d+\]$", re.MULTILINE)
ROUNDING_S = 0.0055  # gprof prints hundredths, and scales its bins a little.


def main(report, *files):
    with open(report, encoding="utf-8") as file:
        rows = {row["name"]: row for row in json.load(file)["functions"]}
    graph = subprocess.run(["gprof", "--brief", "--graph", *files], check=True,
                           stdout=subprocess.PIPE, text=True).stdout
    entries = list(ENTRY.finditer(graph))
    faults = [] if len(entries) > 1 else [f"gprof lists no calls:\n{graph}"]
    total = sum(row["self"]["cpu_ns"] for row in rows.values()) / 1e9
    if total and f"of {total:.2f} seconds" not in graph:
        faults.append(f"gprof does not have a total of {total} s")
    # gprof rounds a few bins to half their width, and then drops half of their time.
    margin_s = ROUNDING_S + max(0, total - sum(float(entry["self"]) for entry in entries))
    for entry in entries:
        if entry["name"].startswith("_"):  # It has gprof's name for the linkage table.
            continue
        row, own = rows[entry["name"]], float(entry["self"])
        checks = [("self", row["self"]["cpu_ns"] / 1e9, own, margin_s)]
        # gprof gives a cycle's members only the calls and time from outside it.
        if not entry["cycle"]:
            calls = sum(map(int, re.findall(r"\d+", entry["calls"])))
            checks += [("calls", row["calls"], calls, 0),
                       ("inclusive", row["inclusive"]["cpu_ns"] / 1e9,
                        own + float(entry["children"]), margin_s + ROUNDING_S)]
        faults += [f"{what} of {entry['name']}: {ours}, but gprof has {theirs}"
                   for what, ours, theirs, margin in checks if abs(ours - theirs) > margin]
    return "\n".join(faults) or None


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
