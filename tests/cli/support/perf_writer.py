"""Lays out perf.data files and the records in them, in any byte order and with any fields."""
import struct
from dataclasses import dataclass

(MMAP, LOST, COMM, EXIT, THROTTLE, FORK, SAMPLE, MMAP2, SWITCH, KERNEL_SYMBOL, DEFERRED_CHAIN) = (
    1, 2, 3, 4, 5, 7, 9, 10, 14, 17, 22)
ATTRIBUTE, TRACING_DATA, ROUND, AUXTRACE, FEATURE, COMPRESSED, COMPRESSED2 = (
    64, 66, 68, 71, 80, 81, 83)
IP, TID, TIME, ADDR, READ, CALLCHAIN, ID, CPU, PERIOD, STREAM_ID, RAW, BRANCHES, REGS, STACK = (
    1 << bit for bit in range(14))
WEIGHT, IDENTIFIER = 1 << 14, 1 << 16
USUAL = IP | TID | TIME | ID | PERIOD | CALLCHAIN
KERNEL, USER, GUEST_KERNEL, EXEC, OUT, PREEMPTED = 1, 2, 4, 1 << 13, 1 << 13, 1 << 14
IN_KERNEL, IN_USER, IN_GUEST_KERNEL, USER_DEFERRED = (2**64 - n for n in (128, 512, 2176, 640))
INHERIT, EXCLUDE_KERNEL, EXCLUDE_HV, SAMPLE_ID_ALL, EXCLUDE_GUEST = 1, 5, 6, 18, 20
FIXED_PERIOD = 11


@dataclass
class Event:
    type: int
    config: int
    name: str
    flags: tuple = (SAMPLE_ID_ALL,)


EVENTS = (Event(0, 0, "cycles:u", (SAMPLE_ID_ALL, EXCLUDE_KERNEL, EXCLUDE_HV)),
          Event(1, 2, "page-faults", (SAMPLE_ID_ALL, EXCLUDE_GUEST)), Event(1, 9, "dummy:HG"))


def text(string):
    return string.encode() + bytes(8 - len(string) % 8)


