"""`quern report` on other tools' files, beside those tools, and on text of a gigabyte."""
import json
import random
from statistics import median

from bench import CALLGRIND, MEBIBYTE, Bench, Experiments, Figure, medians
from measure import Failure, peak_memory, wall_time
from viewer import COMPILER_ARGUMENTS, kcachegrind_s

GIGABYTE = 1000 ** 3
GROWTH = 10
FUNCTIONS = 5000

# A header, a piece of text to repeat after it, and that piece's total cost.
Text = tuple[str, str, int]


def beside_peer(bench: Bench, arguments: list[str], peer: list[str]) -> tuple[float, float]:
    """Median seconds of `quern report ARGUMENTS` and of the peer's command, run in turn."""
    quern_s, peer_s = medians([[wall_time(command, bench.folder).seconds
                                for command in ([bench.quern[0], "report", *arguments], peer)]
                               for _ in range(bench.repetitions)])
    print(f"report {' '.join(arguments)}: {quern_s:.3f} s, {peer[0]}: {peer_s:.2f} s", flush=True)
    return quern_s, peer_s


def callgrind_file(bench: Bench) -> list[Figure]:
    """Callgrind takes minutes over the compiler, so its file is kept."""
    profile = bench.folder / "compiler-by-valgrind.callgrind"
    if not profile.exists():
        wall_time([*CALLGRIND, "--callgrind-out-file=callgrind.out.compiler", "./cc1plus",
                   *COMPILER_ARGUMENTS.split()], bench.folder)
        (bench.folder / "callgrind.out.compiler").rename(profile)
    quern_s, script_s = beside_peer(bench, [profile.name],
                                    ["callgrind_annotate", "--auto=no", profile.name])
    viewer_s = kcachegrind_s(bench, profile)
    label = f"Callgrind file of {profile.stat().st_size / 1e6:.0f} MB"
    return [Figure(f"{label}: times faster than callgrind_annotate", script_s / quern_s, lowest=50),
            Figure(f"{label}: time / KCachegrind's ({viewer_s:.2f} s)", quern_s / viewer_s,
                   highest=1)]


def perf_data(bench: Bench) -> list[Figure]:
    """perf is spared the compiler's inlined frames, over which it would take minutes."""
    figures = []
    for name, command, inlining in (
            ("python", ["/usr/bin/python3", "words.py", "text.txt"], "--inline"),
            ("index", ["./index", "text.txt"], "--inline"),
            ("compiler", ["./cc1plus", *COMPILER_ARGUMENTS.split()], "--no-inline")):
        recording = bench.folder / f"{name}.perf.data"
        try:
            wall_time(["perf", "record", "-q", "-N", "--no-bpf-event", "--call-graph", "dwarf",
                       "-o", recording.name, *command], bench.folder)
            label = f"perf.data of {name}, DWARF stacks, {recording.stat().st_size / 1e6:.0f} MB"
            quern_s, perf_s = beside_peer(bench, [recording.name], [
                "perf", "report", "--stdio", inlining, "-i", recording.name])
        finally:
            recording.unlink(missing_ok=True)
        figures.append(Figure(f"{label}: times faster than perf report", perf_s / quern_s,
                              lowest=3))
    return figures


def heaptrack_file(bench: Bench) -> list[Figure]:
    """Lua allocates most often, and the compiler from the most stacks."""
    figures = []
    for name, command in (("lua", ["lua5.4", "trees.lua", "20"]),
                          ("compiler", ["./cc1plus", *COMPILER_ARGUMENTS.split()])):
        recording = bench.folder / f"{name}.heaptrack.zst"
        if not recording.exists():
            wall_time(["env", "-u", "DISPLAY", "-u", "WAYLAND_DISPLAY", "heaptrack", "-o",
                       recording.stem, *command], bench.folder)
        quern_s, print_s = beside_peer(bench, [recording.name], ["heaptrack_print", recording.name])
        figures.append(Figure(f"heaptrack file of {name}: times faster than heaptrack_print",
                              print_s / quern_s, lowest=1))
    return figures


def callgrind_text(rng: random.Random) -> Text:
    """As Xdebug writes it: a block for each call, so the same rows come again and again."""
    blocks, total = [], 0
    for number in range(FUNCTIONS):
        costs = [rng.randrange(10000) for _ in range(8)]
        total += sum(costs)
        blocks.append(f"fl=src/module_{number % 100}.php\nfn=Module::function_{number}\n")
        blocks += [f"{line} {cost} {cost % 64}\n" for line, cost in enumerate(costs, 1)]
        if number:
            callee = rng.randrange(number)
            blocks.append(f"cfl=src/module_{callee % 100}.php\ncfn=Module::function_{callee}\n"
                          "calls=1 1\n9 100 0\n")
    return "events: Time Memory\n", "".join(blocks), total


def folded_text(rng: random.Random) -> Text:
    stacks = ["main"]
    for _ in range(4 * FUNCTIONS):
        stacks.append(f"{rng.choice(stacks)};Module::function_{rng.randrange(FUNCTIONS)}")
    rng.shuffle(stacks)
    counts = [rng.randrange(1, 100) for _ in stacks]
    return "", "".join(f"{stack} {count}\n" for stack, count in zip(stacks, counts)), sum(counts)


def read_repeated(bench: Bench, text: Text, repeats: int) -> tuple[float, int]:
    """Median seconds, and peak memory."""
    header, piece, total = text
    path = bench.folder / "repeated.txt"
    try:
        with path.open("w") as file:
            file.writelines([header, *[piece] * repeats])
        command = [bench.quern[0], "report", path.name, "--top", "1", "--json"]
        seconds = median(wall_time(command, bench.folder).seconds
                         for _ in range(min(bench.repetitions, 3)))
        peak = peak_memory(command, bench.folder)
    finally:
        path.unlink()
    if json.loads((bench.folder / "stdout").read_text())["events"][0]["total"] != total * repeats:
        raise Failure(f"{repeats} repeats do not give {repeats} times the total")
    return seconds, peak


def gigabyte(bench: Bench) -> list[Figure]:
    figures = []
    for name, make in (("Callgrind", callgrind_text), ("folded", folded_text)):
        text = make(random.Random(1))
        repeats = GIGABYTE // GROWTH // len(text[1]) + 1
        small_s, small_bytes = read_repeated(bench, text, repeats)
        large_s, large_bytes = read_repeated(bench, text, repeats * GROWTH)
        print(f"1 GB of {name} text: {large_s:.1f} s, {large_bytes / MEBIBYTE:.0f} MiB", flush=True)
        label = f"{name} text, from 100 MB to 1 GB: growth of"
        figures += [Figure(f"{label} time", large_s / small_s, highest=12),
                    Figure(f"{label} peak memory", large_bytes / small_bytes, highest=1.2)]
    return figures


EXPERIMENTS: Experiments = {
    "callgrind-file": callgrind_file,
    "perf-data": perf_data,
    "heaptrack-file": heaptrack_file,
    "gigabyte": gigabyte,
}
