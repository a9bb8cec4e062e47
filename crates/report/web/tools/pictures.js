// node tools/pictures.js MOLECULES NETWORK: remakes docs/images from the report of an `embed` run on
// BBBP and that of an `inspect` run on Cora. It needs pngquant.
import { execFileSync } from "node:child_process";
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { select } from "../tests/embedding.js";
import { launch, settled, visit } from "../tests/harness.js";

const [molecules, network] = process.argv.slice(2);
const browser = await launch();

/**
 * @param {string} name @param {string} report @param {string} section
 * @param {(page: import("playwright-core").Page) => Promise<unknown>} [prepare]
 */
function take(name, report, section, prepare) {
  const path = fileURLToPath(new URL(`../../../../docs/images/${name}.png`, import.meta.url));
  const screen = { viewport: { width: 1240, height: 900 }, deviceScaleFactor: 1.25 };
  const shoot = async (/** @type {import("playwright-core").Page} */ page) => {
    await prepare?.(page);
    await page.getByRole("button", { name: section, exact: true }).click();
    await page.mouse.move(0, 0);
    await page.evaluate(() => scrollBy(0, 22));
    await settled(page);
    const input = await page.screenshot();
    execFileSync("pngquant", ["--nofs", "--speed", "1", "--force", "--output", path, "-"], {
      input,
    });
  };
  return visit(browser, resolve(report), shoot, screen);
}

try {
  await take("embedding", molecules, "Explore", (page) => select(page, "diazepam"));
  if (network) await take("inspection", network, "Layers");
} finally {
  await browser.close();
}
