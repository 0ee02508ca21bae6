"""Checks that includes point one way: a folder of src/ uses only those before it."""
import re
import sys
from pathlib import Path

ORDER = ["base", "model", "analysis", "query", "api", "symbols", "formats", "wasm", "vdso",
         "preload", "translator", "record", "bench", "terminal", "serve", "cli"]
# The layouts that processes share stand with their writer, and may be read from anywhere.
SHARED = re.compile(r"translator/protocol[./]|preload/\w+/protocol\.h")
# The profiled process holds no profile, and the page's module holds no reader.
BARRED = {"preload": {"model", "analysis", "query", "api", "formats", "wasm"},
          "translator": {"analysis", "query", "api", "formats", "wasm"},
          "record": {"api", "wasm"}, "symbols": {"analysis", "query", "api"}}


def faults(source: Path) -> list[str]:
    found = []
    for path in sorted(source.rglob("*.[chS]")):
        own = path.relative_to(source).parts[0]
        allowed = set(ORDER[:ORDER.index(own) + 1]) - BARRED.get(own, set())
        for name in re.findall(r'^#include "(.+)"', path.read_text(), re.MULTILINE):
            if name.split("/")[0] not in allowed and not SHARED.match(name):
                found.append(f"{path}: {own} may not include {name}")
    return found


if __name__ == "__main__":
    sys.exit("\n".join(faults(Path(sys.argv[1]))) or None)
