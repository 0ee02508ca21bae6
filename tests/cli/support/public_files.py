"""public_files.py CHECK: judges quern on each file of TOTALS.tsv, in the working folder."""
import csv
import gzip
import json
import os
import re
import subprocess
import sys
from collections import defaultdict
from decimal import Decimal
from pathlib import Path

FOLDER = Path(os.environ["QUERN_PUBLIC_FILES"])
HANG_LIMIT_S = 120
UNREADABLE = 2
# These have no header or ending, so a part that ends with a whole line is a sound file.
OPEN_ENDED = ("folded", "perf-script", "callgrind", "cachegrind", "massif")
HALF_A_NAME = re.compile(rb"[g-z]\0?[g-z]\0?(?=[g-z])")
WITHIN_SIGNATURE = 3


def run(*words, feed=b""):
    return subprocess.run([os.environ["QUERN"], *map(str, words)], input=feed,
                          capture_output=True, timeout=HANG_LIMIT_S)


def output_of(*words, feed=b""):
    done = run(*words, feed=feed)
    assert done.returncode == 0, f"{words[0]} ends with {done.returncode}: {done.stderr}"
    return done.stdout


def parse(text):
    return json.loads(text, parse_float=Decimal)


def report(path, feed=b""):
    return parse(output_of("report", path, "--json", feed=feed))


def assert_sums(answer):
    for event in answer["events"]:
        name, total = event["name"], event["total"]
        if "formula" not in event:
            own = sum(function["self"][name] for function in answer["functions"])
            assert own == total, f"self costs add up to {own} {name}, not {total}"


def check_totals(path, totals):
    answer = report(path)
    actual = {event["name"]: event["total"] for event in answer["events"]}
    assert totals.items() <= actual.items(), f"expected {totals}, but got {actual}"
    assert_sums(answer)


def check_wrappings(path, _):
    expected = report(path)
    Path("packed").write_bytes(gzip.compress(path.read_bytes(), compresslevel=1))
    output_of("convert", path, "--to", "quern", "-o", "converted")
    for way, answer in (("through a pipe", report("-", feed=path.read_bytes())),
                        ("compressed", report("packed")), ("as .quern", report("converted"))):
        for key in "events", "functions":
            assert answer[key] == expected[key], f"{way}, the {key} differ"
        assert len(answer["warnings"]) == len(expected["warnings"]), f"{way}, warnings differ"


def cuts(path, content):
    """Sizes to cut to. In open-ended text they leave half a name, which shows the cut."""
    sizes = [len(content) * 3 // 5, len(content) * 9 // 10]
    if path.parent.name in OPEN_ENDED and path.suffix != ".bz2":
        sizes = [word.end() for size in sizes if (word := HALF_A_NAME.search(content, size))]
    return [WITHIN_SIGNATURE, *sizes]


def check_cuts(path, _):
    content = path.read_bytes()
    known_warnings = report(path)["warnings"]
    for size in cuts(path, content):
        Path("part").write_bytes(content[:size])
        done = run("report", "part", "--json")
        if done.returncode == UNREADABLE:
            assert done.stderr.startswith(b"quern: part"), f"cut to {size}: {done.stderr}"
            continue
        assert done.returncode == 0, f"cut to {size}, it ends with {done.returncode}: {done.stderr}"
        answer = parse(done.stdout)
        assert set(answer["warnings"]) - set(known_warnings), f"cut to {size}, it gives no warning"
        assert_sums(answer)


def main():
    check = {"totals": check_totals, "wrappings": check_wrappings, "cuts": check_cuts}[sys.argv[1]]
    files = defaultdict(dict)
    with open(FOLDER / "TOTALS.tsv", newline="") as table:
        for row in csv.DictReader(table, delimiter="\t"):
            files[row["file"]][row["event"]] = Decimal(row["total"])
    faults = []
    for name, totals in files.items():
        try:
            check(FOLDER / name, totals)
        except AssertionError as fault:
            faults.append(f"{name}: {fault}")
    sys.exit("\n".join(faults) or (None if files else "TOTALS.tsv lists no files"))


main()
