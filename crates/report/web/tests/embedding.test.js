// The embedding report, driven as its readers drive it.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { after, test } from "node:test";
import { BRIEFLY, itemFigure, rowsOf, select, selectedId } from "./embedding.js";
import { checkFigures, exported, HOSTILE, launch, sandbox, settled, visit } from "./harness.js";

const [box, browser] = [sandbox(), await launch()];
after(() => browser.close());

const CORES = ["c1ccccc1", "C1CCNCC1", "c1ccncc1", "C(=O)NC"];
const ENDS = ["Cl", "C(=O)O", "[N+](=O)[O-]", "S(=O)(=O)N", "C#N"];
const molecules = Array.from({ length: 60 }, (_, at) => [
  at === 7 ? HOSTILE : `m${at}`,
  `${"C".repeat(1 + (at % 3))}${CORES[at % 4]}${ENDS[at % 5]}`,
  at % 4 === 0 ? HOSTILE : "plain",
  at === 3 ? "" : 100.5 + at,
  `SECRET${at % 2}`,
]);
box.writeCsv("library.csv", [["id", "smiles", "label", "mass", "supplier"], ...molecules]);
const printed = box.run(
  "embed",
  box.path("library.csv"),
  "-o",
  "library",
  "--colour-by",
  "mass",
  ...BRIEFLY,
);
const library = box.path("library/report.html");

/** @param {import("playwright-core").Page} page */
const ring = async (page) =>
  (await page.locator(".overlay .selected").boundingBox()) ?? assert.fail("no ring");

/** @param {import("playwright-core").Page} page @param {string} name */
const section = (page, name) => page.getByRole("region", { name }).innerText();

test("the page holds only what it lists, and may request nothing", async () => {
  assert.match(printed, /library.report\.html/);
  const text = box.read("library/report.html");
  for (const secret of ["SECRET", "supplier", box.path("")]) assert(!text.includes(secret), secret);
  assert.match(
    text,
    /Content-Security-Policy" content="default-src 'none'; script-src( 'sha256-\S+')+;/,
  );
  assert.match(text, /openchemlib [\d.]+\s+.*Copyright/is);
  await visit(browser, library, async (page) => {
    assert.match(
      await section(page, "What this file holds"),
      /60 molecules.*labels: label.*by: mass/s,
    );
    assert.match(await section(page, "Evaluation"), /Not evaluated yet/);
    await select(page, "</script>");
    assert.equal(await selectedId(page), HOSTILE);
    await checkFigures(page);
  });
});

test("searching, clicking and zooming", () =>
  visit(browser, library, async (page) => {
    await select(page, "M4");
    assert.equal(await selectedId(page), "m4");
    const before = await ring(page);
    await select(page, "m5");
    await page.mouse.click(before.x + before.width / 2, before.y + before.height / 2);
    assert.equal(await selectedId(page), "m4");

    const map = page.getByRole("button", { name: "Save as SVG: Map of the vectors" });
    const dots = async () =>
      (await exported(page, map)).match(/<circle cx="[\d.]+" cy="[\d.]+" r="[\d.]+"\/>/g)?.length ??
      0;
    assert.equal(await dots(), 60);
    await page.mouse.wheel(0, -1500);
    await settled(page);
    assert((await dots()) < 60);

    const vectors = rowsOf(box.read("library/embeddings.csv")).map((row) =>
      row.slice(-16).map(Number),
    );
    const apart = vectors.map((other) =>
      Math.hypot(...other.map((value, at) => value - vectors[4][at])),
    );
    const nearest = apart.indexOf(Math.min(...apart.filter((_, at) => at !== 4)));
    await page.getByRole("figure", { name: "Nearest neighbours" }).locator(".tile").first().click();
    assert.equal(await selectedId(page), molecules[nearest][0]);

    await page.locator("input[type=search]").fill("nothing");
    assert.match(await page.locator(".matches").innerText(), /No molecule has such an id/);
    await page.getByLabel("Colour by").selectOption("mass");
    assert.match(await exported(page, map), /mass \(grey: unknown\)/);
  }));

