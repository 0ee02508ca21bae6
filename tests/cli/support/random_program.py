"""random_program.py SEED [signals]: prints a random assembly program for random_runtime.s.

Functions f0, f1, ... hold random instructions, and jump to and call one another. Only a call or a
tail call reaches a function's first instruction. Each step that could repeat takes one unit of
fuel, so the program ends. With "signals", faults and signals come among the instructions.
"""
import random
import sys

REGISTERS = [("rax", "eax", "ax", "al"), ("rbx", "ebx", "bx", "bl"), ("rcx", "ecx", "cx", "cl"),
             ("rdx", "edx", "dx", "dl"), ("rsi", "esi", "si", "sil"), ("rdi", "edi", "di", "dil"),
             ("rbp", "ebp", "bp", "bpl")] + \
            [(f"r{n}", f"r{n}d", f"r{n}w", f"r{n}b") for n in range(8, 16)]
SUFFIXES = "qlwb"
CONDITIONS = "o no b ae e ne be a s ns p np l ge le g".split()
MEMORY_SIZE = 256
RED_ZONE = 128
ROUNDS = 12
FUEL = 40


class Program:
    def __init__(self, seed, with_signals):
        self.random = random.Random(seed)
        self.pick = self.random.choice
        self.lines = [f"WITH_SIGNALS = {with_signals:d}"]
        self.labels = 0
        self.functions = [f"f{n}" for n in range(self.random.randint(2, 10))]
        self.function, self.blocks, self.block = None, [], 0
        self.steps = [self.arithmetic] * 8 + [self.partial_flags] * 4 + [self.read_flags] * 4 + \
            [self.keep_flags] * 6 + [self.call] * 3 + \
            [self.undefined_flags, self.vector, self.string, self.system_call, self.short_loop,
             self.checkpoint, self.odd_transfer] + [self.fault] * 3 * with_signals
        self.endings = [self.branch] * 8 + [self.loop_back] * 3 + [self.tail_call] * 2 + \
            [self.jump_table, self.jump, self.early_return, self.detour, self.unwind]

    def emit(self, *lines):
        self.lines += lines

    # Operands

    def label(self):
        self.labels += 1
        return f".L{self.labels}"

    def register(self, size=0):
        return "%" + self.pick(REGISTERS)[size]

    def memory(self):
        if self.random.random() < 0.4:
            return f"{-self.random.randint(8, RED_ZONE)}(%rsp)"
        return f"memory+{self.random.randrange(MEMORY_SIZE - 16)}(%rip)"

    def place(self, size=0):
        return self.memory() if self.random.random() < 0.3 else self.register(size)

    def pair(self):
        """A size suffix, a source and a destination."""
        size = self.random.randrange(len(SUFFIXES))
        source, destination = self.pick([(self.register(size), self.place(size)),
                                         (self.place(size), self.register(size)),
                                         (f"${self.random.randint(-128, 127)}", self.place(size))])
        return f"{SUFFIXES[size]} {source}, {destination}"

    def later_block(self):
        return self.pick(self.blocks[self.block + 1:][:3])

    # Steps

    def arithmetic(self):
        self.emit(self.pick(["add", "add", "sub", "xor", "xor", "cmp", "test", "or"]) + self.pair())

    def partial_flags(self):
        shift = self.pick(["shl", "shr", "sar", "rol", "ror", "rcl", "rcr"])
        self.emit(self.pick([f"incq {self.place()}", f"decl {self.place(1)}", "stc", "clc", "cmc",
                             "sahf", f"{shift}q %cl, {self.place()}",
                             f"{shift}l ${self.pick([0, 1, 5, 32])}, {self.place(1)}"]))

    def read_flags(self):
        condition = self.pick(CONDITIONS)
        self.emit(self.pick([f"set{condition} {self.place(3)}", "lahf", "adc" + self.pair(),
                             f"cmov{condition} {self.place()}, {self.register()}",
                             "sbb" + self.pair()]))

    def keep_flags(self):
        self.emit(self.pick([
            "mov" + self.pair(), f"notq {self.place()}", f"bswap {self.register()}",
            f"movabs ${self.random.getrandbits(64)}, {self.register()}",
            f"xchg {self.register()}, {self.register()}", f"lea {self.memory()}, {self.register()}",
            f"lea 3({self.register()}, {self.register()}, 4), {self.register()}",
            f"movsbq {self.place(3)}, {self.register()}", f"mov {self.memory()}, %ah",
            f"pushq {self.place()}; popq {self.place()}"]))

    def undefined_flags(self):
        """What the processor leaves undefined may differ, so a comparison follows."""
        self.emit(self.pick([f"mulq {self.place()}", f"imul {self.place()}, {self.register()}",
                             f"btcq $9, {self.place()}", f"shld $7, {self.register()}, %rdx",
                             f"cmpxchg {self.register()}, {self.memory()}"]), "cmp" + self.pair())

    def vector(self):
        first, second = (f"%xmm{self.pick([0, 1, 2, 15])}" for _ in range(2))
        self.emit(self.pick([f"movups {self.memory()}, {first}", f"paddq {first}, {second}",
                             f"movups {first}, memory+{self.random.randrange(64)}(%rip)",
                             f"movq {first}, {self.register()}", f"ucomisd {first}, {second}",
                             f"pshufd $27, memory(%rip), {first}"]))

    def string(self):
        self.emit("lea memory+64(%rip), %rsi", "lea memory+160(%rip), %rdi",
                  f"mov ${self.pick([0, 1, 7])}, %ecx", self.pick(["cld", "std"]),
                  self.pick(["rep movsb", "rep stosq", "repe cmpsb", "repne scasb"]), "cld")

    def system_call(self):
        self.emit("mov $9999, %eax", "syscall", "mov $0, %r11d")

    def short_loop(self):
        again = self.label()
        self.emit(f"mov ${self.random.randint(1, 5)}, %ecx", f"{again}: adc %rcx, %rdx",
                  f"{self.pick(['loop', 'loope', 'loopne'])} {again}")

    def checkpoint(self):
        self.emit("call checkpoint")

    def odd_transfer(self):
        after, register = self.label(), self.register()
        self.emit(self.pick([f"call {after}; {after}: pop {register}",
                             f"lea {after}(%rip), {register}; push {register}; ret; {after}:"]))

    def call(self):
        skip = self.take_fuel()
        self.transfer("call", self.functions)
        self.emit(f"{skip}:")

    def fault(self):
        after, register = self.label(), self.register()
        self.emit(f"lea {after}(%rip), {register}", f"mov {register}, resume(%rip)")
        self.pick([self.arithmetic, self.keep_flags, self.partial_flags])()
        self.emit(self.pick([
            "ud2", "int3", "hlt", f"add 8, {register}", f"xor {register}, _start(%rip)", "call *16",
            "jmp *24", f"mov $32, {register}; jmp *{register}",
            f"mov $0, {register}; div {register}",
            "mov $62, %eax; mov process_id(%rip), %rdi; mov $SIGUSR1, %esi; syscall"]))
        self.arithmetic()  # Never runs.
        self.emit(f"{after}:")

    # Ends of blocks

    def take_fuel(self):
        """Returns the label that is jumped to when there is none."""
        empty = self.label()
        if self.random.random() < 0.5:
            self.emit("subq $1, fuel(%rip)", "adcq $0, fuel(%rip)", f"jz {empty}")
        else:  # This way keeps the flags.
            some, none = self.label(), self.label()
            self.emit("xchg fuel(%rip), %rcx", f"jrcxz {none}", "lea -1(%rcx), %rcx", f"jmp {some}",
                      f"{none}: xchg fuel(%rip), %rcx", f"jmp {empty}",
                      f"{some}: xchg fuel(%rip), %rcx")
        return empty

    def transfer(self, verb, targets):
        if self.random.random() < 0.5:
            self.emit(f"{verb} {self.pick(targets)}")
        else:
            self.through_table(verb, targets)

    def through_table(self, verb, targets):
        table = self.label()
        base, index = ("%" + names[0] for names in self.random.sample(REGISTERS, 2))
        self.emit(".data", f"{table}: .quad " + ", ".join(self.random.choices(targets, k=256)),
                  ".text", f"lea {table}(%rip), {base}", f"movzbq {self.place(3)}, {index}",
                  self.pick([f"{verb} *({base}, {index}, 8)", f"{verb} *{table}(%rip)",
                             f"mov ({base}, {index}, 8), {base}; {verb} *{base}"]))

    def branch(self):
        self.emit(f"j{self.pick(CONDITIONS)} {self.later_block()}")

    def jump(self):
        self.emit(f"jmp {self.later_block()}")

    def jump_table(self):
        self.through_table("jmp", self.blocks[self.block + 1:])

    def loop_back(self):
        skip = self.take_fuel()
        self.emit(f"j{self.pick(CONDITIONS)} {self.pick(self.blocks[:self.block + 1])}", f"{skip}:")

    def tail_call(self):
        others = [name for name in self.functions if name != self.function]
        skip = self.take_fuel()
        self.emit(f"j{self.pick(CONDITIONS)} {self.pick([skip, self.pick(others)])}")
        self.transfer("jmp", others)
        self.emit(f"{skip}:")

    def early_return(self):
        self.branch()
        self.emit("ret")

    def unwind(self):
        self.branch()
        self.branch()
        self.emit("call unwind")

    def detour(self):
        """Into the function's cold part and back."""
        cold = self.label()
        self.emit(f"j{self.pick(CONDITIONS)} {cold}", ".subsection 1", f"{cold}:")
        self.arithmetic()
        self.emit(f"jmp {self.later_block()}", ".subsection 0")

    # The whole

    def write_function(self, name):
        self.function = name
        self.blocks = [self.label() for _ in range(self.random.randint(2, 12))]
        self.emit(f"function {name}", ".subsection 1", f"{name}.cold: nop", ".subsection 0")
        self.keep_flags()
        for self.block, label in enumerate(self.blocks[:-1]):
            self.emit(f"{label}:")
            for _ in range(self.random.randrange(7)):
                self.pick(self.steps)()
            self.pick(self.endings)()
        self.emit(f"{self.blocks[-1]}: ret", ".subsection 1", f".type {name}.cold, @function",
                  f".size {name}.cold, . - {name}.cold", ".subsection 0")

    def write(self):
        self.emit(f"MEMORY_SIZE = {MEMORY_SIZE}", ".data", ".balign 16",
                  "memory: .byte " + ", ".join(map(str, self.random.randbytes(MEMORY_SIZE))),
                  "function rounds")
        for _ in range(ROUNDS):
            end = self.label()
            self.emit(f"lea {end}(%rip), %rax", "mov %rax, round_end(%rip)",
                      f"movq ${FUEL}, fuel(%rip)")
            self.emit(*(f"movabs ${self.random.getrandbits(64)}, %{names[0]}"
                        for names in REGISTERS))
            self.emit("cmp %rax, %rbx", f"call {self.pick(self.functions)}",
                      f"{end}: call checkpoint")
        self.emit("ret")
        for name in self.functions:
            self.write_function(name)
        return "\n".join(self.lines)


if __name__ == "__main__":
    print(Program(int(sys.argv[1]), sys.argv[2:] == ["signals"]).write())
