// What the tests of the embedding report share.
import { settled } from "./harness.js";

/** @typedef {import("playwright-core").Page} Page */

/** Enough training for scores to differ. */
export const BRIEFLY = ["--epochs", "3", "--dim", "16"];

/** @param {Page} page */
export const itemFigure = (page) => page.getByRole("figure", { name: /^Selected/ });

/** @param {Page} page */
export const selectedId = (page) => page.locator(".identity strong").textContent();

/** Searches for an id, and takes the first match. @param {Page} page @param {string} id */
export async function select(page, id) {
  await page.locator("input[type=search]").fill(id);
  await page.keyboard.press("Enter");
  await settled(page);
}

/** The rows of a table whose cells need no quotes. @param {string} text */
export const rowsOf = (text) =>
  text
    .trim()
    .split("\n")
    .slice(1)
    .map((line) => line.split(","));
