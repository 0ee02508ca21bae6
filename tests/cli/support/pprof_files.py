"""Writes small pprof files into the working folder, field by field as profile.proto has them."""
import gzip
from pathlib import Path


def varint(value):
    value &= 2**64 - 1
    digits = bytearray()
    while value > 127:
        digits.append(value & 127 | 128)
        value >>= 7
    return bytes(digits + bytes([value]))


def field(number, value):
    if isinstance(value, int):
        return varint(number << 3) + varint(value)
    return varint(number << 3 | 2) + varint(len(value)) + value


class File:
    def __init__(self, *types, packed=True):
        self.fields, self.strings, self.packed = [], [""], packed
        self.functions, self.location_count = {}, 0
        self.fields.append(b"".join(field(1, self.message(*pair)) for pair in types))

    def encode(self, number, value):
        if isinstance(value, str):
            if value not in self.strings:
                self.strings.append(value)
            value = self.strings.index(value)
        if not isinstance(value, list):
            return field(number, value)
        if self.packed and all(isinstance(item, int) for item in value):
            return field(number, b"".join(map(varint, value)))
        return b"".join(field(number, item) for item in value)

    def message(self, *values):
        return b"".join(self.encode(number, value) for number, value in enumerate(values, 1))

    def add(self, number, value):
        self.fields.append(self.encode(number, value))

    def function(self, name):
        if name not in self.functions:
            self.functions[name] = len(self.functions) + 1
            self.add(5, self.message(self.functions[name], name, "", "shop.c", 0))
        return self.functions[name]

    def location(self, frame, mapping=0):
        """A frame is an address, or "outer:3>inlined:7"."""
        self.location_count += 1
        is_address = isinstance(frame, int)
        places = [] if is_address else [part.rsplit(":", 1) for part in frame.split(">")]
        lines = [self.message(self.function(name), int(line)) for name, line in reversed(places)]
        location_id = self.location_count << 33
        self.add(4, self.message(location_id, mapping, frame if is_address else 0)
                 + b"".join(field(4, line) for line in lines))
        return location_id

    def sample(self, frames, values, mapping=0, **labels):
        ids = [self.location(frame, mapping) for frame in reversed(frames)]
        encoded = [self.message(key, value) if isinstance(value, str)
                   else self.message(key, "", *value) for key, value in labels.items()]
        self.add(2, self.message(ids, values) + b"".join(field(3, label) for label in encoded))

    def write(self, name, backwards=False):
        strings = [field(6, text.encode()) for text in self.strings]
        data = b"".join(strings + self.fields[::-1] if backwards else self.fields + strings)
        Path(name).write_bytes(gzip.compress(data) if name.endswith(".gz") else data)


def shop(packed=True):
    file = File(("samples", "count"), ("cpu", "nanoseconds"), packed=packed)
    file.add(3, file.message(1, 0x400000, 0x500000, 0, "/nowhere/shop", "abcd"))
    file.sample(["main:3", "pay:10>add:20>round:30"], [5, 500], 1, user="ann", page="/pay")
    file.sample(["main:3", "pay:11", "pay:12"], [3, 300], 1, page="/pay", user="ann")
    file.sample(["main:4"], [2, 200], 1, size=(208, "bytes"))
    file.sample([], [1, 100])
    file.add(13, "a comment")
    file.add(99, b"a later field")
    return file


def dropping():
    file = File(("space", "bytes"))
    file.sample(["main:1", "make:2", "malloc(unsigned long):3", "mmap:4"], [1])
    file.sample(["main:1", "grow:2>tc_new:3>inner:4", "mmap:4"], [10])
    file.sample(["main:1", "tc_kept:2"], [100])
    file.sample(["tc_start:1", "work:2"], [1000])
    file.add(7, "malloc|tc_.*")
    file.add(8, "tc_kept")
    return file


def odd():
    file = File(("cpu time", "ms"), ("cpu time", "count"), ("a:b/c=d", ""), ("", ""))
    file.sample(["main:1", "=SUM(A1):2"], [7, 1, 1, 1])
    file.sample(["main:1", '<b & "c"\\n:2', "(1) x;y\n\x1b[0m:-1"], [-2, 1, 1, 1])
    file.sample(["main:1", 0x1234], [4, 1, 1, 1])
    return file


def write_all():
    shop().write("shop.pb")
    shop().write("shop.pb.gz")
    shop(packed=False).write("backwards.pb", backwards=True)
    dropping().write("dropping.pb")
    odd().write("odd.pb")


if __name__ == "__main__":
    write_all()
