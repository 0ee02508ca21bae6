// Three ranks, of which each does one more unit of work than the last.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { describeViewer, FOLDER, grouped, quern, quernJson, rowsOf, write } from "./harness.mjs";

const program = join(FOLDER, "rank");
const source = `#include <stdlib.h>
void relax(int steps) { for (volatile int i = 0; i < steps; i++) {} }
int main(int argc, char **argv) { relax(100000 * atoi(argv[1])); }`;
execFileSync("gcc", ["-g", write("rank.c", source), "-o", program]);
const files = [0, 1, 2].map((rank) => {
  const env = { ...process.env, PMI_RANK: `${rank}`, PMI_SIZE: "3" };
  execFileSync(
    process.env.QUERN,
    ["count", "-q", "-o", `${program}{rank}`, program, `${rank + 1}`],
    { env },
  );
  return `${program}${rank}`;
});
const costs = files.map((file) => grouped(quernJson("report", file).functions[0].self.Ir));
quern("merge", "-q", ...files, "-o", `${program}.quern`);

describeViewer("ranks", `${program}.quern`, (it) => {
  it("are compared, and one can be chosen", "numbers=absolute", async (page) => {
    const [relax] = await rowsOf(page, "Across the ranks");
    assert.deepEqual([relax.Least, relax.Mean, relax.Greatest, relax["In rank"]], [...costs, "2"]);
    await page.getByText(/The busiest has 1\.\d\d times the mean work/).waitFor();
    await page
      .getByRole("region", { name: "Each rank" })
      .getByRole("button", { name: "1" })
      .click();
    const functions = await rowsOf(page, "functions");
    assert.equal(functions.find((row) => row.Function === "relax").Self, costs[1]);
  });
});
