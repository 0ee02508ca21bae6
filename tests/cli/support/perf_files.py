"""Writes small perf.data files, of kinds that few machines can record, into the current folder.

All the files named story-* tell of one run. Its self costs, by object and in cycles:u:

    app 1000, liba.so 30, libb.so 200, tool 5000, the kernel 7; and 4 page faults in libb.so
"""
from pathlib import Path

import perf_writer as perf
from perf_writer import IN_KERNEL, IN_USER, KERNEL, USUAL, Event, Writer, text

APP, LIBRARY, OTHER = 0x1000, 0x8000, 0xa000
KERNEL_TEXT, MODULE, FILTER = 0xc1000000, 0xc2000000, 0xc3000000


def start(out):
    return [out.kernel_mapping(KERNEL_TEXT, "[kernel.kallsyms]_text", KERNEL_TEXT),
            out.name(100, (10, 10), "app", perf.EXEC), out.mapping(101, APP, "/nowhere/app"),
            out.mapping(102, LIBRARY, "/nowhere/liba.so")]


def story(out):
    """libb.so replaces liba.so before the sample at 140, but is told of a round later."""
    child, worker = (11, 11), (10, 12)
    in_library = [IN_USER, LIBRARY + 8, APP + 16]
    switches = {200: perf.OUT, 300: 0, 350: perf.OUT | perf.PREEMPTED, 360: 0}
    return start(out) + [
        out.sample(120, 1000, [IN_USER, APP + 8]), out.sample(125, 30, in_library),
        out.sample(140, 200, in_library), out.sample(141, 9, in_library, event=3),
        out.record(perf.ROUND), out.mapping(130, LIBRARY, "/nowhere/libb.so"),
        out.task(perf.FORK, 150, child), out.sample(160, 4, in_library, child, event=2),
        out.record(perf.ROUND), out.name(170, child, "tool", perf.EXEC),
        out.mapping(171, APP, "/nowhere/tool", 11),
        out.sample(175, 5000, [IN_USER, APP + 8], child), out.task(perf.EXIT, 180, child),
        out.task(perf.FORK, 185, worker), out.name(186, worker, "worker"),
        out.sample(190, 7, [IN_KERNEL, KERNEL_TEXT + 8, IN_USER, APP + 8], worker, misc=KERNEL),
        out.task(perf.EXIT, 195, worker), out.note(perf.LOST, out.words(1, 5), 196),
        out.note(perf.THROTTLE, out.words(197, 1, 1), 197),
        *(out.note(perf.SWITCH, b"", time, misc=misc) for time, misc in switches.items()),
        out.task(perf.EXIT, 400, (10, 10))]


def stories():
    out = Writer()
    records = story(out)
    trace = out.record(perf.AUXTRACE, out.words(24, 0, 0, 0, 0)) + b"\xff" * 24
    tracepoints = out.record(perf.TRACING_DATA, out.pack("II", 16, 0)) + b"\xff" * 16
    yield "pipe", out.pipe([tracepoints] + records)
    yield "compressed", out.file(out.compressed(perf.COMPRESSED, records))
    yield "compressed2", out.pipe(out.compressed(perf.COMPRESSED2, records))
    yield "hardware-trace", out.file([trace] + records)
    yield "killed", out.file(records, is_finished=False)
    every_field = (perf.WEIGHT * 2 - 1) & ~perf.READ | perf.IDENTIFIER
    for name, out in {"plain": out, "big-endian": Writer(">"),
                      "big-endian-32": Writer(">", long_size=4),
                      "every-field": Writer(fields=every_field),
                      "future": Writer(attribute_size=200)}.items():
        yield name, out.file(story(out))
    for name, out in {"old": Writer(attribute_size=64),
                      "old-big-endian": Writer(">", attribute_size=80)}.items():
        yield name, out.file(story(out), features={})


