import assert from "node:assert/strict";
import { existsSync, writeFileSync } from "node:fs";
import { after, test } from "node:test";
import { randomLcg } from "d3";
import { checkFigures, exported, HOSTILE, launch, sandbox, settled, visit } from "./harness.js";

/** @typedef {import("playwright-core").Page} Page */

const browser = await launch();
after(() => browser.close());
const folder = sandbox();
const random = randomLcg(1);

// Four classes, of which the first two look alike and link to each other.
const NODES = 400;
const CLASSES = [HOSTILE, "bee\u0007", "__proto__", "dog"];
const id = (/** @type {number} */ node) => `${node}${HOSTILE}`;
const kind = (/** @type {number} */ node) => Math.max(1, node % 4);
const nodes = Array.from({ length: NODES }, (_, node) => [
  id(node),
  CLASSES[node % 4],
  `private${node % 3}`,
  ...[1, 2, 3].map((own) => Number(own === kind(node)) + 1.5 * random()),
]);
const edges = Array.from({ length: 3 * NODES }, (_, at) => {
  const group = kind(at) === 1 || random() < 0.2 ? Math.floor(2 * random()) : at % 4;
  return [id(at % NODES), id(4 * Math.floor((random() * NODES) / 4) + group)];
});
folder.writeCsv("nodes.csv", [["id", "label", "salary_band", "a", "b", "c"], ...nodes]);
folder.writeCsv("edges.csv", [["source", "target"], ...edges]);
writeFileSync(folder.path("quick.toml"), "penalties = []\n[model]\nwidth = 16\nepochs = 60\n");
const NETWORK = [folder.path("edges.csv"), "--nodes", folder.path("nodes.csv")];
const SWEEP = "--depths 1-3 --seeds 2 --widths 4,8 --snapshots 20 --config quick.toml -o sweep";
const printed = folder.run("inspect", ...NETWORK, ...SWEEP.split(" "));
const fsam = JSON.parse(folder.read("sweep/fsam.json"));

/** @param {string} run @param {(page: Page) => Promise<unknown>} use */
const open = (run, use) => visit(browser, folder.path(`${run}/report.html`), use);
/** @param {Page} page @param {string | RegExp} name */
const figure = (page, name) => page.getByRole("figure", { name });
/** @param {Page} page @param {string} name */
const text = (page, name) => page.getByRole("region", { name, exact: true }).innerText();
/** The ids in the table of mistakes, through all its pages. @param {Page} page */
async function listedIds(page) {
  const group = page.getByRole("group", { name: "Mistakes" });
  const next = group.getByRole("button", { name: "Next" });
  const seen = new Set();
  for (let before = -1; before < seen.size; ) {
    before = seen.size;
    for (const button of await group.locator("th button").all())
      seen.add(await button.getAttribute("title"));
    if (await next.count()) await next.press("Enter");
  }
  return [...seen];
}
/** @param {any} model @param {number[]} classes */
const wrongIds = (model, classes) =>
  model.misclassified
    .filter(
      (/** @type {any} */ own) => classes.includes(own.label) && classes.includes(own.predicted),
    )
    .map((/** @type {any} */ own) => id(own.row));
/** The last layer's pairs as the page ranks them. @param {any} model @returns {any[]} */
const ranked = (model) =>
  model.layers
    .at(-1)
    .pairs.toSorted(
      (/** @type {any} */ a, /** @type {any} */ b) =>
        b.mistakes - a.mistakes || b.jaccard - a.jaccard,
    );

test("a sweep's page leads with the diagnosis, and has every figure", () =>
  open("sweep", async (page) => {
    assert.match(printed, /open sweep.report\.html/);
    assert.equal(await page.locator("h2").first().innerText(), "Diagnosis");
    assert.deepEqual(await page.locator(".diagnosis p").allTextContents(), fsam.diagnosis);
    const titles = [
      "Accuracy against depth",
      "Quality against depth",
      "Accuracy of each class",
      "Layer 1: co-activation graph",
      "Communities through the layers",
      "neurons against classes",
      "each class's own neurons",
      "Overlap against mistakes",
      "Quality against width",
      "Accuracy during training",
    ];
    for (const title of titles) assert(await figure(page, title).locator("svg").count(), title);
    const [low, high] = fsam.depths[1].score.interval.map((/** @type {number} */ end) =>
      (100 * end).toFixed(1),
    );
    const saved = await exported(page, figure(page, titles[0]).getByRole("button"));
    assert(saved.includes(`(${low}% to ${high}%)`.replace("(-", "(−")));
    await checkFigures(page);
  }));

