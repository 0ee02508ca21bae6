// Exact call paths. tests/cli/call_paths.bats lists the profile's figures.
import assert from "node:assert/strict";
import { join } from "node:path";
import {
  describeViewer,
  press,
  ROOT,
  rowsOf,
  selectByName,
  selectedName,
  settle,
} from "./harness.mjs";

const table = (page) => page.getByRole("region", { name: "paths" });

async function listed(page) {
  const rows = await rowsOf(page, "paths");
  return rows.map((row) => `${row.Function} ${row["Incl."] ?? row.Cost}`).join(", ");
}

async function patches(page) {
  await settle(page);
  return (await page.locator(".patch").allTextContents()).join(" ");
}

describeViewer("exact paths", join(ROOT, "tests/files/version-1-stacks.quern"), (it) => {
  it("unfolds the tree", "view=tree&numbers=absolute&thread=0", async (page) => {
    const rest = "walk ↻ 150, load 120, copy 100, [merged calls] 50";
    const sorting = "sort 240, compare 200";
    assert.equal(
      await listed(page),
      `all 900, main 850, save 330, copy 300, flush 80, ${sorting}, ${rest}`,
    );
    await press(table(page), "Home", "ArrowRight", "ArrowRight", "ArrowLeft", "End", " ");
    const changed = `all 900, main 850, save 330, ${sorting}, ${rest}, compare 50`;
    assert.equal(await listed(page), changed);
    await page.reload();
    assert.equal(await listed(page), changed);
    await press(table(page), "End", "ArrowUp", "ArrowUp", "ArrowLeft", "Enter");
    assert.equal(await selectedName(page), "load");

    await page.getByRole("button", { name: "Bottom-up" }).click();
    await page.getByRole("button", { name: "Unfold copy" }).click();
    assert.match(await listed(page), /^all 900, copy 320, save 220, load 100, compare 250, walk/);
    assert.equal((await rowsOf(page, "paths"))[3].Calls, "4");
    await page.getByRole("button", { name: "Selection", exact: true }).click();
    assert.equal(await listed(page), "load 120, main 120");
  });

  it("draws no path that did not run", "view=flame&numbers=absolute", async (page) => {
    assert.deepEqual(await page.locator(".accuracy > *").allTextContents(), ["Exact", "50 merged"]);
    await page.locator(".patch", { hasText: "load" }).click();
    assert.equal(await patches(page), "all1,000 main850 load120 copy100");
    await page.goBack();
    await page.locator(".patch", { hasText: "merged" }).click();
    await page.getByLabel("Search the flame graph").fill("comp");
    assert.equal(await patches(page), "all1,000 [merged calls]50 compare50");
    assert.equal(await page.locator(".flame-matches").textContent(), "50 matched");

    await page.getByRole("tab", { name: "Caller map" }).click();
    await selectByName(page, "flush");
    assert.equal(await patches(page), "flush80 copy80 save80 main80");
  });

  it(
    "follows formulas and hiding",
    "view=tree&tree=callers&numbers=absolute&hide=copy&formula=X%3DIr%2B10*Dr&event=X",
    async (page) => {
      assert.match(await listed(page), /^all 2,000, compare 500, flush 480, walk ↻ 300, save 280/);
    },
  );
});

describeViewer("estimated paths", join(ROOT, "tests/cli/profiles/shop.callgrind"), (it) => {
  it("points to --stacks", "view=tree&numbers=absolute", async (page) => {
    assert.match(await listed(page), /^all 1,000, main 1,000, Cart::total 540, qsort 500/);
    assert.equal(await page.locator(".accuracy").textContent(), "~ EstimateExact with --stacks");
  });
});