test("the keyboard, in dark mode", () =>
  visit(
    browser,
    library,
    async (page) => {
      const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
      assert.equal(await background(), "rgb(20, 23, 28)");
      /** @param {string} selector */
      const tabTo = async (selector) => {
        for (let presses = 0; (await page.locator(`${selector}:focus`).count()) === 0; presses++) {
          assert(presses < 30, `${selector} cannot be reached`);
          await page.keyboard.press("Tab");
        }
      };
      await tabTo("input[type=search]");
      await page.keyboard.type("m1");
      await page.keyboard.press("ArrowDown");
      await page.keyboard.press("Enter");
      assert.equal(await selectedId(page), "m10");
      await tabTo("canvas");
      const start = await ring(page);
      const isLeft = start.x < 350;
      await page.keyboard.press(isLeft ? "ArrowRight" : "ArrowLeft");
      assert.equal((await ring(page)).x > start.x, isLeft);
      await tabTo("input[type=range]");
      await page.keyboard.press("Home");
      assert.match(await page.locator(".tally").innerText(), /^(\d+) of its \1 bonds/);
      await tabTo(".tile");
      const name = await page.locator(":focus").getAttribute("aria-label");
      await page.keyboard.press("Enter");
      assert.equal(`Show ${await selectedId(page)}`, name);
      assert.match(
        await exported(page, itemFigure(page).locator(".save")),
        /<rect[^>]*fill="#ffffff"/,
      );
      await page.getByRole("button", { name: "Light mode" }).press("Enter");
      assert.equal(await background(), "rgb(255, 255, 255)");
    },
    { colorScheme: "dark" },
  ));

test("a motif leads to its examples and to the map", () =>
  visit(browser, library, async (page) => {
    const [number, smiles, , bonds, count] = rowsOf(box.read("library/motifs.csv"))[0];
    await page.getByLabel("Order by").selectOption("bonds covered");
    const motif = page.getByRole("article", { name: `Motif ${number}`, exact: true });
    assert.equal(await motif.locator("code").innerText(), smiles);
    while (await page.getByText("Show more motifs").isVisible())
      await page.getByText("Show more motifs").click();
    const fragments = await page
      .locator(".motif")
      .evaluateAll((all) =>
        all.map((one) => [
          one.querySelector("code")?.textContent,
          one.querySelector(".ink")?.textContent,
        ]),
      );
    const letters = (/** @type {unknown} */ text) =>
      `${text}`
        .toUpperCase()
        .match(/[HNOSL]/g)
        ?.sort();
    for (const [spelt, labels] of fragments)
      assert.deepEqual(letters(labels), letters(spelt), `${spelt}`);
    const example = motif.locator(".tile").last();
    assert.equal(await example.locator(".kept").count(), +bonds);
    await example.click();
    assert.equal(`Show ${await selectedId(page)}`, await example.getAttribute("aria-label"));
    await motif.getByRole("button", { name: "Show on the map" }).click();
    const shown = page.getByLabel("Show", { exact: true }).locator("option:checked");
    assert.equal(await shown.innerText(), `motif ${number} (${count})`);
  }));

test("in a notebook's frame", async () => {
  const page = await browser.newPage();
  await page.setContent('<iframe sandbox="allow-scripts" width="800" height="600"></iframe>');
  await page
    .locator("iframe")
    .evaluate((frame, text) => frame.setAttribute("srcdoc", text), box.read("library/report.html"));
  const frame = page.frameLocator("iframe");
  await frame.getByRole("button", { name: "Motifs", exact: true }).click();
  await frame.locator(".motif .tile").first().click();
  assert.equal(await frame.locator("h1").innerText(), "library.csv");
  await page.close();
});

test("evaluate adds its plots to the report of a collection", async () => {
  box.run("data", "generate", "ba2motifs", "--size", "30", "-o", "houses");
  for (const seed of "01")
    box.run("embed", "houses", "-o", `run${seed}`, "--seed", seed, ...BRIEFLY);
  const before = box.read("run0/report.html");
  box.run("evaluate", "run0", "--only", "sparsity", "--no-report");
  assert(box.read("run0/report.html") === before);
  box.run("evaluate", box.path("run0"), box.path("run1"));
  assert(!box.read("run0/report.html").includes(box.path("")));
  const metrics = JSON.parse(box.read("run0/metrics.json"));
  await visit(browser, box.path("run0/report.html"), async (page) => {
    const text = await section(page, "Evaluation");
    const area = metrics.faithfulness.opposite.nodes.area.toFixed(2);
    const expected = [
      ...metrics.findings,
      metrics.baselines.cycle.edge_auc.toFixed(3),
      `lowest first (${area})`,
    ];
    for (const part of expected) assert(text.includes(part), part);
    assert.equal(await itemFigure(page).locator(".nodes > g").count(), 25);
    await checkFigures(page);
  });
});

