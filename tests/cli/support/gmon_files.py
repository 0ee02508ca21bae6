"""gmon_files.py PROGRAM: writes gmon.out files of made-up figures for the 64-bit profiled.c."""
import struct
import subprocess
import sys
from pathlib import Path

TICKS = {"helper": 80, "rare": 1, "often": 2, "even": 30, "odd": 20, "descend": 7}
ARCS = [("main", "rare", 1), ("main", "often", 1), ("rare", "helper", 1), ("often", "helper", 3),
        ("main", "even", 1), ("rare", "odd", 3), ("even", "odd", 5), ("odd", "even", 5),
        ("odd", "helper", 4), ("main", "descend", 1), ("descend", "descend", 4_000_000_000)]
HEADER = b"gmon" + struct.pack("<I12x", 1)


def addresses(program):
    table = subprocess.run(["nm", "--defined-only", program], check=True, stdout=subprocess.PIPE,
                           text=True).stdout
    return {name: int(address, 16) for address, _, name in map(str.split, table.splitlines())}


def records(at, bias=0, rate=100, bin_offset=2):
    low, count = at["__executable_start"], (at["etext"] - at["__executable_start"] + 3) // 4
    bins = [0] * count
    for name, ticks in TICKS.items():
        bins[(at[name] - low) // 4 + bin_offset] = ticks
    histogram = struct.pack(f"<BQQII15sc{count}H", 0, low + bias, low + bias + 4 * count, count,
                            rate, b"seconds", b"s", *bins)
    return histogram + b"".join(struct.pack("<BQQI", 1, at[caller] + bias, at[callee] + bias, calls)
                                for caller, callee, calls in ARCS)


def main(program):
    at = addresses(program)
    blocks = struct.pack("<BI4Q", 2, 2, at["helper"], 5, at["helper"] + 1, 6)
    files = {"made.out": HEADER + records(at),
             "blocks.out": HEADER + records(at, rate=1000) + blocks,
             "loaded.out": HEADER + records(at, bias=0x5555_5555_4000),
             "edges.out": HEADER + records(at, bin_offset=0),
             "no-rate.bad": HEADER + records(at, rate=0),
             "tag.bad": HEADER + b"\7",
             "version.bad": b"gmon" + struct.pack("<I12x", 2)}
    for name, content in files.items():
        Path(name).write_bytes(content)


if __name__ == "__main__":
    main(*sys.argv[1:])
