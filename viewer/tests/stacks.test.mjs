// Profiles that are made of sampled stacks.
import assert from "node:assert/strict";
import { describeViewer, selectedName, settle, write } from "./harness.mjs";

const frame = (address, text) => `\t${address.padStart(16)} ${text}\n`;
const sample = (time, period, frames) =>
  `app  4711     ${time}:    ${period} cpu-clock: \n${frames.join("")}\n`;
const MAIN = frame("30", "main+0x9 (/opt/app)");
const SCRIPT = write(
  "script.txt",
  sample("5.000100", 3000000, [
    frame("10", "leaf+0x1 (/opt/app)"),
    frame("30", "via+0x9 (inlined)"),
    MAIN,
  ]) + sample("5.003100", 1000000, [MAIN]),
);

async function patches(page) {
  await settle(page);
  return (await page.locator(".patch").allTextContents()).join(", ");
}

describeViewer("sampled stacks", SCRIPT, (it) => {
  it("opens on the flame graph", "event=cpu-clock&numbers=absolute", async (page) => {
    assert.equal(await patches(page), "all4.00 ms, main4.00 ms, via3.00 ms, leaf3.00 ms");
    await page.locator(".patch.inlined").click();
    await settle(page);
    assert.equal(await page.locator(".patch.above").count(), 2);
    await page.locator(".patch.inlined").dblclick();
    await settle(page);
    assert.match(await selectedName(page), /^via/);
    await page.getByRole("button", { name: "Selection", exact: true }).click();
    assert.equal(await patches(page), "via3.00 ms, leaf3.00 ms");
    assert.equal(await page.locator(".accuracy").textContent(), "Sampled");
  });
});
