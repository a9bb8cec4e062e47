// Molecules and their fragments, drawn by OpenChemLib over our highlights.
import * as d3 from "d3";
import { Molecule } from "openchemlib";
import { drawing, svg } from "../shared/dom";
import { colour, isDark } from "../shared/theme";
import { capitalised, fixed } from "../shared/words";
import { data, type Motif } from "./data";
import { type Edge, graphOf, remembered } from "./graphs";
import { readStructure, turnLevel } from "./structure";

/** The library rounds wedges and font sizes to whole pixels, so it draws this much too large. */
const OVERSIZE = 8;
/** Laying out more would freeze the page. */
const MOST_ATOMS = 400;
/** What the library writes for a negative charge and for a wildcard, and what chemists do. */
const SIGNS: Record<string, string> = { "-": "−", "?": "∗" };

export interface ScoredMolecule {
  molecule: Molecule;
  /** The edge of each of its bonds. A bond to a metal's hydrogen has none. */
  edges: (Edge | undefined)[];
  positions: number[];
}

/** An item as a molecule, unless the library cannot read it or finds other bonds in it. */
export const moleculeOf = remembered((item): ScoredMolecule | undefined => {
  const text = data.items.structures[item];
  if (!text || graphOf(item).ids.length > MOST_ATOMS) return undefined;
  try {
    const { molecule, positions } = readStructure(text);
    const { ids, edges: all } = graphOf(item);
    const key = (ends: unknown[]) => ends.sort().join();
    const byEnds = new Map(all.map((edge) => [key([ids[edge.source], ids[edge.target]]), edge]));
    const bonds = d3.range(molecule.getAllBonds()).map((bond) => atomsOf(molecule, bond));
    const edges = bonds.map((atoms) => byEnds.get(key(atoms.map((atom) => positions[atom]))));
    const isHydrogen = (atom: number) => molecule.getAtomicNo(atom) === 1;
    const agrees = bonds.every((atoms, bond) => edges[bond] || atoms.some(isHydrogen));
    return agrees && positions.length > 0 ? { molecule, edges, positions } : undefined;
  } catch {
    return undefined;
  }
});

const atomsOf = (molecule: Molecule, bond: number) =>
  ([0, 1] as const).map((end) => molecule.getBondAtom(end, bond));

interface Box {
  width: number;
  height: number;
  /** The longest that a bond may be drawn. */
  bond: number;
}

export function drawMolecule(
  { molecule, edges, positions }: ScoredMolecule,
  box: Box,
  highlight: (edge: Edge) => string | undefined,
): SVGSVGElement {
  return depict(molecule, box, (places, length) => {
    const scored = edges.flatMap((edge, bond) =>
      edge ? { edge, atoms: d3.sort(atomsOf(molecule, bond), (atom) => positions[atom]) } : [],
    );
    return d3
      .sort(scored, ({ edge }) => edge.score)
      .map(({ edge, atoms }) => {
        const stroke = highlight(edge);
        const [a, b] = atoms.map((atom) => `${molecule.getAtomLabel(atom)}${positions[atom]}`);
        const style = {
          stroke: stroke ?? "none",
          "stroke-width": 0.5 * length,
          "pointer-events": "stroke",
        };
        const d = `M${places[atoms[0]]}L${places[atoms[1]]}`;
        return svg(
          "path",
          { d, class: stroke && "kept", ...style },
          svg("title", {}, `${a}–${b}: ${fixed(edge.score, 3)}`),
        );
      });
  });
}

