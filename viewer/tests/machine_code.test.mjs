// Machine code, alone and beside its source.
import assert from "node:assert/strict";
import {
  describeViewer,
  grouped,
  quernJson,
  record,
  region,
  rowsOf,
  selectByName,
  selectedName,
  settle,
  write,
} from "./harness.mjs";

const CODE = "machine code";
const squeezed = (text) =>
  text
    .replace(/0x[0-9a-f]+/, "X ")
    .replace(/\s+/g, " ")
    .trim();

async function atCursor(page, name, cell) {
  await settle(page);
  return (await region(page, name).locator(`tr[aria-current=true] ${cell}`).textContent()).trim();
}

// Assembled with -g, so that each instruction has a line of its own.
const PROGRAM = write(
  "loop.s",
  `  .globl main
  .type main, @function
main:
  mov $100, %ecx
1:
  call step
  test %ecx, %ecx
  jns 2f
  ud2
2:
  dec %ecx
  jnz 1b
  call far
  xor %eax, %eax
  ret
  .size main, . - main
  .type step, @function
step:
  ret
  .size step, . - step
  .type far, @function
far:
${"  nop\n".repeat(1000)}  ret
  .size far, . - far
  .section .note.GNU-stack, "", @progbits
`,
);
const PROFILE = record(PROGRAM);

describeViewer("machine code", PROFILE, (it) => {
  it("counts instructions, jumps and calls", "view=code&numbers=absolute", async (page) => {
    await selectByName(page, "main");
    const rows = await rowsOf(page, CODE);
    assert.deepEqual(
      rows.map((row) => [row["Incl."], row.Self, squeezed(row.Instruction)]),
      [
        ["1", "1", "mov $X ,%ecx"],
        ["200", "100", "call X →step 100 calls, 1.0 each"],
        ["100", "100", "test %ecx,%ecx"],
        ["100", "100", "jns X taken 100 of 100"],
        ["", "", "ud2"],
        ["100", "100", "dec %ecx"],
        ["100", "100", "jne X taken 99 of 100"],
        ["1,002", "1", "call X →far 1 call"],
        ["1", "1", "xor %eax,%eax"],
        ["1", "1", "ret"],
      ],
    );
    const { instructions } = quernJson("annotate", PROFILE, "main", "--asm", "--all");
    assert.deepEqual(
      new Set(rows.filter(({ Self }) => Self).map((row) => `${row.Address} ${row["Incl."]}`)),
      new Set(instructions.map(({ address, inclusive }) => `${address} ${grouped(inclusive.Ir)}`)),
    );
    assert.deepEqual(await region(page, CODE).locator(".idle .code-text").allTextContents(), [
      "ud2",
    ]);
    // The loop runs along six rows, and the jump within it along three.
    const lanes = await region(page, CODE)
      .locator(".arrows")
      .evaluateAll((all) => all.map((arrows) => arrows.childElementCount));
    assert.deepEqual(lanes, [0, 1, 1, 2, 2, 2, 1, 0, 0, 0]);

    await region(page, CODE).getByText("taken 99 of 100").dblclick();
    assert.equal(await atCursor(page, CODE, ".position"), rows[1].Address);
    await page.keyboard.press("Enter");
    assert.equal(await selectedName(page), "step");
    await page.goBack();
    await page.goBack();
    assert.equal(await atCursor(page, CODE, ".position"), rows[6].Address);
  });

  it("keeps cursors and scrolling together", "view=both", async (page) => {
    await selectByName(page, "main");
    await region(page, "source").getByText("dec", { exact: true }).click();
    assert.match(await atCursor(page, CODE, ".code-text"), /^dec/);
    assert.equal(await region(page, CODE).locator(".marked").count(), 1);
    await region(page, CODE).getByText("test", { exact: true }).click();
    assert.equal(await atCursor(page, "source", ".position"), "7");

    await selectByName(page, "far");
    await region(page, CODE).focus();
    await page.keyboard.press("End");
    assert.equal(await atCursor(page, CODE, ".code-text"), "ret");
    assert.equal(await atCursor(page, "source", ".position"), "1023");
    assert.ok((await rowsOf(page, CODE)).length <= 150);

    // The two have a row for each line, so they should come to rest at about the same place.
    for (const [leader, follower, top] of [
      [CODE, "source", 5000],
      ["source", CODE, 12000],
    ]) {
      await region(page, leader).evaluate((box, to) => box.scrollTo(0, to), top);
      const box = await region(page, follower).elementHandle();
      await page.waitForFunction(([it, to]) => Math.abs(it.scrollTop - to) < 250, [box, top]);
      await settle(page);
      assert.equal(await region(page, leader).evaluate((it) => it.scrollTop), top);
    }
  });
});

const BARE = write("bare.c", "int main(void) { for (volatile int i = 0; i < 999; i++); }\n");

describeViewer("no debug data", record(BARE, { flags: ["-g0"] }), (it) => {
  it("opens on the machine code, and says how to get lines", "", async (page) => {
    assert.equal(await selectedName(page), "main");
    assert.match((await rowsOf(page, CODE)).at(-1).Instruction, /^ret/);
    await page.getByText(/No source lines: bare .*-g/).waitFor();
  });
});
