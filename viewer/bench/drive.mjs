// Usage: node drive.mjs QUERN PROFILE PAGE REPETITIONS [timeline]
// Times the viewer on a profile and on its HTML file, in a browser that is already running. Prints
// JSON: for each host and run, the seconds to the first screen and for each click, and peak bytes.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";
import { launchChromium } from "../tests/chromium.mjs";

const [quern, profile, file, repetitions, script] = process.argv.slice(2);
const browser = await launchChromium();

function peakBytes(pid) {
  return 1024 * readFileSync(`/proc/${pid}/status`, "utf8").match(/VmHWM:\s*(\d+)/)[1];
}

const HOSTS = {
  async served() {
    const server = spawn(quern, ["view", "--no-browser", profile], { stdio: "pipe" });
    const stop = () => server.kill() && once(server, "exit");
    for await (const address of createInterface(server.stdout))
      return { address, stop, peak: () => peakBytes(server.pid) };
    throw new Error(`quern view failed: ${server.stderr.read()}`);
  },
  async file() {
    async function peak() {
      const session = await browser.newBrowserCDPSession();
      const { processInfo } = await session.send("SystemInfo.getProcessInfo");
      const renderers = processInfo.filter(({ type }) => type === "renderer");
      return Math.max(...renderers.map(({ id }) => peakBytes(id)));
    }
    return { address: pathToFileURL(file).href, stop() {}, peak };
  },
};

// Runs in the page. Does one thing, and gives the seconds until the result has been painted.
async function act({ selector, text, value, key, deltaX }) {
  const candidates = [...document.querySelectorAll(selector ?? "body")];
  const element = candidates.find(({ textContent }) => textContent.includes(text ?? ""));
  if (!element) throw new Error(`nothing to click: ${selector} ${text}`);
  const start = performance.now();
  if (key) element.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
  else if (deltaX) element.dispatchEvent(new WheelEvent("wheel", { deltaX, bubbles: true }));
  else if (value === undefined) element.click();
  else {
    element.value = value;
    for (const type of ["input", "change"])
      element.dispatchEvent(new Event(type, { bubbles: true }));
  }
  do await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  while (document.body.getAttribute("aria-busy") !== "false");
  const seconds = (performance.now() - start) / 1000;
  if (!document.querySelector("[aria-label=functions]"))
    throw new Error(document.getElementById("app").textContent);
  return seconds;
}

function* clicks(tabs) {
  const row = (number) => ({ selector: `[aria-label=functions] tbody tr:nth-child(${number})` });
  const heading = (text) => ({ selector: "[aria-label=functions] th button", text });
  const field = (label, value) => ({ selector: `[aria-label=${label}]`, value });
  const tab = (text) => ({ selector: "[role=tab]", text });
  for (const text of ["Function", "Calls", "Incl."]) yield [`sorting by ${text}`, heading(text)];
  // Each tab meets a function near the root, which reaches almost everything, and a hot one.
  for (const [index, name] of tabs.entries()) {
    yield [`the tab ${name}`, tab(name)];
    yield [`sorting by self cost in ${name}`, heading("Self")];
    yield [`selecting a hot function in ${name}`, row(2 + index)];
    yield [`sorting by inclusive cost in ${name}`, heading("Incl.")];
    yield [`selecting an outer function in ${name}`, row(2 + index)];
    if (name !== tabs[0]) yield [`the first tab after ${name}`, tab(tabs[0])];
  }
  for (const text of ["t", "ts", "tsubst", ""])
    yield [`searching for '${text}'`, field("Search", text)];
  for (const by of ["object", "file", "class", "none"])
    yield [`grouping by ${by}`, field("Group", by)];
  for (const by of ["inline", "line", "function"]) yield [`listing by ${by}`, field("List", by)];
  yield ["opening Hide", { selector: "button, summary", text: "Hide" }];
  const library = { selector: ".hiding label", text: "libc.so" };
  yield ["hiding a library", library];
  yield ["selecting while it is hidden", row(1)];
  yield ["showing the library again", library];
}

function* pansAndZooms() {
  const press = (key) => ({ selector: ".tracks", key });
  for (let level = 0; level < 6; level++) {
    yield [`zooming in to level ${level}`, press("+")];
    yield [`panning right at level ${level}`, { selector: ".tracks", deltaX: 300 }];
    yield [`panning left at level ${level}`, { selector: ".tracks", deltaX: -200 }];
  }
  for (let level = 6; level--; ) yield [`zooming out from level ${level}`, press("-")];
}

async function run(start) {
  const page = await browser.newPage({ viewport: { width: 1366, height: 700 } });
  await page.evaluate(() => new Promise(requestAnimationFrame));
  const began = performance.now();
  const host = await start();
  try {
    await page.goto(host.address, { waitUntil: "commit" });
    await page.waitForFunction(
      () => document.querySelector("body[aria-busy=false] [aria-label=functions] tbody tr"),
      null,
      { timeout: 300_000 },
    );
    const first_s = (performance.now() - began) / 1000;
    const clicks_s = {};
    const tabs = await page.getByRole("tab").allTextContents();
    for (const [name, action] of script ? pansAndZooms() : clicks(tabs))
      clicks_s[name] = await page.evaluate(act, action);
    return { first_s, clicks_s, peak_bytes: await host.peak() };
  } finally {
    await page.close();
    await host.stop();
  }
}

try {
  const runs = { served: [], file: [] };
  for (let left = Number(repetitions); left > 0; left--)
    for (const [name, start] of Object.entries(HOSTS)) runs[name].push(await run(start));
  console.log(JSON.stringify(runs));
} finally {
  await browser.close();
}
