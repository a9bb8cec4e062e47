// node tools/preview.js REPORT OUT: puts a report's data into the page as its sources are now, and
// writes OUT.html, OUT-light.png and OUT-dark.png.
import { readFileSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { launch, rewrapped, visit } from "../tests/harness.js";

const [report, out] = process.argv.slice(2);
const file = resolve(`${out}.html`);
writeFileSync(file, await rewrapped(readFileSync(report, "utf8")));
const browser = await launch();
await visit(browser, file, async (page) => {
  await page.screenshot({ path: `${out}-light.png`, fullPage: true });
  await page.getByRole("button", { name: "Dark mode" }).click();
  await page.screenshot({ path: `${out}-dark.png`, fullPage: true });
}).finally(() => browser.close());
