// History, the keyboard, panes and themes.
import assert from "node:assert/strict";
import { join } from "node:path";
import { describeViewer, ROOT, selectByName, selectedName, settle } from "./harness.mjs";

describeViewer("habits", join(ROOT, "tests/cli/profiles/shop.callgrind"), (it) => {
  it("keeps its state in the address", "", async (page) => {
    await selectByName(page, "main");
    await page.getByRole("tab", { name: "Events" }).click();
    await page.reload();
    assert.equal(await selectedName(page), "main");
    assert.equal(
      await page.getByRole("tab", { name: "Events" }).getAttribute("aria-selected"),
      "true",
    );
    await page.goBack();
    await page.goBack();
    assert.equal(await selectedName(page), "compare");
    await page.goForward();
    assert.equal(await selectedName(page), "main");
  });

  it("works by keyboard", "", async (page) => {
    const afterKeys = async (...keys) => {
      for (const key of keys) {
        await page.keyboard.press(key);
        await settle(page);
      }
      return selectedName(page);
    };
    assert.equal(await afterKeys("u"), "qsort");
    assert.equal(await afterKeys("u", "u", "d"), "Cart::total");
    assert.equal(await afterKeys("/", "c", "a", "r", "t", ":", "Enter"), "Cart::add");
    assert.equal(await afterKeys("ArrowDown"), "Cart::total");
    assert.equal(await afterKeys("P", "P", "ArrowDown", "Enter"), "main");
    await afterKeys("4");
    assert.equal(
      await page.getByRole("tab", { selected: true }).first().textContent(),
      "Call graph",
    );
  });

  it("remembers panes and the theme", "", async (page) => {
    const look = () =>
      page.evaluate(() => [
        Math.round(document.querySelector("nav").offsetWidth / 10),
        getComputedStyle(document.body).colorScheme,
      ]);
    const { x, y } = await page.getByLabel("Resize list").boundingBox();
    await page.mouse.move(x, y + 100);
    await page.mouse.down();
    await page.mouse.move(300, y + 100);
    await page.mouse.up();
    await page.getByLabel("Switch to the dark theme").click();
    await page.reload();
    await settle(page);
    assert.deepEqual(await look(), [30, "dark"]);
  });

  it("keeps names in sight beside two events", "numbers=absolute&second=Ir", async (page) => {
    await page.setViewportSize({ width: 1000, height: 700 });
    await selectByName(page, "qsort");
    for (const name of ["functions", "callers", "callees"]) {
      const table = page.getByRole("region", { name, exact: true });
      const [pane, text] = [
        await table.boundingBox(),
        await table.locator("td.text").first().boundingBox(),
      ];
      assert.ok(text.width >= 100 && text.x + text.width <= pane.x + pane.width + 1, name);
    }
  });

  it("explains every column", "", async (page) => {
    for (const tab of await page.getByRole("tab").all()) {
      await tab.click();
      await settle(page);
      assert.deepEqual(await page.locator("th:not([title])").allTextContents(), []);
    }
  });

  it("offers a way out of an address that does not fit", "select=f999", async (page) => {
    await page.getByText("the profile has no function 'f999'").waitFor();
    await page.getByText("Start afresh").click();
    assert.equal(await selectedName(page), "compare");

    await selectByName(page, "main");
    await page.evaluate(() => location.assign(`${location.hash}&event=Gone`));
    await page.getByText("no event is named 'Gone'").waitFor();
    await page.getByText("Show the usual event").click();
    assert.equal(await selectedName(page), "main");
  });
});
