// What crates/report/src/embedding writes. An item is a graph or a node, by its place in `items`.
import { readData } from "../shared/page";

/** Whole numbers as text; see `unpack`. */
export type Packed = string;
export type Maybe = number | null;

export interface Colouring {
  role: "cluster" | "label" | "named";
  name: string;
  /** If there are any, each value is a place among them. */
  categories?: string[];
  values: Maybe[];
}

export interface Enrichment {
  group: string;
  share: number;
  share_elsewhere: number;
  q_value: number;
}

export interface Example {
  item: number;
  /** Places among the edges of the item's graph. */
  edges: number[];
}

export interface Motif {
  number: number;
  name: string;
  /** Each node's kind, which may be empty. */
  nodes: string[];
  edges: [number, number][];
  edgeKinds: string[];
  count: number;
  clusters: Enrichment[];
  labels: Enrichment[];
  examples: Example[];
  /** The steps from each item on the map that has it to the next. */
  holders: Packed;
}

export interface Evaluation {
  findings: string[];
  warnings: string[];
  /** This run and then each baseline, with its figures under their names in `metrics.json`. */
  rows: [name: string, figures: Record<string, Maybe>][];
  probe: { targets: string[]; split: string; measure: string } | null;
  curves: [order: string, curve: { area: number; points: number[] }][];
}

interface Data {
  title: string;
  level: "graph" | "node";
  molecules: boolean;
  directed: boolean;
  totals: { items: number; edges: number; rejected: number; dimensions: number; motifs: number };
  training: {
    method: string;
    supervised: boolean;
    losses: [name: string, values: Maybe[]][];
    note: string | null;
  };
  scores: { histogram: number[]; threshold: number; mean: Maybe };
  features: [name: string, importance: number][];
  /** The features that the user named for the page. */
  featureColumns: string[];
  /** The clusters come first. */
  colourings: Colouring[];
  /** The first items are on the map. Any others are only examples of motifs. */
  map: { points: Packed; neighbours: Packed[]; distances: number[][]; exact: boolean };
  items: {
    ids: string[];
    /** How many edges each has, shown or not. */
    sizes: Packed;
    structures: string[];
    /** One per item or, for a network, one whose first nodes are the items. */
    graphs: [sourceTargetThousandths: Packed, nodeIds: Packed | string[]][];
    /** For the nodes of all graphs of a collection, in turn. */
    nodeKinds: Colouring | null;
  };
  gallery: { asInFile: boolean; motifs: Motif[] };
  evaluation: Evaluation | null;
}

export const data = readData<Data>();
export const mapped = data.map.neighbours.length;

/** The page's words for an item and for an edge. */
export const ITEM = data.molecules && data.level === "graph" ? "molecule" : data.level;
export const EDGE = data.molecules ? "bond" : data.level === "node" ? "link" : "edge";

/** Reads digits in base 30, lowest first, from `=` or, for a number's last, from `]`. */
export function unpack(text: Packed): number[] {
  const numbers = [];
  let [number, unit] = [0, 1];
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code < 93) {
      number += (code - 61) * unit;
      unit *= 30;
    } else {
      numbers.push(number + (code - 93) * unit);
      [number, unit] = [0, 1];
    }
  }
  return numbers;
}
