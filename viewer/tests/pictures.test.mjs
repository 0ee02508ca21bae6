// All callers and callees, the call graph, the flame graph and the maps.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import {
  describeViewer,
  grouped,
  press,
  quernJson,
  ROOT,
  record,
  rowsOf,
  selectByName,
  selectedName,
  settle,
  write,
} from "./harness.mjs";

const picture = (page) => page.getByRole("application");
const patch = (page, name) => picture(page).locator(".patch", { hasText: name }).first();

/** For each element in the picture, the texts within it. */
async function textsOf(page, selector) {
  await settle(page);
  return picture(page)
    .locator(selector)
    .evaluateAll((elements) =>
      elements.map((element) =>
        [...element.childNodes]
          .map((child) => child.textContent)
          .filter(Boolean)
          .join(" "),
      ),
    );
}

async function savedSvg(page) {
  const download = page.waitForEvent("download");
  await page.getByRole("button", { name: "Save SVG" }).click();
  return page.evaluate(
    (text) => {
      const svg = new DOMParser().parseFromString(text, "image/svg+xml");
      return {
        tags: [...new Set([...svg.querySelectorAll("*")].map(({ tagName }) => tagName))].sort(),
        names: [...svg.querySelectorAll(".name")].map(({ textContent }) => textContent).sort(),
      };
    },
    readFileSync(await (await download).path(), "utf8"),
  );
}

const SVG_TAGS = ["g", "path", "rect", "svg", "text", "title"];

// Its figures are worked out at the top of the file.
describeViewer(
  "pictures of a small import",
  join(ROOT, "tests/cli/profiles/shop.callgrind"),
  (it) => {
    it(
      "draws, walks and saves the call graph",
      "view=graph&detail=all_calls&numbers=absolute",
      async (page) => {
        assert.deepEqual(await textsOf(page, ".node"), [
          "compare 300",
          "qsort 300",
          "Cart::total 300",
        ]);
        const callers = await rowsOf(page, "all_callers");
        assert.deepEqual(callers.map((row) => `${row.Caller} ${row["Incl."]}`).sort(), [
          "Cart::total 300",
          "main 300",
          "qsort 300",
        ]);
        await page.getByLabel("Callers", { exact: true }).selectOption("all");
        await settle(page);
        await press(picture(page), "ArrowLeft", "ArrowLeft", "ArrowLeft", "Enter");
        assert.equal(await selectedName(page), "main");
        assert.match((await textsOf(page, ".node")).join(), /depth 150 ↻/);
        assert.ok((await textsOf(page, ".count")).includes("5×"));

        await page.getByLabel("Least function").selectOption("20");
        await settle(page);
        const names = ["Cart::add", "Cart::total", "main", "malloc", "qsort"];
        assert.deepEqual(await savedSvg(page), { tags: SVG_TAGS, names });

        const overview = page.getByRole("img", { name: "Overview" });
        assert.equal(await overview.count(), 0);
        await press(picture(page), ..."+++++");
        assert.equal(await overview.count(), 1);
        await press(picture(page), "Escape");
        const node = picture(page).locator(".node", { hasText: "qsort" });
        const [before, room] = [await node.boundingBox(), await picture(page).boundingBox()];
        await page.mouse.move(room.x + 60, room.y + 5);
        await page.mouse.down();
        await page.mouse.move(room.x + 30, room.y + 5);
        await page.mouse.up();
        assert.equal(Math.round(before.x - (await node.boundingBox()).x), 30);
        await node.dblclick();
        assert.equal(await selectedName(page), "qsort");
      },
    );

    it(
      "zooms and searches the flame graph",
      "view=flame&numbers=absolute&second=Dr",
      async (page) => {
        const whole = await textsOf(page, ".patch");
        assert.deepEqual(whole, [
          "all 1,000",
          "main 1,000",
          "Cart::total 540",
          "qsort 500",
          "compare 300",
          "Cart::add 250",
          "malloc 150",
          "depth 150",
          "malloc 50",
        ]);
        assert.deepEqual(await textsOf(page, ".chosen"), ["compare 300"]);
        const width = async (name) => (await patch(page, name).boundingBox()).width;
        assert.equal(Math.round((100 * (await width("Cart::add"))) / (await width("main"))), 25);
        assert.ok(await page.getByText("~ Estimate").isVisible());
        await patch(page, "Cart::add").hover();
        assert.match(
          await page.getByRole("tooltip").innerText(),
          /On this path\s+250 \(25.00%\)\s+30 /,
        );

        await page.getByLabel("Search the flame graph").fill("MALL");
        assert.equal((await textsOf(page, ".found")).length, 2);
        assert.equal(await page.locator(".flame-matches").textContent(), "200 matched");

        await patch(page, "Cart::add").click();
        assert.deepEqual(await textsOf(page, ".patch:not(.above)"), [
          "Cart::add 250",
          "malloc 150",
        ]);
        await press(picture(page), "Escape");
        assert.deepEqual(await textsOf(page, ".patch"), whole);
        await press(picture(page), "ArrowDown", "ArrowDown", "ArrowRight", "Enter");
        assert.equal(await selectedName(page), "Cart::add");
        await patch(page, "qsort").dblclick();
        assert.equal(await selectedName(page), "qsort");

        await page.getByRole("button", { name: "Bottom-up" }).click();
        await page.getByRole("button", { name: "Selection", exact: true }).click();
        assert.deepEqual(await textsOf(page, ".patch"), [
          "qsort 500",
          "Cart::total 500",
          "main 500",
        ]);
      },
    );

    it("nests the maps", "view=caller_map&numbers=absolute", async (page) => {
      await selectByName(page, "malloc");
      assert.deepEqual(await textsOf(page, ".patch"), [
        "malloc 200",
        "Cart::add 150",
        "main 150",
        "main 50",
      ]);
      await press(picture(page), "ArrowDown", "ArrowRight", "Enter");
      assert.equal(await selectedName(page), "main");
      await page.getByRole("tab", { name: "Callee map" }).click();
      await settle(page);
      const area = async (name) => {
        const { width, height } = await patch(page, name).boundingBox();
        return width * height;
      };
      assert.ok(
        Math.abs((await area("Cart::total")) / (await area("Cart::add")) - 540 / 250) < 0.05,
      );
      await patch(page, "compare").dblclick();
      assert.equal(await selectedName(page), "compare");
    });
  },
);

