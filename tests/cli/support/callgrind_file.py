"""Reads the first event of a Callgrind file with instruction positions.

It shares nothing with quern's own reader, so it can judge what quern writes.
"""
import os
import re
from collections import Counter, namedtuple

Place = namedtuple("Place", "object function address")


class CallgrindFile:
    def __init__(self, path):
        self.costs = Counter()       # by Place
        self.calls = Counter()       # by (site, target), both Places
        self.call_costs = Counter()  # likewise
        self.taken = Counter()       # by (Place of the jump, target address)
        self.executed = Counter()    # likewise, for conditional jumps alone
        self._names = {}
        self._current = {}
        self._address = 0
        self._position_count = None
        with open(path, errors="replace") as text:
            lines = (line.rstrip("\n") for line in text)
            for line in lines:
                self._read_line(line, lines)

    def _read_line(self, line, following):
        key, _, value = line.partition("=")
        if line.startswith("positions:"):
            positions = line.split()[1:]
            assert positions[0] == "instr", "the file has no instruction addresses"
            self._position_count = len(positions)
        elif re.match(r"[0-9+*-]", line):
            place, cost = self._read_cost(line)
            self.costs[place] += cost
        elif key in ("ob", "cob", "fn", "cfn", "jfn"):
            self._current[key] = self._expand(key[-2:], value)
        elif key == "calls":
            self._read_call(value.split(), next(following))
        elif key in ("jump", "jcnd"):
            self._read_jump(value.split(), next(following))

    def _expand(self, table, text):
        match = re.fullmatch(r"\((\d+)\)(?: (.*))?", text)
        if not match:
            return text
        if match[2] is not None:
            self._names[table, match[1]] = match[2]
        return self._names[table, match[1]]

    def _resolve(self, position):
        if position == "*":
            return self._address
        return int(position, 0) + (self._address if position[0] in "+-" else 0)

    def _read_cost(self, line):
        fields = line.split()
        self._address = self._resolve(fields[0])
        place = Place(os.path.basename(self._current.get("ob", "")), self._current["fn"],
                      self._address)
        costs = fields[self._position_count:]
        return place, int(costs[0]) if costs else 0

    def _read_call(self, fields, cost_line):
        target_object = self._current.pop("cob", self._current.get("ob", ""))
        target = Place(os.path.basename(target_object), self._current["cfn"],
                       self._resolve(fields[1]))
        site, cost = self._read_cost(cost_line)
        self.calls[site, target] += int(fields[0])
        self.call_costs[site, target] += cost

    def _read_jump(self, fields, source_line):
        target = self._resolve(fields[1])
        source, _ = self._read_cost(source_line)
        taken, _, executed = fields[0].partition("/")
        self.taken[source, target] += int(taken)
        if executed:
            self.executed[source, target] += int(executed)
