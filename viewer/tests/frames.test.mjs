// Frames, in the trace that tests/cli/qtd.bats describes.
import assert from "node:assert/strict";
import { join } from "node:path";
import { describeViewer, ROOT, rowsOf, selectedName, settle } from "./harness.mjs";

const DIFFERENCES = "Differences from a usual frame";

describeViewer("frames", join(ROOT, "tests/fuzz/seeds/qtd/clock.qtd"), (it) => {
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
