"""Usage: manual.py QUERN SOURCE-FOLDER. Checks the manual's options and links."""
import functools
import re
import subprocess
import sys
from pathlib import Path

QUERN, ROOT = sys.argv[1], Path(sys.argv[2])


@functools.cache
def help_of(command):
    return subprocess.run([QUERN, "help", command], capture_output=True, text=True).stdout


def anchors_of(page):
    return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-")
            for title in re.findall(r"^#+ (.+)", page.read_text(), re.MULTILINE)}


def faults_of(page):
    text = page.read_text()
    for command, rest in re.findall(r"(?:`|^|^\$ )quern ([a-z]+)((?: [^`#|\n]*)?)(?=`| #|$)",
                                    "\n".join(re.findall(r"```.*?```|`[^`\n]+`", text, re.DOTALL)),
                                    re.MULTILINE):
        if not help_of(command):
            yield f"there is no command {command}"
        for option in re.findall(r" (--?[A-Za-z][\w-]*)", rest.split(" -- ")[0]):
            if not re.search(rf" {option}\b", help_of(command)):
                yield f"{command} has no {option}"
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors_of(target)):
            yield f"{path}#{anchor} leads nowhere"


pages = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
sys.exit("\n".join(f"{page.name}: {fault}" for page in pages for fault in faults_of(page)) or None)