def events():
    out = Writer(fields=USUAL | perf.READ, read_format=0b1111)
    readings = [(APP, 100, 3), (LIBRARY, 130, 3), (APP, 180, 4)]
    yield "group", out.file(start(out) + [
        out.sample(110 + i, 1, [IN_USER, address], counters=(2, 8, 8, cycles, 1, faults, 2))
        for i, (address, cycles, faults) in enumerate(readings)])

    out = Writer(fields=perf.IP | perf.TID | perf.ID)
    yield "fixed-period", out.file(start(out) + [
        out.sample(0, 0, [APP], event=event) for event in (2, 1, 1)])

    out = Writer(events=(Event(0, 4, "branch-instructions:HG"), Event(2, 300, "sched:wakeup")))
    yield "names-first", out.pipe(start(out) + [
        out.sample(110, 1, [APP]), out.sample(120, 20, [APP], event=2)], has_features_first=True)

    out = Writer(fields=USUAL | perf.RAW, events=(Event(1, 10, "offcpu-time"),))
    sleeper = out.pack("II", 10, 10) + out.words(9000, 3, IN_USER, LIBRARY, APP + 8, 0) + bytes(4)
    yield "off-cpu", out.file(start(out) + [
        out.sample(110, 1, [KERNEL_TEXT], task=(0, 0), misc=KERNEL, raw=sleeper)])

    out = Writer(events=(Event(0, 0, "cycles:u", ()),))
    yield "untimed-mappings", out.file(start(out) + [
        out.sample(110, 1, [LIBRARY]), out.mapping(0, LIBRARY, "/nowhere/libb.so"),
        out.sample(120, 20, [LIBRARY])])


def chains():
    out = Writer(fields=USUAL | perf.BRANCHES, branch_options=1 << 11)
    yield "recorded-calls", out.file(start(out) + [
        out.mapping(103, OTHER, "/nowhere/libb.so"),
        out.sample(110, 6, [IN_USER, OTHER, 0xbad], calls=(LIBRARY, APP))])

    out = Writer()

    def in_kernel(time, period, *chain):
        return out.sample(time, period, [IN_KERNEL, *chain], misc=KERNEL)
    deferred = (KERNEL_TEXT, perf.USER_DEFERRED)
    yield "deferred", out.file(start(out) + [
        in_kernel(110, 1, *deferred, 76), in_kernel(120, 20, *deferred, 77),
        in_kernel(130, 300, *deferred, 77),
        out.note(perf.DEFERRED_CHAIN, out.words(77, 2, LIBRARY, APP + 8), 140),
        in_kernel(150, 4000, *deferred, 78)])

    yield "precise", out.file(start(out) + [
        out.sample(110, 5, [IN_KERNEL, KERNEL_TEXT, IN_USER, LIBRARY + 4, APP + 8],
                   address=LIBRARY)])

    yield "modules", out.file(start(out) + [
        out.kernel_mapping(MODULE, "/nowhere/disk.ko"),
        out.note(perf.KERNEL_SYMBOL, out.pack("QIHH", FILTER, 64, 1, 0) + text("bpf_prog_1"), 105),
        in_kernel(110, 1, MODULE + 8, KERNEL_TEXT), in_kernel(120, 20, FILTER + 8, KERNEL_TEXT)])

    yield "strangers", out.file(start(out) + [
        out.sample(110, 2, [perf.IN_GUEST_KERNEL, KERNEL_TEXT, KERNEL_TEXT],
                   misc=perf.GUEST_KERNEL),
        out.sample(120, 30, [IN_USER, 0xbad0000]), out.sample(130, 400, [APP], event=9)])

    for architecture in ("x86_64", "s390x"):
        out = Writer(fields=USUAL | perf.REGS | perf.STACK, architecture=architecture)
        yield f"stack-copy-{architecture}", out.file(start(out) + [
            out.sample(110, 1, [APP], stack=bytes(range(1, 65)))])


def damaged():
    out = Writer()
    for name, record in {"small-record": out.pack("IHH", perf.SAMPLE, 0, 4) + bytes(8),
                         "short-sample": out.record(perf.SAMPLE, out.words(APP, 0, 110, 1, 1, 9)),
                         "huge-period": out.sample(110, 2**63, [APP]),
                         "bad-packing": out.record(perf.COMPRESSED, b"not zstd")}.items():
        yield name, out.file([record])
    yield "totals", out.file(start(out), features={19: b""})


if __name__ == "__main__":
    for title, content in [*((f"story-{name}", data) for name, data in stories()), *events(),
                           *chains(), *damaged()]:
        Path(f"{title}.data").write_bytes(content)
