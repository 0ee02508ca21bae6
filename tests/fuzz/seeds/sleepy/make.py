"""Writes a capture of each version, uncompressed so that mutations reach the text."""

import zipfile

STATS = "Filename: C:\\app.exe\r\nDuration: 2.000000\r\n"
SYMBOLS = '0x10 "app" "main" "C:\\\\a.c" 3\r\n0x20 "app" "say \\"x\\"" "" 0\r\n'
CAPTURES = {
    "old.sleepy": {
        "Symbols.txt": 'sym1 "app" "main" "c:\\a.c" 3\r\nsym2 "os" "Wait" "[unknown]" 0\r\n',
        "Callstacks.txt": "0.5 sym2 sym1\r\n1,25 sym1\r\n",
    },
    "addresses.sleepy": {"Symbols.txt": SYMBOLS, "Callstacks.txt": "0.5 0x20 0x10\r\n1 0x30\r\n"},
    "threads.sleepy": {
        "Symbols.txt": SYMBOLS,
        "Callstacks.txt": " 0x20 0x10\r\n 7 0.5 8 0.25\r\n\r\n 7 1.0\r\n",
        "Threads.txt": "7\r\nmain\r\n8\r\n\r\n",
    },
}

for name, members in CAPTURES.items():
    with zipfile.ZipFile(name, "w") as archive:
        for member, text in {"Stats.txt": STATS, **members}.items():
            archive.writestr(zipfile.ZipInfo(member), text)
