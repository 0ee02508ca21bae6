// The source view.
import assert from "node:assert/strict";
import { utimesSync } from "node:fs";
import {
  describeViewer,
  FOLDER,
  grouped,
  quernJson,
  record,
  rowsOf,
  selectByName,
  selectedName,
  settle,
  write,
} from "./harness.mjs";

const source = (page) => page.getByRole("region", { name: "source", exact: true });
const figures = async (page) =>
  (await rowsOf(page, "source")).map((row) => [row["Incl."], row.Self, row.Line, row.Source]);

async function lineAtCursor(page) {
  await settle(page);
  const row = source(page).locator("tr[aria-current=true]");
  const [box, pane] = [await row.boundingBox(), await source(page).boundingBox()];
  const middle = box.y + box.height / 2 - pane.y;
  assert.ok(middle > box.height && middle < pane.height, `at ${middle} of ${pane.height} pixels`);
  return row.locator(".position").textContent();
}

const MARKUP = '\tputs("</script><img src=x onerror=alert(1)><!--");';
const ODD_NAME = "</script><b>bold</b>";
write(
  "odd.c",
  Buffer.concat([
    Buffer.from(
      `\ufeff/* A comment,\r\n${"   which goes on,\r\n".repeat(70)}   if only to here */\r\n`,
    ),
    Buffer.from(`${MARKUP}\r\n\treturn 1; // caf`),
    Buffer.from([0xe9, 13, 10]),
    Buffer.from("}\r\n"),
  ]),
);
write("long.py", Array.from({ length: 3000 }, (_, at) => `x = ${at + 1}\n`).join(""));
const longCosts = Array.from({ length: 3000 }, (_, at) => {
  const hot = { 2500: 900, 10: 800, 1200: 700 }[at + 1];
  return `${at + 1} ${hot ?? 1}`;
});
const LANGUAGES = {
  rs: ["fn f<'a>(x: &'a u8) { return; } // it's", ["fn", "u8", "return"], "// it's"],
  go: ["func f() { defer g() } // it's", ["func", "defer"], "// it's"],
  f90: ["do while (x) ! it's", ["do", "while"], "! it's"],
  f: ["c     it's fixed form", [], "c     it's fixed form"],
  php: ["foreach ($a as $b) # it's", ["foreach", "as"], "# it's"],
};
const languageCosts = Object.entries(LANGUAGES).map(
  ([ending, [text]]) => `fl=${write(`f.${ending}`, `${text}\n`)}\nfn=in_${ending}\n1 1`,
);
write("slight.c", "setup();\nwork();\nslight();\n");
const IMPORTED = write(
  "odd.callgrind",
  `events: Ir Dr
fl=${FOLDER}/odd.c
fn=odd
73 6000 5
cfn=${ODD_NAME}
calls=4 1
73 400 8
74 30 1
0 7
fi=${FOLDER}/gone.h
5 20 2
fl=???
fn=${ODD_NAME}
0 400 8
fl=${FOLDER}/long.py
fn=long
${longCosts.join("\n")}
${languageCosts.join("\n")}
fl=${FOLDER}/slight.c
fn=slight
cfn=setup
calls=1 1
1 1
2 3000
cfn=slight
calls=1 1
3 2
fn=setup
1 1
`,
);
const anHourOn = Date.now() / 1000 + 3600;
utimesSync(`${FOLDER}/long.py`, anHourOn, anHourOn);

