// Molecules are drawn as they were written, with each score on its own bond.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { after, test } from "node:test";
import { gzipSync } from "node:zlib";
import { BRIEFLY, itemFigure, rowsOf, select } from "./embedding.js";
import { launch, sandbox, visit } from "./harness.js";

const [box, browser] = [sandbox(), await launch()];
after(() => browser.close());

/** The figure's bonds, by their atoms' names and places, and its atoms' labels. @param {import("playwright-core").Page} page */
function drawn(page) {
  return itemFigure(page).evaluate((figure) => ({
    bonds: [...figure.querySelectorAll(".bonds path")].map((path) => {
      const [, a, from, b, to, score] =
        path.textContent.match(/^(\D+)(\d+)–(\D+)(\d+): (.*)$/) ?? [];
      const [x0, y0, x1, y1] = `${path.getAttribute("d")}`.slice(1).split(/[L,]/).map(Number);
      const ends = [
        { element: a, atom: +from, x: x0, y: y0 },
        { element: b, atom: +to, x: x1, y: y1 },
      ];
      return { ends, score: +score, isKept: path.matches(".kept") };
    }),
    labels: [...figure.querySelectorAll(".ink text")].map((label) => {
      const { x, y, width, height } = /** @type {SVGTextElement} */ (label).getBBox();
      return { text: label.textContent, x: x + width / 2, y: y + height / 2 };
    }),
    wedges: figure.querySelectorAll("polygon").length,
    lines: figure.querySelectorAll("line").length,
  }));
}

/** @param {{x: number, y: number}} a @param {{x: number, y: number}} b */
const distance = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);

/**
 * Compares a molecule's drawing with `edges.csv` and with its elements in written order.
 * @param {import("playwright-core").Page} page @param {string} run @param {string} id @param {string[]} elements
 */
async function checkBonds(page, run, id, elements) {
  await select(page, id);
  const { bonds, labels } = await drawn(page);
  const rows = rowsOf(box.read(`${run}/edges.csv`)).filter(([graph]) => graph === id);
  assert.equal(bonds.length, rows.length, id);
  assert(new Set(bonds.map(({ score }) => score)).size > 1, `${id}: equal scores prove nothing`);
  for (const [, source, target, score] of rows) {
    const bond = bonds.find(({ ends }) =>
      ends.every(({ atom }) => [+source, +target].includes(atom)),
    );
    assert(bond && Math.abs(bond.score - +score) < 6e-4, `${id}: ${source}–${target}`);
    for (const end of bond.ends) {
      assert.equal(end.element, elements[end.atom], `${id}: atom ${end.atom}`);
      /** @type {typeof labels} */
      const here = labels.filter(
        (label) => distance(label, end) < 0.25 * distance(bond.ends[0], bond.ends[1]),
      );
      assert.equal(
        here[0]?.text,
        end.element === "C" ? undefined : end.element,
        `${id}: label ${end.atom}`,
      );
    }
  }
}

/** @type {Record<string, [smiles: string, elements: string]>} */
const MOLECULES = {
  aromatic: ["Clc1cncc(O)c1", "Cl C C N C C O C"],
  fused: ["c1ccc2[nH]c(Br)cc2c1", "C C C C N C Br C C C"],
  kekule: ["C1=CC(F)=CS1", "C C C F C S"],
  hydrogens: ["[H]OC([H])([H])C(=S)N([H])Cl", "H O C H H C S N H Cl"],
  salt: ["[Na+].[O-]C(=O)CBr.[Cl-].C[NH3+]", "Na O C O C Br Cl C N"],
  hydride: ["[NaH].OCC(F)CS", "Na O C C F C S"],
  closure: ["O1.N1CC(=O)F", "O N C C O F"],
  trans: ["F/C=C/Cl", "F C C Cl"],
  cis: ["F/C=C\\Cl", "F C C Cl"],
  chiral: ["N[C@@H](CS)C(=O)O |SECRET|", "N C C S C O O"],
};

