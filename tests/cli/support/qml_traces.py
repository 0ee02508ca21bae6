"""Works with QML traces apart from quern.

against QTD REPORT   the calls at each line are those that the trace lists
serve SCENARIO       stands in for a program's debug port, and prints its number
bytes                what a program sends in a short trace
"""
import json
import socket
import struct
import sys
import urllib.parse
import xml.etree.ElementTree as ElementTree
from collections import Counter

OBJECTS = {"Compiling": "QML compiling", "Creating": "QML creating", "Binding": "QML bindings",
           "HandlingSignal": "QML signal handlers", "Javascript": "JavaScript"}
START, DATA, LOCATION, END, COMPLETE = 1, 2, 3, 4, 5
COMPILING, BINDING, JAVASCRIPT = 1, 3, 5


def key(kind, file, line):
    """Qt 6 may give a compiled file the id of an earlier one, whose name qmlprofiler then keeps."""
    return kind if kind == OBJECTS["Compiling"] else (kind, file, line)


def against(trace, report):
    types, ranges = ElementTree.parse(trace).getroot()
    places = {event.get("index"): (OBJECTS.get(event.findtext("type")),
                                   urllib.parse.unquote(event.findtext("filename", ""))
                                   .removeprefix("file://"), int(event.findtext("line", "0")))
              for event in types}
    expected = Counter(key(*places[item.get("eventIndex")]) for item in ranges
                       if places[item.get("eventIndex")][0])
    actual = Counter()
    for row in json.load(open(report))["functions"]:
        if row["name"] != "(binding loop)":
            actual[key(row["object"], row["file"] or "", row["line"] or 0)] += row["calls"]
    if len(expected) < 10 or actual != expected:
        sys.exit(f"only in the trace: {expected - actual}\nonly in ours: {actual - expected}")


def sized(data):
    return struct.pack(">I", len(data)) + data


def text(string):
    return sized(string.encode("utf-16-be"))


def packet(data):
    return struct.pack("<I", len(data) + 4) + data


def greeting(service):
    return packet(text("QDeclarativeDebugClient") + struct.pack(">iii", 0, 1, 1) + text(service))


def events(*messages):
    return packet(text("CanvasFrameRate") + b"".join(map(sized, messages)))


def head(time, kind, subtype):
    return struct.pack(">qii", time, kind, subtype)


def call(kind, site, start, end, name=None):
    site_id = struct.pack(">q", site)
    place = text("qrc:/größe.qml") + struct.pack(">ii", site, 1)
    described = [head(start, LOCATION, kind) + place + site_id,
                 head(start, DATA, kind) + text(name) + site_id] if name is not None else []
    return [head(start, START, kind) + site_id, *described, head(end, END, kind)]


# A binding that comes after its own script, as across two flushes; and a file that is compiled
# from 40 to 70 while the engine goes on.
TRACE = (greeting("CanvasFrameRate")
         + events(*call(JAVASCRIPT, 7, 20, 30, "expression for x"), *call(JAVASCRIPT, 7, 50, 60))
         + events(*call(BINDING, 7, 10, 35, ""), *call(COMPILING, 9, 40, 70, "")))
SCENARIOS = {
    "whole": TRACE + events(struct.pack(">qi", -1, COMPLETE)),
    "dropped": TRACE + events(*call(JAVASCRIPT, 7, 80, 90))[:-3],
    "damaged": TRACE + events(b"\0\0\0"),
    "debugger": greeting("V8Debugger"),
    "web": b"HTTP/1.1 400 Bad Request\r\n\r\n",
}


def serve(scenario):
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.settimeout(60)
        print(server.getsockname()[1], flush=True)
        client = server.accept()[0]
        client.sendall(SCENARIOS[scenario])
        client.shutdown(socket.SHUT_WR)
        while client.recv(4096):
            pass


if sys.argv[1] == "bytes":
    sys.stdout.buffer.write(SCENARIOS["whole"])
else:
    {"against": against, "serve": serve}[sys.argv[1]](*sys.argv[2:])