test("a confused pair leads to its shared neurons, its mistakes and their neighbours", () =>
  open("sweep", async (page) => {
    const [worst, second] = ranked(fsam);
    const pairs = page.getByRole("group", { name: "Pairs of classes" }).getByRole("button");
    await pairs.nth(1).click();
    assert.deepEqual((await listedIds(page)).sort(), wrongIds(fsam, second.classes).sort());

    // The worst pair's dot is drawn last.
    await figure(page, "Overlap against mistakes").locator("circle").last().click();
    assert.equal(await pairs.first().getAttribute("aria-pressed"), "true");
    assert((await pairs.first().innerText()).includes(HOSTILE.slice(0, 20)));
    const neurons = figure(page, "Their shared neurons").getByRole("button", { name: /^Neuron/ });
    const shared = worst.shared.map((/** @type {any} */ own) => `${own.neuron}`);
    assert.deepEqual(await neurons.allInnerTexts(), shared.slice(0, 12));

    await neurons.nth(1).click();
    const mistakes = page.getByRole("group", { name: "Mistakes" });
    assert.equal(await mistakes.locator("thead th").nth(3).innerText(), `Neuron ${shared[1]}`);
    const cells = await mistakes.locator("tbody td:nth-child(4)").allInnerTexts();
    const values = cells.map((cell) => Number.parseFloat(cell.replace("−", "-")));
    assert.deepEqual(
      values,
      values.toSorted((a, b) => b - a),
    );
    assert(values[0] > (values.at(-1) ?? 0));
    assert.deepEqual((await listedIds(page)).sort(), wrongIds(fsam, worst.classes).sort());

    const button = mistakes.locator("th button").last();
    const chosen = await button.getAttribute("title");
    await button.click();
    await settled(page);
    const titles = await figure(page, "The neighbours of")
      .locator(".nodes title")
      .allTextContents();
    const [centre, ...around] = titles.map((title) => id(Number.parseInt(title, 10)));
    assert.equal(centre, chosen);
    const touching = edges.filter((ends) => ends.includes(centre)).flat();
    assert.deepEqual(new Set([centre, ...around]), new Set(touching));
  }));

test("the keyboard alone reaches another depth, a pair, a neuron and a node", () =>
  open("sweep", async (page) => {
    /** Tabs on to the first such element, and presses a key. @param {string} selector @param {string} key */
    async function tabTo(selector, key) {
      for (let stop = 0; (await page.locator(`${selector}:focus`).count()) === 0; stop++) {
        assert(stop < 30, `${selector} is out of reach`);
        await page.keyboard.press("Tab");
      }
      await page.keyboard.press(key);
      await settled(page);
    }
    await tabTo("nav button:text('Confusion')", "Enter");
    await tabTo("select", "End");
    assert.equal(await page.getByRole("figure", { name: "co-activation" }).count(), 3);
    const deepest = fsam.depths[2].model;
    const worst = page.getByRole("group", { name: "Pairs of classes" }).getByRole("button").first();
    assert((await worst.innerText()).includes(`${ranked(deepest)[0].mistakes} mistakes`));
    await tabTo("select", "Home");
    await tabTo(".pairs button", "Space");
    await tabTo("[aria-label^=Neuron][aria-pressed=false]", "Enter");
    assert.equal(await page.locator(":focus").getAttribute("aria-pressed"), "true");
    await tabTo(".mistakes [aria-pressed=false]", "Enter");
    const chosen = `${await page.locator(":focus").getAttribute("title")}`;
    const { model } = fsam.depths[0];
    assert(wrongIds(model, ranked(model)[0].classes).includes(chosen));
    assert.equal(await figure(page, `The neighbours of ${chosen.slice(0, 9)}`).count(), 1);
  }));