test("SMILES", async () => {
  const rows = Object.entries(MOLECULES).map(([id, [smiles]]) => [id, smiles]);
  box.writeCsv("few.csv", [["id", "smiles"], ["broken", "C1CC"], ...rows]);
  box.run("embed", "few.csv", "-o", "few", ...BRIEFLY);
  assert.doesNotMatch(box.read("few/report.html"), /SECRET/);
  await visit(browser, box.path("few/report.html"), async (page) => {
    for (const [id, [, elements]] of Object.entries(MOLECULES)) {
      await checkBonds(page, "few", id, elements.split(" "));
    }
    const halogens = async (/** @type {string} */ id) => {
      await select(page, id);
      const ends = (await drawn(page)).bonds.flatMap(({ ends }) => ends);
      const [a, b] = ends.filter(({ element }) => element !== "C");
      return distance(a, b);
    };
    assert((await halogens("trans")) > 1.2 * (await halogens("cis")));
    await select(page, "chiral");
    const { wedges, lines, bonds } = await drawn(page);
    assert(wedges > 0 || lines > bonds.length + 3, "a wedge, solid or hashed");

    const scores = bonds.map(({ score }) => score).sort();
    await page.getByLabel("Threshold").fill(`${scores[3]}`);
    for (const { score, isKept } of (await drawn(page)).bonds)
      assert.equal(isKept, score >= scores[3]);
  });
});

/** A V2000 record. @param {string} id @param {string[]} elements @param {number[][]} bonds @param {(atom: number) => number[]} place */
function molfile(id, elements, bonds, place) {
  const fields = (/** @type {number[]} */ all) =>
    all.map((field) => `${field}`.padStart(3)).join("");
  const atoms = elements.map((element, atom) => {
    const coordinates = place(atom).map((value) => value.toFixed(4).padStart(10));
    return `${coordinates.join("")} ${element.padEnd(3)} 0  0  0  0  0  0  0  0  0  0  0  0`;
  });
  const counts = `${fields([atoms.length, bonds.length])}  0  0  0  0  0  0  0  0999 V2000`;
  const tail = ["V    2 SECRET", "M  END", "> <price>", "SECRET", "", "$$$$", ""];
  return [
    id,
    "  SECRET",
    "SECRET",
    counts,
    ...atoms,
    ...bonds.map((bond) => fields([...bond, 0])),
    ...tail,
  ].join("\r\n");
}

test("SDF", async () => {
  const zigzag = (/** @type {number} */ atom) => [1.3 * atom, 0.75 * (atom % 2), 0];
  const helix = (/** @type {number} */ atom) => [
    Math.cos(2 * atom),
    Math.sin(2 * atom),
    0.5 * atom,
  ];
  const chain = ["Cl", "C", "N", "C", "C", "O"];
  const links = [
    [5, 6, 2],
    [2, 1, 1],
    [3, 2, 1],
    [4, 5, 1],
    [3, 4, 1],
  ];
  const ring = ["H", "O", "C", "H", "C", "N", "C", "S", "C", "Na"];
  const closed = [
    [1, 2, 1],
    [2, 3, 1],
    [3, 5, 2],
    [4, 5, 1],
    [5, 6, 1],
    [6, 7, 2],
    [7, 8, 1],
    [8, 3, 1],
    [7, 9, 1],
  ];
  const v3000 = [
    "BEGIN CTAB",
    "COUNTS 6 5 1 0 0",
    "BEGIN ATOM",
    ...chain.map((element, atom) => `${10 * (atom + 1)} ${element} ${zigzag(atom).join(" ")} 0`),
    "END ATOM",
    "BEGIN BOND",
    ...links.map(([a, b, order], at) => `${at + 1} ${order} ${10 * a} ${10 * b}`),
    "END BOND",
    "BEGIN SGROUP",
    "1 DAT 0 FIELDDATA=SECRET",
    "END SGROUP",
    "END CTAB",
  ];
  const records = [
    molfile("flat", chain, links, zigzag),
    molfile("broken", ["C", "C"], [[1, 7, 1]], zigzag),
    molfile("solid", ring, closed, helix),
    molfile("bare", ring, closed, () => [0, 0, 0]),
    `v3000\n\n\n  0  0  0     0  0            999 V3000\nM  V30 ${v3000.join("\nM  V30 ")}\nM  END\n$$$$\n`,
  ];
  writeFileSync(box.path("few.sdf.gz"), gzipSync(records.join("")));
  box.run("embed", "few.sdf.gz", "-o", "sdf", ...BRIEFLY);
  assert.doesNotMatch(box.read("sdf/report.html"), /SECRET/);
  await visit(browser, box.path("sdf/report.html"), async (page) => {
    for (const [id, elements] of Object.entries({
      flat: chain,
      solid: ring,
      bare: ring,
      v3000: chain,
    })) {
      await checkBonds(page, "sdf", id, elements);
    }
    assert.match(await page.locator("header").innerText(), /1 record could not be read/);
  });
});