/** A motif, with just the hydrogens that its atoms are spelt with, and aromatic bonds dashed. */
export function drawFragment({ nodes, edges, edgeKinds }: Motif, box: Box): SVGSVGElement {
  const part = new Molecule(nodes.length, edges.length);
  const hydrogens = nodes.map((spelt) => {
    const [, symbol = "", h, sign, times] = spelt.match(/^\[?(.[a-z]?)(H\d*)?([+-])?(\d*)/) ?? [];
    const atom = part.addAtom(
      symbol === "*" ? 0 : Molecule.getAtomicNoFromLabel(capitalised(symbol)),
    );
    if (sign) part.setAtomCharge(atom, Number(sign + (times || 1)));
    return h ? Number(h.slice(1) || 1) : 0;
  });
  const types: Record<string, number> = {
    double: Molecule.cBondTypeDouble,
    triple: Molecule.cBondTypeTriple,
    aromatic: Molecule.cBondTypeDelocalized,
    alternating: Molecule.cBondTypeDelocalized,
    dative: Molecule.cBondTypeMetalLigand,
  };
  for (const [at, [a, b]] of edges.entries()) {
    part.setBondType(part.addBond(a, b), types[edgeKinds[at]] ?? Molecule.cBondTypeSingle);
  }
  part.inventCoordinates({ keepHydrogens: true });
  turnLevel(part);
  for (const [atom, count] of hydrogens.entries()) {
    if (part.getAtomicNo(atom) === 6) continue;
    // The library works hydrogens out from a valence, so find the one that gives these.
    for (let valence = 0; valence < 10 && part.getImplicitHydrogens(atom) !== count; valence++) {
      part.setAtomAbnormalValence(atom, valence);
    }
  }
  return depict(part, box, () => []);
}

/** `beneath` gets each atom's place and the length of a bond. */
function depict(
  molecule: Molecule,
  { width, height, bond }: Box,
  beneath: (places: number[][], length: number) => SVGElement[],
): SVGSVGElement {
  const margin = 6;
  const [across, down] = [width, height].map((side) => OVERSIZE * (side - 2 * margin));
  const text = molecule.toSVG(across, down, "molecule", {
    maxAVBL: OVERSIZE * bond,
    factorTextSize: 1,
    suppressChiralText: true,
    suppressCIPParity: true,
    suppressESR: true,
    noStereoProblem: true,
    noColorOnESRAndCIP: true,
  });
  const drawn = new DOMParser().parseFromString(text, "image/svg+xml");
  const number = (mark: Element, name: string) => Number(mark.getAttribute(name));
  const places = [...drawn.querySelectorAll("circle.event")].map((atom) => [
    number(atom, "cx"),
    number(atom, "cy"),
  ]);
  const lengths = d3.range(molecule.getAllBonds()).map((bond) => {
    const [[x0, y0], [x1, y1]] = atomsOf(molecule, bond).map((atom) => places[atom]);
    return Math.hypot(x1 - x0, y1 - y0);
  });
  const length = d3.median(lengths) ?? 0;
  const marks = [...drawn.querySelectorAll("svg > :not(style, .event)")];
  for (const mark of marks) {
    mark.textContent = SIGNS[mark.textContent] ?? mark.textContent;
    for (const paint of ["fill", "stroke"]) {
      const value = mark.getAttribute(paint);
      if (value?.startsWith("rgb")) mark.setAttribute(paint, legible(value));
    }
    if (mark.hasAttribute("stroke-width"))
      mark.setAttribute("stroke-width", `${Math.max(0.8 * OVERSIZE, 0.05 * length)}`);
  }
  const frame = {
    transform: `translate(${margin},${margin}) scale(${1 / OVERSIZE})`,
    "stroke-linecap": "round",
    "stroke-linejoin": "round",
  };
  // The library measured its labels in this font.
  const ink = { "font-family": "Helvetica, Arial, sans-serif", "pointer-events": "none" };
  const clearings = places.flatMap(([cx, cy], atom) =>
    molecule.getAtomicNo(atom) === 6 ? [] : svg("circle", { cx, cy, r: 0.31 * length }),
  );
  const layers = [
    svg("g", { class: "bonds" }, ...beneath(places, length)),
    svg(
      "g",
      { ...ink, class: "ink" },
      svg("g", { fill: colour("paper"), opacity: 0.8 }, ...clearings),
      ...marks,
    ),
  ];
  return drawing(width, height, svg("g", frame, ...layers));
}

/** An element's usual hue, dark enough for paper or light enough for the dark theme. */
function legible(usual: string): string {
  const { l, c, h } = d3.lch(usual);
  if (!(c > 5)) return colour("ink");
  return d3.lch(isDark() ? 80 : Math.min(l, 45), Math.min(c, isDark() ? 45 : 80), h).formatHex();
}
