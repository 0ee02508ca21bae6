// The heap over time. Its figures are those of the files, worked out by hand.
import assert from "node:assert/strict";
import { join } from "node:path";
import { describeViewer, ROOT, selectedName, settle } from "./harness.mjs";

async function legendOf(page) {
  await settle(page);
  return page.locator(".heap-row").evaluateAll((rows) =>
    rows.map((row) =>
      [...row.children]
        .slice(1)
        .map((cell) => cell.textContent)
        .join(": "),
    ),
  );
}

const momentOf = (page) => page.getByRole("status", { name: "Moment" }).textContent();

describeViewer("the heap", join(ROOT, "tests/fuzz/seeds/massif/odd.out"), (it) => {
  it("opens on the peak, and follows keys and the pointer", "", async (page) => {
    assert.equal(await momentOf(page), "1,000 bytes at the peak after 20 ms");
    const legend = await legendOf(page);
    assert.deepEqual(legend.slice(0, 2), ["walk: 400 B", "Cart::operator(): 300 B"]);
    assert.deepEqual(legend.slice(-2), ["Stacks: 400 B", "In or under walk: 400 B"]);

    const plot = page.getByRole("application", { name: "Heap over time" });
    await plot.press("ArrowRight");
    assert.ok((await legendOf(page)).includes("late: 100 B"));

    // The first snapshot has no tree, so it takes the shares of the next: 40% of 5,000 bytes.
    const { height } = await plot.boundingBox();
    const position = { x: 100, y: height - 30 };
    await plot.hover({ position });
    assert.equal((await legendOf(page))[0], "walk: ~1.95 KiB");
    assert.equal(await momentOf(page), "5,000 bytes live after 0 ms");

    await page.getByRole("region", { name: "Holders" }).getByText("Cart::operator()").click();
    assert.equal(await selectedName(page), "Cart::operator()");
    assert.equal((await legendOf(page)).at(-1), "In or under Cart::operator(): 300 B");
    await plot.click({ position });
    assert.equal(await selectedName(page), "walk");
  });

  it("charges hidden code to its callers", "hide=Cart*&holders=allocator", async (page) => {
    assert.equal((await legendOf(page))[1], "(below main): 250 B");
  });
});