test("dark mode redraws the figures, and a narrow screen does not scroll sideways", () =>
  open("sweep", async (page) => {
    const drawn = () => figure(page, "neurons against classes").locator(".drawing").innerHTML();
    const light = await drawn();
    await page.getByRole("button", { name: "Dark mode" }).click();
    assert.notEqual(await drawn(), light);
    await page.setViewportSize({ width: 400, height: 800 });
    await settled(page);
    assert(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
  }));

test("the file holds no other column, no path, and only the ids that it owns up to", () =>
  open("sweep", async (page) => {
    const file = folder.read("sweep/report.html");
    for (const secret of ["salary_band", "private1", folder.path("")])
      assert(!file.includes(secret), secret);
    const ids = new Set(file.match(/"\d+(?=\\u003c\/script>)/g));
    assert.match(await text(page, "What this file holds"), new RegExp(`of ${ids.size} nodes`));
    assert.equal(await page.locator("h1").innerText(), "edges.csv");
    assert.equal(await page.getByRole("note").count(), 0);
  }));

test("saved classifiers and encoders get a page, unless it is declined", async () => {
  const again = ["inspect", ...NETWORK, "--model", "sweep/model.safetensors"];
  folder.run(...again, "-o", "saved");
  await open("saved", async (page) => {
    assert.match(await text(page, "Accuracy"), /Untrained, with a probe/);
    assert.match(await text(page, "Confusion"), /Silencing neuron/);
    await checkFigures(page);
  });
  folder.run(...again, "--no-report", "--force", "-o", "saved");
  assert(!existsSync(folder.path("saved/report.html")));

  folder.run("data", "generate", "ba2motifs", "--size", "60", "-o", "toy");
  folder.run("embed", "toy", "--epochs", "1", "--dim", "8", "--no-report", "-o", "embedded");
  folder.run("inspect", "toy", "--model", "embedded/model.safetensors", "-o", "encoder");
  await open("encoder", async (page) => {
    assert.match(await page.locator("header").innerText(), /60 graphs.*a probe's accuracy/s);
    assert.match(await text(page, "Confusion"), /With two classes/);
    await checkFigures(page);
  });
});

/** @typedef {[shape: number[], value: (row: number, column: number) => number]} Tensor */

/** Inspects these arrays, and checks the page. @param {Record<string, Tensor>} arrays @param {(page: Page) => Promise<unknown>} use */
function ofArrays(arrays, use) {
  let end = 0;
  const parts = Object.entries(arrays).map(([name, [shape, value]]) => {
    const [rows, width = 1] = shape;
    const values = Float32Array.from({ length: rows * width }, (_, at) =>
      value(Math.floor(at / width), at % width),
    );
    end += values.byteLength;
    const entry = [name, { dtype: "F32", shape, data_offsets: [end - values.byteLength, end] }];
    return { entry, bytes: Buffer.from(values.buffer) };
  });
  const header = Buffer.from(JSON.stringify(Object.fromEntries(parts.map(({ entry }) => entry))));
  const length = Buffer.from(BigUint64Array.of(BigInt(header.length)).buffer);
  writeFileSync(
    folder.path("layers.safetensors"),
    Buffer.concat([length, header, ...parts.map(({ bytes }) => bytes)]),
  );
  folder.run("inspect", "--activations", "layers.safetensors", "--force", "-o", "arrays");
  return open("arrays", (page) => use(page).then(() => checkFigures(page)));
}

/** Each neuron leans to one class. @param {number} rows @param {number} width @param {number} classes @returns {Tensor} */
const layer = (rows, width, classes) => [
  [rows, width],
  (row, neuron) => random() + 2 * Number(row % classes === neuron % classes),
];
/** @param {number} rows @param {number} classes @returns {Tensor} */
const cycle = (rows, classes) => [[rows], (row) => row % classes];

test("bare layers, one of them dead, say what each missing part needs", () =>
  ofArrays({ layer_1: layer(300, 12, 3), layer_2: [[300, 4], () => 0] }, async (page) => {
    assert.equal(await figure(page, "Layer 1: co-activation").locator(".nodes > g").count(), 12);
    assert.match(await figure(page, "Layer 2: co-activation").innerText(), /No neuron .* is live/);
    assert.match(await text(page, "Accuracy"), /no labels/);
    assert.match(await text(page, "Confusion"), /needs predictions or labels/);
    assert.match(await text(page, "What this file holds"), /Nothing about any single node/);
  }));

test("without labels there are neurons for each class, but no mistakes", () =>
  ofArrays({ layer_1: layer(300, 12, 3), predictions: cycle(300, 3) }, async (page) => {
    assert.match(await figure(page, "own neurons").innerText(), /Class 2\s+4 neurons/);
    assert.match(await page.getByRole("group", { name: "Mistakes" }).innerText(), /needs labels/);
  }));

test("a model that gives one answer lists its mistakes, without edges", () =>
  ofArrays(
    { layer_1: layer(90, 6, 3), predictions: cycle(90, 1), labels: cycle(90, 3) },
    async (page) => {
      assert.match(await page.locator(".diagnosis .bad").innerText(), /Faults/);
      assert.match(await page.getByRole("group", { name: "Mistakes" }).innerText(), /1 to 8 of 30/);
      assert.match(await figure(page, "Their neighbours").innerText(), /needs the edges/);
    },
  ));

test("a graph classifier speaks of graphs", () =>
  ofArrays(
    {
      layer_1: layer(300, 6, 3),
      batch: cycle(300, 60),
      labels: cycle(60, 3),
      predictions: [[60], (graph) => (graph < 3 ? 0 : graph % 3)],
    },
    async (page) => assert.match(await text(page, "Confusion"), /The misclassified graphs/),
  ));

test("a large model is sampled, and the page says so", () => {
  const [rows, classes] = [9000, 45];
  const arrays = /** @type {Record<string, Tensor>} */ ({
    layer_1: layer(rows, 180, classes),
    labels: cycle(rows, classes),
    predictions: [[rows], (row) => (row + Number(row < 4500)) % classes],
  });
  return ofArrays(arrays, async (page) => {
    const said = await page.getByRole("note").innerText();
    assert.match(said, /40 of the 45 classes.*128 neurons.*of the misclassified nodes/);
    assert.equal(await figure(page, "co-activation").locator(".nodes > g").count(), 128);
    await page.getByLabel("Any pair").selectOption({ index: 30 });
    assert.match(await text(page, "Confusion"), /A sample of \d+ of 100/);
  });
});