const MARKUP = "<svg onload=x()></script>&";
const source = write(
  "paths.c",
  `volatile int sink;
__attribute__((noipa)) void leaf(int n) { while (n--) sink++; }
static inline __attribute__((always_inline)) void twice(int n) { leaf(n); leaf(n); }
__attribute__((noipa)) void odd(int n);
__attribute__((noipa)) void even(int n) { twice(9000); if (n) odd(n - 1); sink++; }
__attribute__((noipa)) void odd(int n) { leaf(5000); even(n - 1); sink++; }
int main(void) { even(20); return 0; }
`,
);
const paths = record(source);

describeViewer("pictures of a recording", paths, (it) => {
  it(
    "agrees with the report under recursion",
    "view=graph&detail=all_calls&numbers=absolute",
    async (page) => {
      const { functions } = quernJson("report", paths);
      const cost = (name) => grouped(functions.find((row) => row.name === name).inclusive.Ir);
      await selectByName(page, "main");
      const callees = await rowsOf(page, "all_callees");
      const nodes = await textsOf(page, ".node");
      for (const name of ["even", "odd", "leaf"]) {
        assert.equal(callees.find((row) => row.Callee === name)["Incl."], cost(name));
        assert.ok(nodes.includes(`${name} ${cost(name)}`), name);
      }
      assert.equal(await picture(page).locator(".edge.recursive").count(), 2);
      await page.getByRole("tab", { name: "Flame graph" }).click();
      assert.ok((await textsOf(page, ".patch")).includes(`main ${cost("main")}`));
      await page.getByLabel("Search the flame graph").fill("odd");
      await settle(page);
      assert.equal(await page.locator(".flame-matches").textContent(), `${cost("odd")} matched`);

      await page.getByRole("tab", { name: "Callee map" }).click();
      await selectByName(page, "even");
      await page.getByRole("tab", { name: "Callers and callees", exact: true }).click();
      await page
        .getByRole("region", { name: "callees", exact: true })
        .getByText("twice")
        .dblclick();
      assert.match((await textsOf(page, ".patch")).join(), /^twice [\d,]+,leaf [\d,]+$/);
    },
  );
});

const hostile = write(
  "markup.callgrind",
  `events: Ir\nfn=main\n1 1\ncfn=${MARKUP}\ncalls=1 1\n1 9\nfn=${MARKUP}\n1 9\n`,
);

describeViewer("pictures of markup", hostile, (it) => {
  it("keeps names as text", "view=graph&full_names=1", async (page) => {
    assert.deepEqual(await savedSvg(page), { tags: SVG_TAGS, names: [MARKUP, "main"] });
    for (const name of ["Flame graph", "Callee map"]) {
      await page.getByRole("tab", { name }).click();
      assert.deepEqual(await textsOf(page, ".chosen"), [`${MARKUP} 90.00%`]);
    }
  });
});

describeViewer(
  "pictures without calls",
  write("flat.callgrind", "events: Ir\nfn=main\n1 1\n"),
  (it) => {
    it("says what to run", "", async (page) => {
      for (const name of ["Call graph", "Flame graph", "Callee map", "Caller map"]) {
        await page.getByRole("tab", { name }).click();
        await settle(page);
        assert.match(
          await page.getByRole("tabpanel", { name }).textContent(),
          /no calls.*quern count/,
        );
      }
    });
  },
);
