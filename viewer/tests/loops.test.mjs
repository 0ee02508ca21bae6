// The list of loops, the outline, and the brackets beside source and machine code.
import assert from "node:assert/strict";
import {
  describeViewer,
  FOLDER,
  grouped,
  press,
  quern,
  quernJson,
  record,
  region,
  rowsOf,
  settle,
} from "./harness.mjs";

const flags = ["-O2", "-Wl,--no-as-needed", "-lm"];
const profile = record("examples/shock_tube_slow.c", { flags, words: ["20"] });
const [top] = quernJson("report", profile, "--by", "loop").loops;

const bracketsAtCursor = async (page) => {
  const path = page.locator(".listing tr.cursor .brackets path");
  return (await path.getAttribute("d")).match(/M/g).length;
};

const clickHalving = (page, name) =>
  page.getByRole("region", { name }).locator("td", { hasText: "int halving" }).click();

describeViewer("loops", profile, (it) => {
  it("lead from the list to the source", "detail=loops&numbers=absolute", async (page) => {
    const [first] = await rowsOf(page, "loops");
    assert.deepEqual([first.Self, first.Trips], [grouped(top.self.Ir), "40.0"]);
    await clickHalving(page, "loops");
    await settle(page);
    const cursor = page.locator(".listing tr.cursor");
    assert.match(await cursor.textContent(), /for \(int halving/);
    assert.equal(await bracketsAtCursor(page), 3);
    assert.match(await cursor.locator(".loop-note").getAttribute("data-words"), /× 40.0 trips/);
  });

  it("outline the selection", "detail=loops&loops=selection&view=code", async (page) => {
    const lines = (await rowsOf(page, "outline")).map(({ Loop }) => Loop.match(/:(\d+)/)[1]);
    assert.deepEqual(lines.slice(0, 5), ["21", "23", "35", "37", "39"]);
    await clickHalving(page, "outline");
    await settle(page);
    assert.equal(await page.locator(".listing tr.cursor .position").textContent(), top.header);
    assert.equal(await bracketsAtCursor(page), 3);
  });
});

quern("count", "-q", "-o", "many.quern", "--", "jq", "-n", "[range(200) | tostring] | sort");
const many = `${FOLDER}/many.quern`;

describeViewer("many loops", many, (it) => {
  it("open in part, and End leads to the very last", "detail=loops", async (page) => {
    const { loops } = quernJson("report", many, "--by", "loop", "--top", "100000");
    const table = region(page, "loops").locator("table");
    assert.equal(await table.getAttribute("aria-rowcount"), "-1");
    await press(region(page, "loops"), "End");
    await table.locator("tr.cursor:last-child").waitFor();
    await settle(page);
    assert.equal(await table.getAttribute("aria-rowcount"), `${loops.length}`);
    const rowsAfter = await table
      .locator("tbody")
      .evaluate(({ style }) => style.getPropertyValue("--after"));
    assert.equal(rowsAfter, "0px");
  });
});
