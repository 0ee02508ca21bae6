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
  });
});