describeViewer(
  "imported source",
  IMPORTED,
  (it) => {
    it("shows each file's lines as text, in both events", "numbers=absolute", async (page) => {
      assert.equal(await lineAtCursor(page), "73");
      assert.deepEqual(await figures(page), [
        ["", "", "71", "which goes on,"],
        ["", "", "72", "if only to here */"],
        ["6,400", "6,000", "73", MARKUP.trim()],
        ["400", "", "", `→${ODD_NAME} 4 calls, 100 each`],
        ["30", "30", "74", "return 1; // caf\ufffd"],
        ["", "", "75", "}"],
        ["", "", "", `${FOLDER}/gone.h`],
        ["20", "20", "5", "gone.h:5"],
        ["7", "7", "", "Code with no line"],
      ]);
      assert.equal(await source(page).locator("img, b, script").count(), 0);
      assert.deepEqual(await source(page).locator(".syntax-comment").allTextContents(), [
        "   which goes on,",
        "   if only to here */",
        "// caf\ufffd",
      ]);
      assert.deepEqual(await source(page).locator(".syntax-keyword").allTextContents(), ["return"]);
      await page.getByText(/No source for .*gone\.h.*--source-dir/).waitFor();

      const texts = source(page).locator(".code-text");
      await texts.nth(2).click({ position: { x: 1, y: 9 } });
      await texts.nth(4).click({ position: { x: 99, y: 9 }, modifiers: ["Shift"] });
      const copied = await source(page).evaluate((pane) => {
        const clipboardData = new DataTransfer();
        pane.dispatchEvent(new ClipboardEvent("copy", { clipboardData }));
        getSelection().removeAllRanges();
        return clipboardData.getData("text/plain");
      });
      assert.equal(copied, `${MARKUP}\n\treturn 1; // caf\ufffd\n}`);

      await source(page).getByText(ODD_NAME).dblclick();
      assert.equal(await selectedName(page), ODD_NAME);
      await page.getByText(/No source lines.*-g/).waitFor();
      await page.keyboard.press("2");
      await page.getByText("--dump-instr=yes").waitFor();
      await page.goBack();
      await page.goBack();
      assert.equal(await selectedName(page), "odd");
      assert.match(await source(page).locator("tr[aria-current=true]").textContent(), /4 calls/);

      await page.evaluate(() =>
        location.replace(`${location.hash}&formula=W=Ir%2B10*Dr&event=W&second=Dr`),
      );
      const row = (await rowsOf(page, "source")).find(({ Line }) => Line === "73");
      assert.deepEqual(Object.values(row).slice(0, 4), ["6,530", "6,050", "13", "5"]);
    });

    it("draws little of a long function, and steps through its hot lines", "", async (page) => {
      await selectByName(page, "long");
      assert.equal(await lineAtCursor(page), "2500");
      assert.ok((await figures(page)).length <= 150);
      await page
        .getByText(/newer than the profile.*long\.py/)
        .first()
        .waitFor();
      await source(page).focus();
      for (const [key, line] of [
        ["n", "10"],
        ["n", "1200"],
        ["N", "10"],
        ["ArrowDown", "11"],
        ["End", "3000"],
      ]) {
        await page.keyboard.press(key);
        assert.equal(await lineAtCursor(page), line);
      }
      await page.reload();
      assert.equal(await lineAtCursor(page), "3000");

      // The strip's 160 parts have 19 lines each, and a click goes to the hottest line near it.
      const strip = page.locator(".heat-strip");
      const { height } = await strip.boundingBox();
      await strip.click({ position: { x: 5, y: (height * 1200) / 3000 } });
      assert.equal(await lineAtCursor(page), "1200");

      for (const [ending, [, keywords, comment]] of Object.entries(LANGUAGES)) {
        await selectByName(page, `in_${ending}`);
        const texts = (kind) => source(page).locator(`.syntax-${kind}`).allTextContents();
        assert.deepEqual([await texts("keyword"), await texts("comment")], [keywords, [comment]]);
      }

      await selectByName(page, "slight");
      const texts = async () => (await figures(page)).map(([, , , text]) => text);
      const rest = ["work();", "slight();", "→slight 1 call (1 recursive)"];
      assert.deepEqual(await texts(), ["setup();→ 1", ...rest]);
      await page.getByLabel("List the calls of the line").click();
      assert.deepEqual(await texts(), ["setup();", "→setup 1 callfewer", ...rest]);
    });
  },
  ["--source-dir", FOLDER],
);

const NESTED = write(
  "nested.c",
  `static volatile int sink;
__attribute__((noinline)) void leaf(void) { sink++; }
static inline __attribute__((always_inline)) void inner(void) {
  sink += 3;
  leaf();
}
static inline __attribute__((always_inline)) void outer(int count) {
  for (int i = 0; i < count; i++)
    inner();
}
int main(int argc, char **argv) {
  outer(argc * 1000);
  inner();
  return 0;
}
`,
);
const RECORDED = record(NESTED, { flags: ["-O1"] });

describeViewer("inlined source", RECORDED, (it) => {
  const text = (count) => (count ? grouped(count) : "");
  const annotated = (name) =>
    quernJson("annotate", RECORDED, name, "--all")
      .lines.filter(({ inlined, inclusive }) => !inlined && inclusive.Ir)
      .sort((a, b) => a.line - b.line)
      .map(({ inclusive, self, line, text: code }) => [
        text(inclusive.Ir),
        text(self.Ir),
        `${line}`,
        code.trim(),
      ]);
  const costlyLines = async (page) =>
    (await figures(page)).filter(([cost, , line]) => cost && line);

  it("unfolds to any depth, and agrees with annotate", "numbers=absolute", async (page) => {
    await selectByName(page, "main");
    assert.equal(await lineAtCursor(page), "12");
    await page.getByLabel("List the calls of the line").click();
    assert.deepEqual(await costlyLines(page), annotated("main"));
    const selfSum = async () =>
      (await figures(page)).reduce((sum, [, self]) => sum + Number(self.replaceAll(",", "")), 0);
    const { self } = quernJson("report", RECORDED, "--all").functions.find(
      ({ name }) => name === "main",
    );
    assert.equal(await selfSum(), self.Ir);

    await source(page).getByRole("button", { name: "Unfold outer" }).click();
    await settle(page);
    await source(page).getByRole("button", { name: "Unfold inner" }).first().click();
    // Each run of line 4 loads, adds and stores. Line 5 calls, and leaf does the same and returns.
    const rows = await figures(page);
    const at = rows.findIndex(([, , line]) => line === "4");
    assert.deepEqual(rows.slice(at, at + 3), [
      ["3,000", "3,000", "4", "sink += 3;"],
      ["5,000", "1,000", "5", "leaf();"],
      ["4,000", "", "", "→leaf 1,000 calls, 4.0 each"],
    ]);
    assert.equal(await selfSum(), self.Ir);

    await page.keyboard.press("Enter");
    assert.match(await selectedName(page), /^inner/);
    assert.deepEqual(await costlyLines(page), [
      ["3,003", "3,003", "4", "sink += 3;"],
      ["5,005", "1,001", "5", "leaf();"],
    ]);
    await page.goBack();
    assert.deepEqual(await figures(page), rows);
    await page.keyboard.press("ArrowLeft");
    assert.ok(!(await figures(page)).some(([, , line]) => line === "4"));

    const place = new URLSearchParams({ at_file: NESTED, at_line: "8" });
    await page.evaluate(
      (rest) => location.replace(`#${location.hash.match(/select=\w+/)}&${rest}`),
      `${place}`,
    );
    assert.equal(await lineAtCursor(page), "8");
  });
});
