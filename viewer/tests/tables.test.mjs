// The flat profile, callers and callees, events and threads.
import assert from "node:assert/strict";
import { join } from "node:path";
import {
  describeViewer,
  grouped,
  quernJson,
  ROOT,
  record,
  region,
  rowsOf,
  selectByName,
  selectedName,
  settle,
  write,
} from "./harness.mjs";

const pick = (rows, ...columns) => rows.map((row) => columns.map((column) => row[column]));

// Its figures are worked out at the top of the file.
describeViewer("a small import", join(ROOT, "tests/cli/profiles/shop.callgrind"), (it) => {
  it("opens on the user's costliest function, and sorts", "", async (page) => {
    assert.equal(await selectedName(page), "compare");
    assert.deepEqual((await rowsOf(page, "functions"))[0], {
      "Incl.": "30.00%",
      Self: "30.00%",
      Calls: "20",
      Function: "compare",
      Location: "cart.cc:9",
    });
    await page.getByRole("button", { name: "Incl." }).click();
    assert.deepEqual(pick(await rowsOf(page, "functions"), "Function", "Incl.").slice(0, 3), [
      ["main", "100.00%"],
      ["Cart::total", "54.00%"],
      ["qsort", "50.00%"],
    ]);
    await page.getByRole("button", { name: "Incl." }).click();
    assert.equal((await rowsOf(page, "functions")).at(-1).Function, "main");
  });

  it(
    "searches whatever the case, groups, and shows full names",
    "numbers=absolute",
    async (page) => {
      await page.getByRole("searchbox").fill("CART::*t");
      assert.deepEqual(pick(await rowsOf(page, "functions"), "Function"), [["Cart::total"]]);
      await page.getByRole("searchbox").fill("nothing");
      await page.getByText("Nothing here matches “nothing”.").waitFor();
      await page.getByRole("searchbox").fill("");

      await page.getByLabel("Group", { exact: true }).selectOption("class");
      assert.deepEqual(pick(await rowsOf(page, "groups"), "Class", "Self"), [
        ["(no class)", "860"],
        ["Cart", "140"],
      ]);
      await region(page, "groups").getByText("Cart").click();
      await page.getByLabel("Full names").check();
      assert.deepEqual(pick(await rowsOf(page, "functions"), "Function"), [
        ["Cart::add(int)"],
        ["Cart::total()"],
      ]);

      for (const [grouping, name] of [
        ["object", "libc.so.6"],
        ["file", "msort.c"],
      ]) {
        await page.getByLabel("Group", { exact: true }).selectOption(grouping);
        await region(page, "groups").getByText(name).click();
        assert.deepEqual(
          pick(await rowsOf(page, "functions"), "Function").flat(),
          grouping === "file" ? ["qsort"] : ["qsort", "malloc"],
        );
      }
    },
  );

  it("lists callers and callees, relative to the selection", "numbers=selection", async (page) => {
    await selectByName(page, "malloc");
    assert.deepEqual(await rowsOf(page, "callers"), [
      {
        Cost: "75.00%",
        Calls: "3",
        "Per call": "50.0",
        Caller: "Cart::add",
        Line: "3",
      },
      { Cost: "25.00%", Calls: "1", "Per call": "50.0", Caller: "main", Line: "5" },
    ]);
    await region(page, "callers").getByText("Cart::add").dblclick();
    assert.deepEqual(await rowsOf(page, "callees"), [
      { Cost: "60.00%", Calls: "3", "Per call": "50.0", Callee: "malloc" },
    ]);
  });

  it("derives events by formula", "detail=events&numbers=absolute", async (page) => {
    const define = async (formula) => {
      await page.getByLabel("New event").fill(formula);
      await page.getByRole("button", { name: "Add" }).click();
      await settle(page);
    };
    await define("Slow = Ir + 10 * Dx");
    assert.match(await page.getByRole("alert").textContent(), /name of an event at 'Dx'/);
    await define("Slow = Ir + 10 * Dr");
    await define("Reads = Dr / Ir");
    assert.deepEqual(pick(await rowsOf(page, "events"), "Event", "Self", "Total"), [
      ["Ir", "300", "1,000"],
      ["Dr", "7", "129"],
      ["Slow", "370", "2,290"],
      ["Reads", "0.0233", "0.1290"],
    ]);
    await page.getByLabel("Event", { exact: true }).selectOption("Slow");
    await page.getByLabel("Second event").selectOption("Reads");
    assert.deepEqual(
      pick(await rowsOf(page, "functions"), "Function", "Self Slow", "Self Reads")[0],
      ["depth", "1,050", "0.6000"],
    );
    assert.equal(await selectedName(page), "compare");
    await page.getByLabel("Remove Slow").click();
    assert.equal((await rowsOf(page, "functions"))[0]["Self Ir"], "300");
  });

  it("hides a library in its callers", "numbers=absolute", async (page) => {
    await selectByName(page, "malloc");
    await page.getByRole("searchbox").fill("");
    await page.getByRole("button", { name: "Hide…" }).click();
    await page.getByLabel("libc.so.6").check();
    await page.keyboard.press("Escape");
    assert.deepEqual(pick(await rowsOf(page, "functions"), "Function", "Self"), [
      ["compare", "300"],
      ["Cart::add", "250"],
      ["Cart::total", "240"],
      ["depth", "150"],
      ["main", "60"],
    ]);
    await page.getByText("malloc is hidden in its callers.").first().waitFor();
    await page.getByRole("button", { name: "Hiding libc.so.6" }).click();
    assert.equal((await rowsOf(page, "functions")).length, 7);
  });
});