@dataclass
class Writer:
    """The event at index N has the id N + 1. A task is a process and a thread."""
    order: str = "<"
    fields: int = USUAL
    attribute_size: int = 128
    read_format: int = 0
    branch_options: int = 0
    long_size: int = 8
    events: tuple = EVENTS
    architecture: str = "x86_64"

    def pack(self, layout, *values):
        return struct.pack(self.order + layout, *values)

    def words(self, *values):
        return self.pack(f"{len(values)}Q", *values)

    def string(self, string):
        return self.pack("I", len(text(string))) + text(string)

    def record(self, kind, body=b"", misc=USER):
        return self.pack("IHH", kind, misc, 8 + len(body)) + body

    def present(self, *parts):
        return b"".join(part for field, part in parts if self.fields & field)

    def note(self, kind, body, time, task=(10, 10), misc=USER):
        """Any of the kernel's records but a sample."""
        trailer = self.present((TID, self.pack("II", *task)), (TIME, self.words(time)),
                               *((f, self.words(1)) for f in (ID, STREAM_ID, CPU, IDENTIFIER)))
        return self.record(kind, body + trailer * (SAMPLE_ID_ALL in self.events[0].flags), misc)

    def sample(self, time, period, chain, task=(10, 10), event=1, misc=USER, address=None,
               counters=(), calls=(), raw=b"raw.", stack=bytes(16)):
        address = address or next(entry for entry in chain if entry < IN_GUEST_KERNEL)
        branches = [word for call in calls for word in (call, 0, 0)]
        registers = self.words(2, 0x7000, address) if stack[-1] else self.words(0)
        return self.record(SAMPLE, self.present(
            (IDENTIFIER, self.words(event)), (IP, self.words(address)),
            (TID, self.pack("II", *task)), (TIME, self.words(time)), (ADDR, self.words(99)),
            (ID, self.words(event)), (STREAM_ID, self.words(98)), (CPU, self.words(0)),
            (PERIOD, self.words(period)), (READ, self.words(*counters)),
            (CALLCHAIN, self.words(len(chain), *chain)), (RAW, self.pack("I", len(raw)) + raw),
            (BRANCHES, self.words(len(calls), *branches)), (REGS, registers),
            (STACK, self.words(len(stack)) + stack + self.words(len(stack))),
            (WEIGHT, self.words(97))), misc)

    def mapping(self, time, start, path, process=10):
        place = self.pack("IIQQQ", process, process, start, 0x1000, 0)
        if self.attribute_size < 96:
            return self.note(MMAP, place + text(path), time)
        return self.note(MMAP2, place + bytes(24) + self.pack("II", 5, 2) + text(path), time)

    def kernel_mapping(self, start, path, offset=0):
        place = self.pack("iIQQQ", -1, 0, start, 0x1000, offset)
        return self.note(MMAP, place + text(path), 0, misc=KERNEL)

    def name(self, time, task, name, misc=0):
        return self.note(COMM, self.pack("II", *task) + text(name), time, task, misc)

    def task(self, kind, time, task):
        return self.note(kind, self.pack("IIIIQ", task[0], 10, task[1], 10, time), time, task, 0)

    def attribute(self, event):
        flags = bytearray(8)
        for bit in event.flags:
            flags[bit // 8] |= 1 << bit % 8 if self.order == "<" else 0x80 >> bit % 8
        start = self.pack("IIQQQQ", event.type, self.attribute_size, event.config, FIXED_PERIOD,
                          self.fields, self.read_format)
        rest = bytes(24) + self.words(self.branch_options, 0x180)  # The registers are SP and IP.
        return (start + flags + rest + bytes(self.attribute_size))[:self.attribute_size]

    def features(self):
        build_id = self.record(0, self.pack("i", -1) + bytes(range(24)) + text("/nowhere/app"))
        events = b"".join(self.attribute(event) + self.pack("I", 1) + self.string(event.name)
                          + self.words(index + 1) for index, event in enumerate(self.events))
        arguments = ["perf", "record", "-g", "./app", "--quickly"]
        return {2: build_id, 3: self.string("elsewhere"), 4: self.string("0.1"),
                6: self.string(self.architecture),
                11: self.pack("I", len(arguments)) + b"".join(map(self.string, arguments)),
                12: self.pack("II", len(self.events), self.attribute_size) + events}

    def magic(self):
        return self.words(int.from_bytes(b"PERFILE2", "little"))

    def file(self, records, features=None, is_finished=True):
        features = self.features() if features is None else features
        data, header_size = b"".join(records), 104
        ids = self.words(*range(1, len(self.events) + 1))
        attributes = b"".join(self.attribute(event) + self.words(header_size + 8 * index, 8)
                              for index, event in enumerate(self.events))
        data_at = header_size + len(ids) + len(attributes)
        header = self.magic() + self.words(
            header_size, self.attribute_size + 16, header_size + len(ids), len(attributes), data_at,
            len(data) if is_finished else 0, 0, 0)
        header += self.pack("Q24x" if self.long_size == 8 else "I28x",
                            sum(1 << feature for feature in features))
        table, at = b"", data_at + len(data) + 16 * len(features)
        for content in features.values():
            table += self.words(at, len(content))
            at += len(content)
        ending = table + b"".join(features.values()) if is_finished else b""
        return header + ids + attributes + data + ending

    def pipe(self, records, has_features_first=False):
        events = [self.record(ATTRIBUTE, self.attribute(event) + self.words(index + 1))
                  for index, event in enumerate(self.events)]
        features = [self.record(FEATURE, self.words(feature) + content)
                    for feature, content in self.features().items()]
        start = features + events if has_features_first else events + features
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
