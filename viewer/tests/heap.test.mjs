// The heap over time. Its figures are those of the files, worked out by hand.
import assert from "node:assert/strict";
import { join } from "node:path";
import { describeViewer, ROOT, record, rowsOf, selectedName, settle } from "./harness.mjs";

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
  it("opens on the peak, and follows keys and the pointer", "holders=own", async (page) => {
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
    await page.mouse.move(0, 0);
    assert.equal(await momentOf(page), "5,000 bytes live after 0 ms");
  });

  it("charges hidden code to its callers", "hide=Cart*&holders=allocator", async (page) => {
    assert.equal((await legendOf(page))[1], "(below main): 250 B");
  });
});

const flags = ["-O1", "-std=gnu++20", `-I${ROOT}/include`];
const recorded = record("tests/programs/allocating.cpp", {
  flags,
  words: ["events"],
  recorder: "heap",
});

describeViewer("a recorded heap", recorded, (it) => {
  it("lists the lines that are live at a moment that is kept", "", async (page) => {
    assert.match((await legendOf(page))[0], /^spike allocating.cpp:\d+: 47.7 MiB$/);
    const plot = page.getByRole("application", { name: "Heap over time" });
    await plot.press("End");
    await plot.press("Enter");
    await page.reload();
    assert.ok(
      (await legendOf(page)).some((row) => /^leak allocating.cpp:\d+: 1.21 KiB$/.test(row)),
    );
  });

  it("draws allocations and temporaries over time", "heap=allocations", async (page) => {
    assert.match(
      (await legendOf(page)).join(),
      /^Allocations so far: 102,0\d\d,Temporaries so far: 101,01\d$/,
    );
  });

  it("opens on the function of the costliest site", "", async (page) => {
    assert.equal(await selectedName(page), "temporaries");
  });

  it("lists sites, and leads to their lines", "detail=sites&numbers=absolute", async (page) => {
    const [first] = await rowsOf(page, "sites");
    assert.deepEqual(
      [first.Allocations, first["Mean size"], first.Lifetime, first["Allocated for"]],
      ["100,000", "16 B", "temporary", "temporaries"],
    );
    await page.getByRole("region", { name: "sites" }).getByText("At the peak").click();
    assert.equal((await rowsOf(page, "sites"))[0]["Allocated for"], "spike");
    await page.getByRole("region", { name: "sites" }).getByText("growth").click();
    assert.equal(await selectedName(page), "growth");
  });

  it("has histograms with the selection's part", "detail=sizes", async (page) => {
    await settle(page);
    const cellsOf = (name) => page.getByRole("row", { name }).getByRole("cell").allTextContents();
    // Besides the loops' 102,000, one call of calloc asks for 10 bytes.
    assert.deepEqual(await cellsOf("≤ 16 B"), ["102,001", "100,000", ""]);
    assert.equal((await cellsOf("temporary"))[1], "100,000");
  });
});