// main calls a, and a and b call each other twice over: a, b, a, b.
const CYCLE = `events: Ir
fn=main
1 9007199254740993
cfn=a
calls=1 1
1 60
fn=a
1 20
cfn=b
calls=2 1
1 70
fn=b
1 40
cfn=a
calls=1 1
1 30
`;

describeViewer("an import with a cycle", write("cycle.callgrind", CYCLE), (it) => {
  it(
    "gathers the cycle, and keeps all digits",
    "numbers=absolute&functions_sort=name",
    async (page) => {
      const costs = async () => pick(await rowsOf(page, "functions"), "Function", "Incl.");
      const main = ["main", "9,007,199,254,741,053"];
      assert.deepEqual(await costs(), [["a", "60"], ["b", "~60"], main]);
      await page.getByLabel("Cycles").check();
      assert.deepEqual(await costs(), [["<cycle 1>", "60"], ["a", "20"], ["b", "40"], main]);

      await selectByName(page, "<cycle 1>");
      await page.getByText("A cycle has no code of its own").waitFor();
      const members = (await rowsOf(page, "source")).slice(1);
      assert.deepEqual(pick(members, "Source", "Incl."), [
        ["→b", "40"],
        ["→a 1 call", "20"],
      ]);
      await page.getByLabel("Cycles").uncheck();
      assert.equal(await selectedName(page), "main");
      await page.goBack();
      assert.equal(await selectedName(page), "<cycle 1>");
    },
  );
});

const objects = record("tests/programs/objects.cpp");
const cells = ({ self, inclusive, estimated }) => [
  grouped(self.Ir),
  (estimated.includes("inclusive") ? "~" : "") + grouped(inclusive.Ir),
];

describeViewer("a recording", objects, (it) => {
  it(
    "has the report's figures from the first row to the last",
    "numbers=absolute",
    async (page) => {
      const expected = quernJson("report", objects).functions.map(cells);
      const shown = async () => pick(await rowsOf(page, "functions"), "Self", "Incl.");
      assert.deepEqual((await shown()).slice(0, 5), expected.slice(0, 5));
      await region(page, "functions").press("Home");
      assert.deepEqual((await shown()).slice(0, 25), expected.slice(0, 25));
      await region(page, "functions").press("End");
      assert.deepEqual((await shown()).slice(-25), expected.slice(-25));
      const last = (await rowsOf(page, "functions")).at(-1);
      assert.equal(await selectedName(page), last.Function);
    },
  );

  it("selects an inlined function", "numbers=absolute&by=inline", async (page) => {
    await page.getByRole("searchbox").fill("push_back");
    await settle(page);
    await region(page, "functions").locator("tbody tr").first().click();
    const { inlined } = quernJson("report", objects, "--by", "inline");
    const [self, inclusive] = cells(inlined.find((row) => row.name.endsWith("push_back")));
    assert.match(await selectedName(page), /push_back.*inlined/);
    assert.match(
      await page.locator("main dl").textContent(),
      RegExp(`^Inclusive${inclusive} .*Self${self} `),
    );
    assert.deepEqual(pick(await rowsOf(page, "callers"), "Caller", "Cost"), [
      ["maininlined", inclusive],
    ]);
  });
});

const workers = record("tests/programs/workers.c", { words: ["1", "3", "1000"] });

describeViewer("threads", workers, (it) => {
  it("are chosen one by one", "detail=threads&search=tick", async (page) => {
    const calls = async () =>
      (await rowsOf(page, "functions")).find((row) => row.Function === "tick")?.Calls;
    await selectByName(page, "tick");
    assert.equal(await calls(), "3,000");
    await page.getByLabel("Thread 3 of part 1").uncheck();
    assert.equal(await calls(), "2,000");
    await page.getByTitle("Show only this thread").first().click();
    await page.getByText("tick did not run in the chosen threads.").waitFor();
    await page.getByRole("button", { name: "Only 1 of 4 threads" }).click();
    assert.equal(await calls(), "3,000");
  });
});
