// Optimised and deoptimised code, regular expressions, WebAssembly traps, workers and children.
"use strict";
const { execFileSync } = require("node:child_process");
const { createHash } = require("node:crypto");
const { once } = require("node:events");
const { Worker, isMainThread, parentPort, workerData } = require("node:worker_threads");
const { gunzipSync, gzipSync } = require("node:zlib");

const tree = (depth) => (depth ? [tree(depth - 1), tree(depth - 1)] : null);
const size = (node) => (node ? 1 + size(node[0]) + size(node[1]) : 0);
const add = (left, right) => left + right;

function changeTypes() {
  let sum = 0;
  for (let i = 0; i < 3e6; i++) sum = add(sum, i) % 9973;
  return [sum, add(0.5, sum), add("sum ", sum)];
}

function generateFunctions() {
  let sum = 0;
  for (let i = 1; i <= 100; i++)
    sum += new Function(`let s = 0; for (let k = 0; k < 1e5; k++) s = (s + k) % ${i}; return s`)();
  return sum;
}

function errorOf(action) {
  try {
    return action();
  } catch (error) {
    return error.name;
  }
}

// V8 leaves the bounds check to a guard page and its SIGSEGV handler.
function loadOutOfBounds() {
  const sections = [
    [1, 1, 0x60, 1, 0x7f, 1, 0x7f], // Type: i32 -> i32.
    [3, 1, 0], // One function of that type.
    [5, 1, 0, 1], // One page of memory.
    [7, 1, 1, 0x66, 0, 0], // Export the function as "f".
    [10, 1, 7, 0, 0x20, 0, 0x28, 2, 0, 0x0b], // local.get 0; i32.load
  ].flatMap(([id, ...body]) => [id, body.length, ...body]);
  const bytes = new Uint8Array([0, 0x61, 0x73, 0x6d, 1, 0, 0, 0, ...sections]);
  const { f } = new WebAssembly.Instance(new WebAssembly.Module(bytes)).exports;
  return [f(0), errorOf(() => f(1 << 20))];
}

async function main() {
  console.log(changeTypes(), generateFunctions(), size(tree(19)), loadOutOfBounds());
  console.log(errorOf(() => tree(-1)));
  const text = JSON.stringify(Array.from({ length: 5e4 }, (_, i) => ({ i, square: i * i })));
  console.log(text.match(/(\d)\1{2,}/g).length);
  console.log(createHash("sha256").update(gunzipSync(gzipSync(text))).digest("hex"));
  const workers = [15, 16].map((depth) => new Worker(__filename, { workerData: depth }));
  console.log(await Promise.all(workers.map((worker) => once(worker, "message"))));
  console.log(execFileSync("echo", ["child"], { encoding: "utf8" }));
  const keepAlive = setInterval(() => {}, 1000);
  const signal = once(process, "SIGUSR2");
  process.kill(process.pid, "SIGUSR2");
  console.log(await signal);
  clearInterval(keepAlive);
}

if (isMainThread) main();
else parentPort.postMessage(size(tree(workerData)));
