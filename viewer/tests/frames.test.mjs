// Frames, in the trace that tests/cli/qtd.bats describes.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describeViewer, ROOT, rowsOf, selectedName, settle, write } from "./harness.mjs";

const DIFFERENCES = "Differences from a usual frame";
const TRACE = join(ROOT, "tests/fuzz/seeds/qtd/clock.qtd");

describeViewer("frames", TRACE, (it) => {
  it("are ranked, and the chosen one filters every view", "numbers=absolute", async (page) => {
    const slowest = await rowsOf(page, "Slowest frames");
    assert.deepEqual(slowest[0], { Time: "108 ms", Frame: "4", Mostly: "pad time zones.js:2" });
    assert.equal((await rowsOf(page, DIFFERENCES))[0].More, "+80.0 ms");
    await page.getByText("2 over").waitFor();
    await page.getByLabel("Budget").selectOption("36ms");
    await page.getByText("1 over").waitFor();

    await page.getByRole("region", { name: "Slowest frames" }).getByText("20 ms").click();
    const functions = await rowsOf(page, "functions");
    assert.equal(functions.find((row) => row.Function === "binding for width").Self, "8.00 ms");
    assert.ok(!functions.some((row) => row.Function === "pad"));
    await page.getByRole("region", { name: DIFFERENCES }).getByText("expression for width").click();
    assert.equal(await selectedName(page), "expression for width");
  });

  it("are a row of the timeline, where one can be chosen", "", async (page) => {
    const { x, y, width } = await page.locator(".track.frames .columns").boundingBox();
    await page.mouse.move(x + (100 / 700) * width, y + 8);
    await page.getByText("Frame 4: 108 ms").waitFor();
    await page.mouse.dblclick(x + (100 / 700) * width, y + 8);
    await settle(page);
    assert.match(page.url(), /from=0\.056&.*until=0\.164/);
  });
});

const LONG_NAME = "padWithLeadingZeroesAsTheLocaleOfTheChosenTimeZoneWants";
const renamed = readFileSync(TRACE, "utf8").replace(">pad<", `>${LONG_NAME}<`);

describeViewer("frames with a long name", write("long.qtd", renamed), (it) => {
  it("show all of it, and its line", "", async (page) => {
    const cell = page
      .getByRole("region", { name: DIFFERENCES })
      .getByRole("cell", { name: LONG_NAME });
    assert.equal(await cell.textContent(), `${LONG_NAME} time zones.js:2`);
    assert.equal(await cell.evaluate((td) => td.scrollWidth - td.clientWidth), 0);
    const { x, width } = await cell.boundingBox();
    assert.ok(x + width < page.viewportSize().width);
  });

  it("line up with the timeline's other rows", "", async (page) => {
    const leftOf = async (name) => (await page.locator(".track").getByText(name).boundingBox()).x;
    assert.equal(await leftOf("Frames: Qt Quick"), await leftOf("Busy threads"));
  });
});
