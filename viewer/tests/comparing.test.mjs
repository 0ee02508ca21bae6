// A comparison, and growth. Each round of the programs' loops is five instructions.
import assert from "node:assert/strict";
import { describeViewer, quern, record, rowsOf, selectedName, write } from "./harness.mjs";

const program = (extra, calls) => `static volatile int sink;
${extra}
__attribute__((noinline)) void step(void) { for (int i = 0; i < 1000; i++) sink++; }
__attribute__((noinline)) void work(void) {
${calls}
  sink++;
}
int main(void) { work(); }
`;

const OPTIONS = { flags: ["-O1"], options: ["--stacks"] };
const OLD = "__attribute__((noinline)) void old(void) { for (int i = 0; i < 9000; i++) sink++; }";
const first = record(write("shifting.c", program(OLD, "  old();\n  step();")), OPTIONS);
quern("convert", first, "--to", "quern", "-o", "base.quern");
const changed = record(write("shifting.c", program("\n\n", "  step();\n  step();")), OPTIONS);

describeViewer(
  "a comparison",
  changed,
  (it) => {
    it("lists signed changes, the largest first", "", async (page) => {
      const [gone, more] = await rowsOf(page, "functions");
      assert.deepEqual([gone["Δ Self"], gone.Function], ["-45,002", "oldgone"]);
      assert.deepEqual([more["Δ Self"], more.Calls, more.Function], ["+5,002", "1 → 2", "step"]);
    });

    it("sets the two sources side by side", "", async (page) => {
      await page.getByRole("region", { name: "functions" }).getByText("work").first().click();
      assert.equal(await selectedName(page), "work");
      const rows = await page
        .locator(".sources tbody tr")
        .evaluateAll((all) =>
          all.map((row) => [...row.cells].map((cell) => cell.textContent.trim()).join("|")),
        );
      assert.ok(rows.includes("3|7|sink++;||3|9|sink++;"), rows.join("\n"));
      assert.ok(
        rows.some((row) => row.startsWith("45,003|5|old();")),
        rows.join("\n"),
      );
    });

    it("draws what has vanished, in another colour than what rose", "view=flame", async (page) => {
      const style = (name) => page.locator(".patch", { hasText: name }).getAttribute("style");
      assert.match(await style("old-45,002"), /--fell\) 100%/);
      assert.match(await style("step+5,002"), /--rose/);
    });
  },
  ["--base", "base.quern"],
);

const growing = record("tests/programs/growing.c", {
  flags: ["-O1", "-fno-math-errno"],
  words: ["2"],
});
quern(
  "scale",
  "-o",
  "sizes.quern",
  "--sizes",
  "32,64,128,256",
  `${growing.replace(/\.quern$/, "")} {n}`,
);

describeViewer("growth", "sizes.quern", (it) => {
  it("plots the function that will dominate, and selects it", "", async (page) => {
    assert.match(await page.getByRole("status").first().textContent(), /^square will dominate/);
    await page.getByRole("table", { name: "Growth" }).getByText("square", { exact: true }).click();
    assert.equal(await selectedName(page), "square");
    const heights = await page
      .locator(".growth .chosen circle")
      .evaluateAll((points) => points.map((point) => point.cy.baseVal.value));
    const [a, b, c, d] = heights;
    assert.ok(a > b && Math.abs(a - b - (c - d)) < 0.1, `${heights} are not on a line`);
  });
});
