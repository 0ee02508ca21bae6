"""A jitdump with lines, two loads and a move, once plainly and once as V8 writes it."""
from struct import pack

LOAD, MOVE, LINES = 0, 1, 2


def record(kind, time, body):
    return pack("<IIQ", kind, 16 + len(body), time) + body


def load(time, address, index, name):
    fields = pack("<IIQQQQ", 1, 1, address, address, 64, index)
    return record(LOAD, time, fields + name + b"\0" + b"\x90" * 64)


for name, padding, flags in ("plain", 0, 0), ("v8", 0xDEADBEEF, 1):
    lines = pack("<QQ", 0x1000, 2)
    lines += pack("<Qii", 0x1000, 3, 0) + b"a.js\0" + pack("<Qii", 0x1048, 4, 0) + b"\xff\0"
    with open(name + ".dump", "wb") as file:
        file.write(pack("<6IQQ", 0x4A695444, 1, 40, 62, padding, 1, 0, flags))
        file.write(record(LINES, 1, lines) + load(1, 0x1000, 1, b"f") + load(4, 0x1060, 2, b"g"))
        file.write(record(MOVE, 9, pack("<II5Q", 1, 1, 0x1100, 0x1000, 0x1100, 64, 1)))
