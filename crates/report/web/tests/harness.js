// Runs the real command, and opens what it wrote in headless Chromium.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { chromium } from "playwright-core";
import { products } from "../tools/build.js";

/** @typedef {import("playwright-core").Page} Page */

/** Text that would break out of a script, a comment, an attribute or a template. */
export const HOSTILE = "</script><b>\"'&amp;<!--<img src=x onerror=alert(1)>$&";

const BINARY =
  process.env.GLASSGRAPH_BIN ??
  fileURLToPath(new URL("../../../../target/release/glassgraph", import.meta.url));

/** A folder that lasts as long as the process, in which the command runs. */
export function sandbox() {
  const folder = mkdtempSync(join(tmpdir(), "glassgraph-page-"));
  process.on("exit", () => rmSync(folder, { recursive: true }));
  const path = (/** @type {string} */ name) => join(folder, name);
  return {
    path,
    /** @param {string} name */
    read: (name) => readFileSync(path(name), "utf8"),
    /** @param {string} name @param {(string | number)[][]} rows */
    writeCsv(name, rows) {
      const quoted = rows.map((row) => row.map((cell) => `"${`${cell}`.replaceAll('"', '""')}"`));
      writeFileSync(path(name), `${quoted.join("\n")}\n`);
    },
    /** Runs `glassgraph`, and returns what it printed. @param {string[]} words */
    run: (...words) =>
      execFileSync(BINARY, [...words, "--quiet", "--threads", "1"], {
        cwd: folder,
        encoding: "utf8",
        stdio: "pipe",
      }),
  };
}

/** Starts the Chromium that `CHROMIUM` names, or else the one on the path. */
export function launch() {
  const places = (process.env.PATH ?? "").split(delimiter).map((place) => join(place, "chromium"));
  const executablePath = process.env.CHROMIUM ?? places.find(existsSync);
  assert(executablePath, "install Chromium, or name it in CHROMIUM");
  return chromium.launch({ executablePath, args: ["--disable-gpu"] });
}

/** A report's data in the page as its sources are now, which needs no Rust build. @param {string} text */
export async function rewrapped(text) {
  const built = await products();
  const name = text.match(/^ {2}\/\/ src\/pages\/(\w+)\.ts$/m)?.[1];
  const data = text.match(/<script type="application\/json" id="data">.*?<\/script>/s)?.[0];
  const libraries = ["charts", "chemistry"].map(
    (part) => `<script>${built.get(`${part}.js.gz`)}</script>`,
  );
  return `${built.get(`${name}.html.gz`)}`.replace(
    "<!--content-->",
    () => data + libraries.join(""),
  );
}

/**
 * Opens a report from disk, lets `use` drive it, and fails if the console was not clean, a dialog
 * opened or anything was requested. With `REWRAP=1` the page is first rebuilt from its sources.
 * @param {import("playwright-core").Browser} browser
 * @param {string} file
 * @param {(page: Page) => Promise<unknown>} use
 * @param {import("playwright-core").BrowserContextOptions} [options]
 */
export async function visit(browser, file, use, options) {
  if (process.env.REWRAP) writeFileSync(file, await rewrapped(readFileSync(file, "utf8")));
  const page = await browser.newPage({ viewport: { width: 1280, height: 900 }, ...options });
  const url = pathToFileURL(file).href;
  const faults = /** @type {string[]} */ ([]);
  page.on("console", (message) => faults.push(`console: ${message.text()}`));
  page.on("pageerror", (error) => faults.push(`error: ${error.stack}`));
  page.on(
    "request",
    (request) => request.url() === url || faults.push(`request: ${request.url()}`),
  );
  page.on("dialog", (dialog) => faults.push(`dialog: ${dialog.message()}`) && dialog.dismiss());
  try {
    await page.goto(url);
    await settled(page);
    assert.deepEqual(faults, []);
    await use(page);
    await settled(page);
    assert.deepEqual(faults, []);
  } finally {
    await page.close();
  }
}

/** Waits for what the page draws in its next frames. @param {Page} page */
export function settled(page) {
  return page.evaluate(async () => {
    for (let frame = 0; frame < 3; frame++) await new Promise(requestAnimationFrame);
  });
}

/** Presses a figure's export button, and returns the file. @param {Page} page @param {import("playwright-core").Locator} button */
export async function exported(page, button) {
  const [download] = await Promise.all([page.waitForEvent("download"), button.press("Enter")]);
  return readFileSync(await download.path(), "utf8");
}

/**
 * What every page owes: no markup made of users' text, no missing value printed raw, and in each
 * figure a sentence, and either a reason or a drawing that exports as well-formed SVG.
 * @param {Page} page
 */
export async function checkFigures(page) {
  assert.equal(await page.locator("b, img").count(), 0);
  assert.doesNotMatch(await page.locator("main").innerText(), /\bNaN\b|\bnull\b|\[object/);
  const figures = await page.locator("figure:visible").all();
  assert(figures.length > 0);
  for (const figure of figures) {
    const title = await figure.locator("h3").first().innerText();
    assert.match(await figure.locator("figcaption p").first().innerText(), /\w.*\.$/, title);
    if ((await figure.locator(".empty").count()) > 0) continue;
    // Chromium drops downloads that come faster than ten a second.
    await page.waitForTimeout(110);
    const text = await exported(page, figure.locator(".save").first());
    const marks = await page.evaluate((text) => {
      const file = new DOMParser().parseFromString(text, "image/svg+xml");
      return file.querySelector("parsererror") ? 0 : file.querySelectorAll("g svg *").length;
    }, text);
    assert(marks > 0, `${title} exports nothing`);
    assert.doesNotMatch(text, /NaN/, title);
  }
}