test("a network's features stay out unless they are named", async () => {
  const people = Array.from({ length: 60 }, (_, at) => [
    `p${at}`,
    at % 2 ? "buyer" : HOSTILE,
    `SECRET${at % 2}`,
    987650.25 + at,
  ]);
  box.writeCsv("people.csv", [["id", "label", "city", "income"], ...people]);
  const links = people.flatMap(([id], at) =>
    at === 0 ? [] : [1, 7].map((step) => [id, `p${1 + ((at + step) % 59)}`]),
  );
  box.writeCsv("links.csv", [["source", "target"], ...links]);
  const embed = [
    "embed",
    "links.csv",
    "--nodes",
    "people.csv",
    "--features",
    "city,income",
    "--feature-gates",
    ...BRIEFLY,
  ];
  box.run(...embed, "-o", "closed");
  box.run("evaluate", "closed", "--only", "probe");
  for (const name of ["motifs.csv", "features.csv"])
    assert.match(box.read(`closed/${name}`), /SECRET/, name);
  assert(!/SECRET|98765\d\./.test(box.read("closed/report.html")));
  await visit(browser, box.path("closed/report.html"), async (page) => {
    assert.match(await section(page, "Training"), /city \(one value\)/);
    assert.match(await section(page, "Evaluation"), /gives a label away/);
    await select(page, "p0");
    assert.equal(await page.locator(".tally").innerText(), "It has no links");
    await select(page, "p20");
    const titles = await itemFigure(page).locator(".edges title").allTextContents();
    const own = rowsOf(box.read("closed/edges.csv")).filter((row) => row.includes("p20"));
    assert.equal(own.length, 4);
    for (const [source, target, score] of own) {
      const title = titles.find((title) => title.match(`^${source} . ${target}:`));
      assert(Math.abs(Number(title?.split(": ")[1]) - +score) < 6e-4, title);
    }
    await itemFigure(page).getByRole("button", { name: /^p22:/ }).press("Enter");
    assert.equal(await selectedId(page), "p22");
    await checkFigures(page);
  });
  box.run(...embed, "-o", "open", "--colour-by", "City,income");
  await visit(browser, box.path("open/report.html"), async (page) => {
    assert.deepEqual(await page.getByLabel("Colour by").locator("option").allTextContents(), [
      "cluster",
      "label",
      "city",
      "income",
    ]);
    assert.match(await section(page, "Motifs"), /SECRET/);
  });
});

test("one molecule without bonds, from a saved model", async () => {
  box.writeCsv("one.csv", [["smiles"], ["C"]]);
  box.run("embed", "one.csv", "--model", "library/model.safetensors", "-o", "one");
  await visit(browser, box.path("one/report.html"), async (page) => {
    const reasons = (await page.locator(".empty").allInnerTexts()).join();
    assert.match(reasons, /no other molecule.*no motifs.*Nothing was trained.*no bonds to score/);
    await checkFigures(page);
  });
});

test("data that would not fit is sampled, and the page says so", async () => {
  const rows = molecules.map(([, smiles], at) => [`${at}`.padEnd(400_000, "x"), smiles]);
  box.writeCsv("long.csv", [
    ["id", "smiles"],
    ...rows.map((row, at) => (at % 4 ? [`n${at}`, row[1]] : row)),
    ...rows.slice(0, 45),
  ]);
  box.run("embed", "long.csv", "--model", "library/model.safetensors", "-o", "long");
  await visit(browser, box.path("long/report.html"), async (page) => {
    assert.match(
      await page.getByRole("note").innerText(),
      /random sample of \d+ of the 105 molecules/,
    );
  });
});

test("--no-report, and columns that cannot colour", () => {
  const embed = ["embed", "library.csv", "-o", "bare", ...BRIEFLY];
  assert.throws(() => box.run(...embed, "--colour-by", "weight"), /--colour-by.*weight.*mass/s);
  assert.throws(
    () => box.run(...embed, "--colour-by", "mass", "--no-report"),
    /cannot be used with/,
  );
  const said = box.run(...embed, "--no-report") + box.run("evaluate", "bare", "--only", "sparsity");
  assert(!existsSync(box.path("bare/report.html")) && !said.includes("report.html"));
});
