"""Writes small perf.data files, of kinds that this machine's perf cannot, into the current folder.

All the files named story-* tell of one run. Its costs, by object and in cycles:u:

    app 1000, liba.so 30, libb.so 200, tool 5000, the kernel 7; and 4 page faults in libb.so
"""
import struct
from dataclasses import dataclass
from pathlib import Path

(MMAP, LOST, COMM, EXIT, THROTTLE, FORK, SAMPLE, MMAP2, SWITCH, DEFERRED_CHAIN) = (
    1, 2, 3, 4, 5, 7, 9, 10, 14, 22)
ATTRIBUTE, TRACING_DATA, ROUND, AUXTRACE, FEATURE, COMPRESSED, COMPRESSED2 = (
    64, 66, 68, 71, 80, 81, 83)
IP, TID, TIME, ADDR, READ, CALLCHAIN, ID, CPU, PERIOD, STREAM_ID, RAW, BRANCHES, REGS, STACK = (
    1 << bit for bit in range(14))
WEIGHT, IDENTIFIER = 1 << 14, 1 << 16
KERNEL, USER, GUEST_KERNEL, EXEC, OUT, PREEMPTED = 1, 2, 4, 1 << 13, 1 << 13, 1 << 14
IN_KERNEL, IN_USER, IN_GUEST_KERNEL, USER_DEFERRED = (2**64 - n for n in (128, 512, 2176, 640))
INHERIT, EXCLUDE_KERNEL, EXCLUDE_HV, SAMPLE_ID_ALL = 1, 5, 6, 18
APP, LIBRARY, OTHER, KERNEL_TEXT = 0x1000, 0x8000, 0xa000, 0xc1000000
USUAL = IP | TID | TIME | ID | PERIOD | CALLCHAIN


@dataclass
class Event:
    type: int
    config: int
    name: str
    flags: tuple = ()


EVENTS = [Event(0, 0, "cycles:u", (EXCLUDE_KERNEL, EXCLUDE_HV)),
          Event(1, 2, "page-faults", (20,)), Event(1, 9, "dummy:HG")]


def text(string):
    return string.encode() + bytes(8 - len(string) % 8)


