// Usage: node speedscope.mjs PAGE FILE. Prints the cells of the first rows of speedscope's table.
import { pathToFileURL } from "node:url";
import { launchChromium } from "../../../viewer/tests/chromium.mjs";

const [index, file] = process.argv.slice(2);
const browser = await launchChromium();
try {
  const page = await browser.newPage();
  await page.goto(pathToFileURL(index).href);
  await page.setInputFiles("input[type=file]", file);
  await page.getByText("Sandwich").click();
  await page.waitForSelector("tr:has(td)");
  for (const row of await page.locator("tr:has(td)").all()) {
    console.log((await row.locator("td").allInnerTexts()).map((cell) => cell.trim()).join("|"));
  }
} finally {
  await browser.close();
}
