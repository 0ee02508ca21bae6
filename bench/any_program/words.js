// Counts pairs of words, ranks them, and sends the ranking through JSON.
"use strict";
const words = require("node:fs").readFileSync(process.argv[2], "utf8").split(/\s+/);
const pairs = new Map();
for (let i = 1; i < words.length; i++) {
  const pair = `${words[i - 1]} ${words[i]}`;
  pairs.set(pair, (pairs.get(pair) ?? 0) + 1);
}
const ranking = Array.from(pairs, ([pair, count]) => ({ pair, count }))
  .filter(({ count }) => count > 1)
  .sort((a, b) => b.count - a.count || (a.pair < b.pair ? -1 : 1));
console.log(pairs.size, JSON.parse(JSON.stringify(ranking)).slice(0, 10));
