// Estimated cycles, and which data misses.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import {
  describeViewer,
  grouped,
  quernJson,
  ROOT,
  record,
  rowsOf,
  selectedName,
} from "./harness.mjs";

const SOURCE = "tests/programs/missed_data.cpp";
const options = ["--data", "--D1=8192,4,64", "--LL=65536,8,64"];
const profile = record(SOURCE, { flags: ["-O1"], options });
const lines = readFileSync(join(ROOT, SOURCE), "utf8").split("\n");

describeViewer("a simulation", profile, (it) => {
  it("ranks by estimated cycles at first", "numbers=absolute", async (page) => {
    const { self } = quernJson("report", profile).functions.find(({ name }) => name === "stream");
    const cycles =
      self.Ir +
      10 * (self.I1mr + self.D1mr + self.D1mw) +
      100 * (self.ILmr + self.DLmr + self.DLmw);
    const row = (await rowsOf(page, "functions")).find((each) => each.Function === "stream");
    assert.equal(row.Self, grouped(cycles));
  });

  it(
    "goes from data to the line that allocates it",
    "detail=data&numbers=absolute",
    async (page) => {
      // One stream is 4,096 lines, each written once and read twice.
      const global = (await rowsOf(page, "data")).find(({ Data }) => Data === "tables::global");
      assert.deepEqual(
        [global["D1 misses"], global["LL misses"], global.Size, global.Kind],
        ["12,288", "12,288", "256 KiB", "global"],
      );
      const line = lines.findIndex((text) => text.includes("site: shared")) + 1;
      const data = page.getByRole("region", { name: "data", exact: true });
      await data.getByText(`missed_data.cpp:${line}`).dblclick();
      assert.equal(await selectedName(page), "main");
      assert.match(page.url(), new RegExp(`at_line=${line}\\b`));
      await page.getByText("site: shared").waitFor();
    },
  );
});
