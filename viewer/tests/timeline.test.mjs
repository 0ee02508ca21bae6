// The timeline, and the range that is chosen in it. Figures are worked out from the trace's events,
// or for a recording are those of `report --json`.
import assert from "node:assert/strict";
import {
  describeViewer,
  quernJson,
  record,
  rowsOf,
  selectedName,
  settle,
  write,
} from "./harness.mjs";

const call = (name, tid, ms, length) => ({
  ph: "X",
  name,
  pid: 1,
  tid,
  ts: 5e6 + ms * 1000,
  dur: length * 1000,
});
const level = (ms, size) => ({
  ph: "C",
  name: "queue",
  pid: 1,
  ts: 5e6 + ms * 1000,
  args: { size },
});
const helpers = Array.from({ length: 300 }, (_, index) => call("help", index + 2, 900, 100));
const TRACE = write(
  "trace.json",
  JSON.stringify([
    call("main", 1, 0, 1000),
    call("load", 1, 100, 300),
    call("save", 1, 600, 100),
    level(0, 5),
    level(500, 8),
    ...helpers,
  ]),
);

const tracksOf = (page) => page.getByRole("application", { name: "Threads over time" });

async function selfCosts(page) {
  const rows = await rowsOf(page, "functions");
  return Object.fromEntries(rows.map((row) => [row.Function, row.Self]));
}

async function pointAt(page, share, track = page.locator(".track.thread").first()) {
  const { x, y, width } = await track.locator(".columns").boundingBox();
  await page.mouse.move(x + share * width, y + 8);
  await settle(page);
}

describeViewer("the timeline", TRACE, (it) => {
  it("filters the other views by a dragged range", "numbers=absolute", async (page) => {
    await pointAt(page, 0.25);
    await page.mouse.down();
    await pointAt(page, 0.65);
    await page.mouse.up();
    assert.deepEqual(await selfCosts(page), { main: "200 ms", load: "150 ms", save: "50.0 ms" });
    assert.match(page.url(), /from=0\.25&.*until=0\.65/);
    await page.getByRole("button", { name: "Only 250 ms to 650 ms (400 ms) ×" }).click();
    assert.equal((await selfCosts(page)).help, "30.0 s");
  });

  it("says what a thread was doing, and leads there", "", async (page) => {
    await pointAt(page, 0.2);
    assert.match(await page.getByRole("tooltip").textContent(), /In a call100%load for 300 msmain/);
    await page.mouse.down();
    await page.mouse.up();
    await page.mouse.down({ clickCount: 2 });
    await page.mouse.up({ clickCount: 2 });
    assert.equal(await selectedName(page), "load");

    assert.ok((await page.locator(".track").count()) < 30);
    await page.locator(".track-list").evaluate((list) => list.scrollTo(0, list.scrollHeight));
    await pointAt(page, 0.7, page.locator(".track.counter"));
    assert.match(await page.getByRole("tooltip").textContent(), /^queue: size at \d+ ms8/);
  });

  it("is driven by keys", "numbers=absolute", async (page) => {
    for (const key of ["PageDown", "Shift+PageDown", "Shift+ArrowRight", "z"]) {
      await tracksOf(page).press(key);
      await settle(page);
    }
    assert.deepEqual(await selfCosts(page), { load: "110 ms", main: "0" });
    assert.equal(await page.locator(".ruler > span").first().textContent(), "100 ms");
    for (const key of ["Escape", "Space"]) await tracksOf(page).press(key);
    assert.deepEqual(await selfCosts(page), { main: "600 ms", load: "300 ms", save: "100 ms" });
  });
});

const WAITS = record("tests/programs/kept_waiting.c", { flags: ["-O0"], recorder: "sample" });

describeViewer("waits", WAITS, (it) => {
  it("are in the flame graph and the locks", "", async (page) => {
    await page.getByRole("button", { name: "Off-CPU" }).click();
    await settle(page);
    const colourOf = (locator, property) =>
      locator.evaluate((element, name) => getComputedStyle(element)[name], property);
    assert.equal(
      await colourOf(page.locator(".patch", { hasText: "(sleeping)" }), "backgroundColor"),
      await colourOf(page.locator(".legend > *", { hasText: "Sleep" }).locator(".swatch"), "color"),
    );

    const [{ wait_ns }] = quernJson("report", WAITS).locks;
    const [lock] = await rowsOf(page, "locks");
    assert.deepEqual([lock.Lock, lock.Kind], ["gate", "mutex"]);
    const [number, unit] = lock.Wait.split(" ");
    assert.ok(Math.abs((number * { ms: 1e6, s: 1e9 }[unit]) / wait_ns - 1) < 0.01);
    const holders = await rowsOf(page, "holders");
    const sleeper = holders.find(({ State }) => State === "Sleep");
    assert.equal(sleeper["The holder was in"], "main kept_waiting.c:22 → usleep");

    await page.getByRole("region", { name: "waiters" }).getByText("enter").click();
    assert.equal(await selectedName(page), "enter");
    assert.match(await page.locator(".listing tr[aria-current]").textContent(), /mutex_lock/);
  });
});
