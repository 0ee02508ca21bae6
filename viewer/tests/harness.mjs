// Drives the viewer in Chromium. Run one file with: QUERN=build/bin/quern node FILE
// QUERN_HOSTS=served or QUERN_HOSTS=file leaves out the other host, and QUERN_FILE_TESTS=N
// runs only the first N tests of each profile from the file.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { after, before, describe, test } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";
import { launchChromium } from "./chromium.mjs";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const FOLDER = mkdtempSync(join(tmpdir(), "quern-viewer-"));
process.on("exit", () => rmSync(FOLDER, { recursive: true }));

const QUERN = resolve(process.env.QUERN ?? join(ROOT, "build/bin/quern"));
const HOSTS = process.env.QUERN_HOSTS?.split(",") ?? ["served", "file"];
const FILE_TESTS = Number(process.env.QUERN_FILE_TESTS ?? Infinity);

function run(command, words) {
  return execFileSync(command, words, { cwd: FOLDER, stdio: "pipe", maxBuffer: 1 << 28 });
}

export const quern = (...words) => run(QUERN, words).toString();
export const quernJson = (...words) => JSON.parse(quern(...words, "--json"));

/** Writes a file in the scratch folder, and returns its path. */
export function write(name, content) {
  writeFileSync(join(FOLDER, name), content);
  return join(FOLDER, name);
}

/** Compiles a source file, named from the repository's root, and returns the profile of a run. */
export function record(
  source,
  { flags = ["-O2"], words = [], options = [], recorder = "count" } = {},
) {
  const program = join(FOLDER, source.replace(/.*\/|\..*/g, ""));
  const compiler = source.endsWith(".cpp") ? "g++" : "gcc";
  run(compiler, [
    "-g",
    "-D_GNU_SOURCE",
    "-pthread",
    ...flags,
    resolve(ROOT, source),
    "-o",
    program,
  ]);
  quern(recorder, "-q", "-o", `${program}.quern`, ...options, "--", program, ...words);
  return `${program}.quern`;
}

/** Each gives the page's address, and a function that ends it. */
const STARTERS = {
  async served(profile, options) {
    const server = spawn(QUERN, ["view", profile, ...options], {
      cwd: FOLDER,
      env: { ...process.env, DISPLAY: "", WAYLAND_DISPLAY: "" },
      stdio: ["ignore", "pipe", "inherit"],
    });
    const ended = once(server, "exit");
    const stop = async () => {
      server.kill();
      assert.deepEqual(await ended, [0, null]);
    };
    for await (const line of createInterface(server.stdout))
      return [line.match(/http\S+/)[0], stop];
    assert.fail("the server printed no address");
  },
  async file(profile, options) {
    const page = join(mkdtempSync(join(FOLDER, "page-")), "report.html");
    quern("convert", profile, ...options, "--to", "html", "-o", page);
    return [pathToFileURL(page).href, async () => {}];
  },
};

/** Waits until all that was asked for has been drawn. */
export function settle(page) {
  return page.evaluate(async () => {
    for (let quiet = 0; quiet < 2; ) {
      await new Promise(requestAnimationFrame);
      quiet = document.body.getAttribute("aria-busy") === "false" ? quiet + 1 : 0;
    }
  });
}

export const region = (page, name) => page.getByRole("region", { name, exact: true });

/** Presses each key in an element, and waits for what it brings. */
export async function press(locator, ...keys) {
  for (const key of keys) {
    await locator.press(key);
    await settle(locator.page());
  }
}

/** The rows that are drawn of the table in the region of that name, as texts by column heading. */
export async function rowsOf(page, name) {
  await settle(page);
  return region(page, name).evaluate((element) => {
    const texts = (row) => [...row.cells].map((cell) => cell.textContent.trim());
    const [headings, ...rows] = [...element.querySelectorAll("tr")].map(texts);
    return rows.map((row) => Object.fromEntries(row.map((text, at) => [headings[at], text])));
  });
}

export async function selectedName(page) {
  await settle(page);
  return page.getByRole("heading", { level: 1 }).textContent();
}

/** Selects a function through the flat profile's search. */
export async function selectByName(page, name) {
  await page.getByRole("searchbox", { name: "Search", exact: true }).fill(name);
  await settle(page);
  const list = page.getByRole("region", { name: "functions" });
  await list.getByText(name, { exact: true }).first().click();
  await settle(page);
}

/** A count as the viewer writes it. */
export const grouped = (number) => number.toLocaleString("en-US");

// Starting a browser or a tab takes far longer than a test, so a file's tests share one of each.
let opening;
const sharedPage = () => {
  opening ??= launchChromium().then((browser) => browser.newPage());
  return opening;
};
let suitesLeft = 0;

async function check(address, fragment, body, host) {
  const page = await sharedPage();
  const [base] = address.split("#");
  const faults = [];
  const listeners = Object.entries({
    pageerror: (error) => faults.push(error.message),
    console(message) {
      const isRefusal = message.text().includes("status of 400");
      if (message.type() === "error" && !isRefusal) faults.push(message.text());
    },
    request(request) {
      if (![base, "blob:", "data:"].some((start) => request.url().startsWith(start)))
        faults.push(`asked for ${request.url()}`);
    },
  });
  for (const [event, listener] of listeners) page.on(event, listener);
  try {
    await page.setViewportSize({ width: 1366, height: 700 });
    await page.goto(fragment ? `${base}#${fragment}` : address);
    await settle(page);
    await body(page, host);
    assert.deepEqual(faults, []);
  } finally {
    for (const [event, listener] of listeners) page.off(event, listener);
    await page.evaluate(() => localStorage.clear());
    await page.context().clearCookies();
    await page.goto("about:blank"); // Or it would go on asking a server that has stopped.
  }
}

/**
 * Declares tests of one profile, and runs them against each host. `declare` gets a function that
 * takes a test's name, the fragment of the address to open, and an async function of the page.
 * A test also fails if the page throws, logs an error or asks anyone else for anything.
 */
export function describeViewer(title, profile, declare, options = []) {
  for (const host of HOSTS) {
    suitesLeft++;
    describe(`${title}, ${host}`, () => {
      let address, stop;
      before(async () => {
        [address, stop] = await STARTERS[host](profile, options);
      });
      after(async () => {
        if (--suitesLeft === 0) await (await opening)?.context().browser().close();
        await stop?.();
      });
      let testsLeft = host === "file" ? FILE_TESTS : Infinity;
      declare((name, fragment, body) => {
        if (testsLeft-- > 0) test(name, () => check(address, fragment, body, host));
      });
    });
  }
}
