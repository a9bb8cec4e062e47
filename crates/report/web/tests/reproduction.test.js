import assert from "node:assert/strict";
import { after, test } from "node:test";
import { checkFigures, launch, sandbox, visit } from "./harness.js";

const browser = await launch();
after(() => browser.close());
const folder = sandbox();
folder.run("data", "generate", "ba2motifs", "--size", "40", "-o", "toy");
const TOY = [
  "--datasets",
  "ba2motifs",
  "--data",
  `ba2motifs=${folder.path("toy")}`,
  "--epochs",
  "2",
];

/** @param {string} words @param {(page: import("playwright-core").Page) => Promise<unknown>} use */
function reproduce(words, use) {
  folder.run("reproduce", ...words.split(" "), ...TOY, "--force", "-o", "out");
  assert(!folder.read("out/report.html").includes(folder.path("")));
  return visit(browser, folder.path("out/report.html"), use);
}

test("a table has our figures beside the published ones, in numbers and plotted", () =>
  reproduce("table-4 --rows gsat,mega --seeds 2", async (page) => {
    const cells = await page.getByRole("row", { name: "MEGA" }).getByRole("cell").allInnerTexts();
    const [ours, theirs] = cells.slice(-2);
    assert.equal(theirs, "0.459±0.28");
    assert(folder.read("out/tables.md").includes(`| ${ours} (${theirs}) |`));
    const plot = page.getByRole("figure", { name: "Edge AUC on ba2motifs" });
    const marks = await plot.locator("title").allTextContents();
    assert(
      marks.includes(`glassgraph: ${ours.split("±")[0]}`) && marks.includes("Published: 0.459"),
    );
    await checkFigures(page);
  }));

const FIGURES = "figure-4 figure-5 figure-6 figure-7 figure-8 figure-12 figure-14";

test("each of the paper's figures is plotted", () =>
  reproduce(
    `${FIGURES} --seeds 1 --rows gsat,τ=1,τ=5,r=0.1,r=0.5,r=0.5withtheswitch`,
    async (page) => {
      for (const name of FIGURES.split(" ")) {
        const section = page.getByRole("region", { name: name.replace("-", " ") });
        assert((await section.locator("figure svg").count()) > 0, name);
      }
      assert.equal(await page.locator(".empty").count(), 0);
      await page.getByRole("button", { name: "Dark mode" }).press("Enter");
      await checkFigures(page);
    },
  ));

test("what was not run says so", () =>
  reproduce(`table-1 fsam-2 ${FIGURES} --seeds 1 --minutes 0`, async (page) => {
    assert.match(await page.getByRole("note").innerText(), /Time ran out with \d+ runs to go/);
    assert.match(
      await page.getByRole("row", { name: "MEGA" }).first().innerText(),
      /not run\s+0\.06/,
    );
    assert.match(await page.getByRole("region", { name: "FSAM table 2" }).innerText(), /None of/);
    assert.equal(await page.locator("figure svg").count(), 0);
    await checkFigures(page);
  }));
