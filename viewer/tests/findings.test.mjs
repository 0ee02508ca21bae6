// The findings on the first screen.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describeViewer, quernJson, ROOT, record, selectedName } from "./harness.mjs";

const SOURCE = "examples/checksum.c";
const profile = record(SOURCE, { flags: ["-O0"] });
const lines = readFileSync(join(ROOT, SOURCE), "utf8").split("\n");
const line = lines.findIndex((text) => text.includes("static unsigned checksum")) + 1;

describeViewer("findings", profile, (it) => {
  it("are the report's, lead to their line, and fold", "select=f0&view=graph", async (page) => {
    const [{ title, evidence, remedy }] = quernJson("report", profile).findings;
    const strip = page.getByRole("region", { name: "Findings" });
    await strip.getByText(`${evidence} Remedy: ${remedy}`).waitFor();
    await strip.getByRole("button", { name: `checksum.c:${line} in checksum` }).click();
    assert.equal(await selectedName(page), "checksum");
    assert.match(page.url(), new RegExp(`at_line=${line}\\b`));
    await page.getByText("hash = hash * 31").waitFor();

    await strip.getByRole("button", { name: "Fold findings" }).click();
    await strip.getByRole("button", { name: "Show findings" }).waitFor();
    assert.equal(await strip.textContent(), `${title}Show findings`);
  });
});
