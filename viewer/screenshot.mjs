// Usage: node screenshot.mjs PAGE PICTURE. Photographs a one-file report as it first opens.
import { pathToFileURL } from "node:url";
import { launchChromium } from "./tests/chromium.mjs";

const [file, path] = process.argv.slice(2);
const browser = await launchChromium();
try {
  const page = await browser.newPage({ viewport: { width: 1200, height: 620 } });
  await page.goto(pathToFileURL(file).href);
  await page.waitForSelector("body[aria-busy=false] .listing tr[aria-current]");
  await page.screenshot({ path });
} finally {
  await browser.close();
}