@dataclass
class Writer:
    """The event at index N has the id N + 1."""
    order: str = "<"
    fields: int = USUAL
    attribute_size: int = 128
    read_format: int = 0
    branch_options: int = 0
    long_size: int = 8

    def pack(self, layout, *values):
        return struct.pack(self.order + layout, *values)

    def words(self, *values):
        return self.pack(f"{len(values)}Q", *values)

    def record(self, kind, body=b"", misc=USER):
        return self.pack("IHH", kind, misc, 8 + len(body)) + body

    def present(self, *parts):
        return b"".join(part for field, part in parts if self.fields & field)

    def note(self, kind, body, time, task=(10, 10), misc=USER):
        trailer = self.present((TID, self.pack("II", *task)), (TIME, self.words(time)),
                               *((f, self.words(1)) for f in (ID, STREAM_ID, CPU, IDENTIFIER)))
        return self.record(kind, body + trailer, misc)

    def sample(self, time, period, chain, task=(10, 10), event=1, misc=USER, counters=(),
               calls=(), stack=bytes(16)):
        address = next(entry for entry in chain if entry < IN_GUEST_KERNEL)
        branches = [word for call in calls for word in (call, 0, 0)]
        registers = self.words(2, 0x7000, address) if stack[-1] else self.words(0)
        return self.record(SAMPLE, self.present(
            (IDENTIFIER, self.words(event)), (IP, self.words(address)),
            (TID, self.pack("II", *task)), (TIME, self.words(time)), (ADDR, self.words(99)),
            (ID, self.words(event)), (STREAM_ID, self.words(98)), (CPU, self.words(0)),
            (PERIOD, self.words(period)), (READ, self.words(*counters)),
            (CALLCHAIN, self.words(len(chain), *chain)), (RAW, self.pack("I", 4) + b"raw."),
            (BRANCHES, self.words(len(calls), *branches)), (REGS, registers),
            (STACK, self.words(len(stack)) + stack + self.words(len(stack))),
            (WEIGHT, self.words(97))), misc)

    def mapping(self, time, start, path, process=10):
        place = self.pack("IIQQQ", process, process, start, 0x1000, 0)
        if self.attribute_size < 96:
            return self.note(MMAP, place + text(path), time)
        return self.note(MMAP2, place + bytes(24) + self.pack("II", 5, 2) + text(path), time)

    def name(self, time, task, name, misc=0):
        return self.note(COMM, self.pack("II", *task) + text(name), time, task, misc)

    def task(self, kind, time, task):
        return self.note(kind, self.pack("IIIIQ", task[0], 10, task[1], 10, time), time, task, 0)

    def start(self):
        kernel = self.pack("iIQQQ", -1, 0, KERNEL_TEXT, 0x1000, KERNEL_TEXT)
        return [self.note(MMAP, kernel + text("[kernel.kallsyms]_text"), 0, misc=KERNEL),
                self.name(100, (10, 10), "app", EXEC), self.mapping(101, APP, "/nowhere/app"),
                self.mapping(102, LIBRARY, "/nowhere/liba.so")]

    def story(self):
        """libb.so replaces liba.so before the sample at 140, but is told of a round later."""
        child, worker = (11, 11), (10, 12)
        in_library = [IN_USER, LIBRARY + 8, APP + 16]
        return self.start() + [
            self.sample(120, 1000, [IN_USER, APP + 8]), self.sample(125, 30, in_library),
            self.sample(140, 200, in_library), self.sample(141, 9, in_library, event=3),
            self.record(ROUND), self.mapping(130, LIBRARY, "/nowhere/libb.so"),
            self.task(FORK, 150, child), self.sample(160, 4, in_library, child, event=2),
            self.record(ROUND), self.name(170, child, "tool", EXEC),
            self.mapping(171, APP, "/nowhere/tool", 11),
            self.sample(175, 5000, [IN_USER, APP + 8], child), self.task(EXIT, 180, child),
            self.task(FORK, 185, worker), self.name(186, worker, "worker"),
            self.sample(190, 7, [IN_KERNEL, KERNEL_TEXT + 8, IN_USER, APP + 8], worker,
                        misc=KERNEL),
            self.task(EXIT, 195, worker), self.note(LOST, self.words(1, 5), 196),
            self.note(THROTTLE, self.words(197, 1, 1), 197),
            self.note(SWITCH, b"", 200, misc=OUT), self.note(SWITCH, b"", 300, misc=0),
            self.note(SWITCH, b"", 350, misc=OUT | PREEMPTED), self.note(SWITCH, b"", 360, misc=0),
            self.task(EXIT, 400, (10, 10))]

    def attribute(self, event):
        flags = bytearray(8)
        for bit in (*event.flags, SAMPLE_ID_ALL):
            flags[bit // 8] |= 1 << bit % 8 if self.order == "<" else 0x80 >> bit % 8
        start = self.pack("IIQQQQ", event.type, self.attribute_size, event.config, 1, self.fields,
                          self.read_format)
        rest = bytes(24) + self.words(self.branch_options, 0x180)  # The registers are SP and IP.
        return (start + flags + rest + bytes(self.attribute_size))[:self.attribute_size]

    def string(self, string):
        return self.pack("I", len(text(string))) + text(string)

    def features(self):
        build_id = self.record(0, self.pack("i", -1) + bytes(range(24)) + text("/nowhere/app"))
        events = b"".join(self.attribute(event) + self.pack("I", 1) + self.string(event.name)
                          + self.words(index + 1) for index, event in enumerate(EVENTS))
        arguments = ["perf", "record", "-g", "./app", "--quickly"]
        return {2: build_id, 3: self.string("elsewhere"), 4: self.string("0.1"),
                6: self.string("x86_64"),
                11: self.pack("I", len(arguments)) + b"".join(map(self.string, arguments)),
                12: self.pack("II", len(EVENTS), self.attribute_size) + events}

    def magic(self):
        return self.words(int.from_bytes(b"PERFILE2", "little"))

    def file(self, records, features=None, is_finished=True):
        features = self.features() if features is None else features
        data, header_size = b"".join(records), 104
        ids = self.words(*range(1, len(EVENTS) + 1))
        attributes = b"".join(self.attribute(event) + self.words(header_size + 8 * index, 8)
                              for index, event in enumerate(EVENTS))
        data_at = header_size + len(ids) + len(attributes)
        bits = sum(1 << feature for feature in features)
        header = self.magic() + self.words(
            header_size, self.attribute_size + 16, header_size + len(ids), len(attributes), data_at,
            len(data) if is_finished else 0, 0, 0)
        header += self.pack("Q24x" if self.long_size == 8 else "I28x", bits)
        table, at = b"", data_at + len(data) + 16 * len(features)
        for content in features.values():
            table += self.words(at, len(content))
            at += len(content)
        ending = table + b"".join(features.values()) if is_finished else b""
        return header + ids + attributes + data + ending

    def pipe(self, records):
        start = [self.record(ATTRIBUTE, self.attribute(event) + self.words(index + 1))
                 for index, event in enumerate(EVENTS)]
        start += [self.record(FEATURE, self.words(feature) + content)
                  for feature, content in self.features().items()]
        start += [self.record(TRACING_DATA, self.pack("II", 16, 0)) + bytes([0xff] * 16)]
        return self.magic() + self.words(16) + b"".join(start + records)

    def compressed(self, kind, records):
        """An unending zstd frame of stored blocks, cut up without regard for what they hold."""
        data, packed = b"".join(records), []
        for at in range(0, len(data), 150):
            block = data[at:at + 150]
            part = b"" if at else bytes.fromhex("28b52ffd0000")
            part += (len(block) << 3).to_bytes(3, "little") + block
            if kind == COMPRESSED2:
                part = self.words(len(part)) + part + bytes(-len(part) % 8)
            packed.append(self.record(kind, part))
        return packed


def stories():
    usual = Writer()
    story = usual.story()
    trace = usual.record(AUXTRACE, usual.words(24, 0, 0, 0, 0)) + bytes([0xff] * 24)
    yield "pipe", usual.pipe(story)
    yield "compressed", usual.file(usual.compressed(COMPRESSED, story))
    yield "compressed2", usual.pipe(usual.compressed(COMPRESSED2, story))
    yield "hardware-trace", usual.file([trace] + story)
    yield "killed", usual.file(story, is_finished=False)
    every_field = USUAL | IDENTIFIER | ADDR | STREAM_ID | CPU | RAW | BRANCHES | REGS | STACK | WEIGHT
    for name, writer in {"plain": usual, "big-endian": Writer(">"),
                         "big-endian-32": Writer(">", long_size=4),
                         "every-field": Writer(fields=every_field),
                         "future": Writer(attribute_size=200)}.items():
        yield name, writer.file(writer.story())
    for name, writer in {"old": Writer(attribute_size=64),
                         "old-big-endian": Writer(">", attribute_size=80)}.items():
        yield name, writer.file(writer.story(), features={})


def others():
    usual = Writer()
    group = Writer(fields=USUAL | READ, read_format=0b1111)

    def reading(time, address, cycles, faults):
        return group.sample(time, 1, [IN_USER, address], counters=(2, 8, 8, cycles, 1, faults, 2))
    yield "group", group.file(group.start() + [
        reading(110, APP, 100, 3), reading(120, LIBRARY, 130, 3), reading(130, APP, 180, 4)])

    calls = Writer(fields=USUAL | BRANCHES, branch_options=1 << 11)
    yield "recorded-calls", calls.file(calls.start() + [
        calls.mapping(103, OTHER, "/nowhere/libb.so"),
        calls.sample(110, 6, [IN_USER, OTHER, 0xbad], calls=(LIBRARY, APP))])

    def in_kernel(time, period, cookie):
        return usual.sample(time, period, [IN_KERNEL, KERNEL_TEXT, USER_DEFERRED, cookie],
                            misc=KERNEL)
    yield "deferred", usual.file(usual.start() + [
        in_kernel(110, 1, 76), in_kernel(120, 20, 77), in_kernel(130, 300, 77),
        usual.note(DEFERRED_CHAIN, usual.words(77, 2, LIBRARY, APP + 8), 140),
        in_kernel(150, 4000, 78)])

    yield "strangers", usual.file(usual.start() + [
        usual.sample(110, 2, [IN_GUEST_KERNEL, KERNEL_TEXT, KERNEL_TEXT], misc=GUEST_KERNEL),
        usual.sample(120, 30, [IN_USER, 0xbad0000]), usual.sample(130, 400, [APP], event=9)])

    copies = Writer(fields=USUAL | REGS | STACK)
    yield "stack-copy", copies.file(copies.start() + [
        copies.sample(110, 1, [APP], stack=bytes(range(1, 65)))])


if __name__ == "__main__":
    for title, content in [*((f"story-{name}", data) for name, data in stories()), *others()]:
        Path(f"{title}.data").write_bytes(content)
