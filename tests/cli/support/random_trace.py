"""Writes a random program, or the events that a plain simulator finds in a run of it.

Usage: random_trace.py SEED                          prints the assembly
       random_trace.py SEED PROGRAM I1 D1 LL         prints each event's total, as JSON

The program is a loop of steps, each of which has one instruction and a model of it.
"""
import json
import random
import subprocess
import sys
from collections import Counter, defaultdict

ROUNDS, STEPS = 60, 250
MEMORY = 0x10000000  # Mapped by the linker.
# Lines this far apart compete for a place in the translator's table as well as for a set.
FAR = 1 << 20
POINTERS = ["rax", "rcx", "rdx", "rsi", "rdi", "r11", "r12"]


class Cache:
    def __init__(self, text):
        size, self.ways, self.line = map(int, text.split(","))
        self.set_count = size // self.ways // self.line
        self.sets = defaultdict(list)

    def misses(self, address, size):
        missed = False
        for line in range(address // self.line, (address + size - 1) // self.line + 1):
            ways = self.sets[line % self.set_count]
            missed |= line not in ways
            ways[:] = ([line] + [other for other in ways if other != line])[:self.ways]
        return missed


class Machine:
    def __init__(self, i1, d1, ll):
        self.i1, self.d1, self.ll = Cache(i1), Cache(d1), Cache(ll)
        self.events, self.registers = Counter(), Counter()
        self.counters, self.history = Counter(), 0

    def access(self, cache, address, size, events):
        self.events[events[0]] += 1
        if cache.misses(address, size):
            self.events[events[1]] += 1
            self.events[events[2]] += self.ll.misses(address, size)

    def read(self, address, size):
        self.access(self.d1, address, size, ("Dr", "D1mr", "DLmr"))

    def write(self, address, size):
        self.access(self.d1, address, size, ("Dw", "D1mw", "DLmw"))

    def branch(self, address, taken):
        key = (address % 128, self.history)
        self.events["Bc"] += 1
        self.events["Bcm"] += (self.counters[key] >= 2) != taken
        self.counters[key] = max(0, min(3, self.counters[key] + (1 if taken else -1)))
        self.history = (self.history * 2 + taken) % 128
        return taken


def assign(name, value, text=None):
    def model(machine, _):
        machine.registers[name] = value(machine.registers) if text else value
    return text or f"mov ${value}, %{name}", model


def move_pointer(rng, name):
    offset = MEMORY + FAR * rng.randrange(1, 4) + rng.randrange(3000)
    return assign(name, lambda registers: offset + registers["rbx"] * 8,
                  f"lea {offset}(,%rbx,8), %{name}")


def access(rng):
    base, offset = rng.choice(POINTERS + ["rsp", None]), rng.randrange(-70, 70)
    scale = rng.choice([0, 0, 1, 4]) if base else 0
    offset += 0 if base else MEMORY + FAR
    operand = f"{offset}(%{base}{f',%rbx,{scale}' if scale else ''})" if base else f"{offset}"
    text, size, kind = rng.choice([
        ("movzbl {}, %r8d", 1, "read"), ("mov {}, %r8", 8, "read"), ("incl {}", 4, "read"),
        ("movups {}, %xmm0", 16, "read"), ("movw %r8w, {}", 2, "write"),
        ("movups %xmm0, {}", 16, "write"), ("mov %r8, {}", 8, "write")])

    def model(machine, _):
        registers = machine.registers
        getattr(machine, kind)(registers[base] + registers["rbx"] * scale + offset, size)
    return [(text.format(operand), model)]


def pushes_and_pops(rng):
    def push(machine, _):
        machine.registers["rsp"] -= 8
        machine.write(machine.registers["rsp"], 8)

    def pop(machine, _):
        machine.read(machine.registers["rsp"], 8)
        machine.registers["rsp"] += 8
    count = rng.randrange(1, 11)
    return [("push %r8", push)] * count + access(rng) + [("pop %r8", pop)] * count


def copy(rng):
    suffix, size = rng.choice([("b", 1), ("l", 4), ("q", 8)])
    count, step = rng.randrange(40), rng.choice([size, -size])

    def model(machine, _):
        for _ in range(count):
            machine.read(machine.registers["rsi"], size)
            machine.write(machine.registers["rdi"], size)
            machine.registers.update(rsi=step, rdi=step)
    return [assign("rcx", count), ("std" if step < 0 else "cld", None),
            (f"rep movs{suffix}", model), ("cld", None), move_pointer(rng, "rcx")]


def skip(rng):
    bit = 1 << rng.randrange(10)
    return [(f"test ${bit}, %ebx", None),
            ("jz .Lskip",
             lambda machine, at: machine.branch(at, not machine.registers["rbx"] & bit)),
            *access(rng)]


def make_steps(rng):
    kinds = [access] * 10 + [skip] * 3 + [pushes_and_pops, copy] + [
        lambda rng: [move_pointer(rng, rng.choice(POINTERS))]] * 3
    body = [step for _ in range(STEPS) for step in rng.choice(kinds)(rng)]
    start = [assign("rsp", MEMORY + FAR // 2), assign("rbp", ROUNDS), assign("rbx", 1)]
    head = [move_pointer(rng, name) for name in POINTERS]
    tail = [assign("rbx", lambda registers: registers["rbx"] * 5 + 3, "lea 3(%rbx,%rbx,4), %rbx"),
            assign("rbx", lambda registers: registers["rbx"] % 256, "and $255, %ebx"),
            assign("rbp", lambda registers: registers["rbp"] - 1, "dec %ebp"),
            (f"jnz step{len(start)}",
             lambda machine, at: machine.branch(at, machine.registers["rbp"] > 0))]
    end = [("mov $231, %eax", None), ("xor %edi, %edi", None), ("syscall", None)]
    return start + head + body + tail + end, len(start)


def simulate(steps, loop, program, machine):
    symbols = subprocess.check_output(["nm", program], text=True).splitlines()
    addresses = {name: int(address, 16) for address, _, name in map(str.split, symbols)}
    at = 0
    while at < len(steps):
        text, model = steps[at]
        start, end = addresses[f".step{at}"], addresses[f".step{at + 1}"]
        machine.access(machine.i1, start, end - start, ("Ir", "I1mr", "ILmr"))
        is_taken = model and model(machine, start)
        at = at + 1 if not is_taken else at + 2 if text.startswith("jz") else loop
    return machine.events


def main(seed, program=None, *caches):
    steps, loop = make_steps(random.Random(int(seed)))
    if program:
        print(json.dumps({"Bi": 0, "Bim": 0, **simulate(steps, loop, program, Machine(*caches))}))
        return
    print(f'.section .memory, "aw", @nobits\n.skip {5 * FAR}\nfunction _start')
    for at, (text, _) in enumerate(steps + [("", None)]):
        print(f".step{at}:", text.replace(".Lskip", f".step{at + 2}").replace(" step", " .step"))


main(*sys.argv[1:])
