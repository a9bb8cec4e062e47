// Items as graphs: unpacked, cut down to what can be drawn, and laid out.
import * as d3 from "d3";
import { layOut, levelled, type Point } from "../shared/graph";
import { data, unpack } from "./data";

/** Up to so many nodes, every pair can have a spring. */
const MOST_FOR_SPRINGS = 120;
const HOP = 36;
/** More make a hairball. */
const EDGES_PER_NODE = 1.3;

export interface Edge {
  source: number;
  target: number;
  score: number;
  /** Its place among the edges of the whole graph. */
  number: number;
}

export interface ScoredGraph {
  ids: (string | number)[];
  edges: Edge[];
  /** Each node's edges, the highest first. */
  around: (node: number) => Edge[];
}

/** Some of a graph's nodes, with the edges among them renumbered. */
export interface Excerpt {
  nodes: number[];
  edges: Edge[];
  places: Point[];
}

/** Remembers the answer for each number. */
export function remembered<T>(work: (key: number) => T): (key: number) => T {
  const known = new Map<number, T>();
  return (key) => {
    if (!known.has(key)) known.set(key, work(key));
    return known.get(key) as T;
  };
}

const unpacked = remembered((at): ScoredGraph => {
  const [packed, names] = data.items.graphs[at];
  const [numbers, ids] = [unpack(packed), Array.isArray(names) ? names : unpack(names)];
  const own = ids.map((): Edge[] => []);
  const edges = d3.range(numbers.length / 3).map((number) => {
    const [source, target] = [numbers[3 * number], numbers[3 * number + 1]];
    const edge = { source, target, score: numbers[3 * number + 2] / 1000, number };
    own[source].push(edge);
    if (target !== source) own[target].push(edge);
    return edge;
  });
  return { ids, edges, around: remembered((node) => own[node].sort((a, b) => b.score - a.score)) };
});

/** An item's own graph, or the network that it is a node of. */
export const graphOf = (item: number) => unpacked(data.level === "node" ? 0 : item);

export const sizes = unpack(data.items.sizes);

/** Where a graph's nodes start among `nodeKinds`. */
export const firstNodes = d3.cumsum(
  data.items.nodeKinds ? [[], ...data.items.graphs.map(([, ids]) => ids)] : [],
  (ids) => (Array.isArray(ids) ? ids : unpack(ids)).length,
);

/** Up to `most` nodes within `hops` of the first ones: the nearest, and then by their edges' scores. */
export function reach(graph: ScoredGraph, first: number[], hops: number, most: number): number[] {
  const found = new Set(first);
  for (let [hop, rim] = [0, first]; hop < hops && rim.length > 0; hop++) {
    const edges = rim.flatMap((node) => graph.around(node).slice(0, 2 * most));
    const before = found.size;
    for (const { source, target } of edges.sort((a, b) => b.score - a.score)) {
      if (found.size < most) found.add(source).add(target);
    }
    rim = [...found].slice(before);
  }
  return [...found];
}

/** The graph among `nodes`. If edges are `wanted`, the others are thinned where they would crowd it. */
export function excerpt(
  graph: ScoredGraph,
  nodes: number[],
  wanted?: (edge: Edge) => boolean,
): Excerpt {
  const places = new Map(nodes.map((node, at) => [node, at]));
  const all = nodes.flatMap((node, source) =>
    graph.around(node).flatMap((edge) => {
      const target = places.get(edge.target);
      return edge.source === node && target !== undefined ? { ...edge, source, target } : [];
    }),
  );
  all.sort((a, b) => b.score - a.score);
  const edges = (wanted ? thinned(all, nodes.length, wanted) : all).reverse();
  return { nodes, edges, places: untangled(nodes.length, edges) };
}

/** Each node keeps its highest edge to an earlier one, which holds the picture together. */
function thinned(edges: Edge[], nodes: number, wanted: (edge: Edge) => boolean): Edge[] {
  const links = edges.filter(({ source, target }) => source !== target);
  const stems = d3
    .groups(links, ({ source, target }) => Math.max(source, target))
    .map(([, own]) => own[0]);
  const kept = new Set([...edges.filter(wanted), ...stems]);
  for (const edge of edges) if (kept.size < EDGES_PER_NODE * nodes + 2) kept.add(edge);
  return edges.filter((edge) => kept.has(edge));
}

/** A layout in which distances follow the hops between nodes, so that rings open and trees spread. */
export function untangled(count: number, edges: { source: number; target: number }[]): Point[] {
  if (count > MOST_FOR_SPRINGS) return layOut(count, edges);
  const all = d3.range(count);
  const hops = all.map((a) => all.map((b) => (a === b ? 0 : Number.POSITIVE_INFINITY)));
  for (const { source, target } of edges) {
    if (source !== target) hops[source][target] = hops[target][source] = 1;
  }
  for (const via of all) {
    for (const row of hops)
      for (const to of all) row[to] = Math.min(row[to], row[via] + hops[via][to]);
  }
  const apart = 1 + 0.7 * (d3.max(hops.flat().filter(Number.isFinite)) ?? 0);
  const springs = all.flatMap((source) =>
    d3.range(source).map((target) => {
      const length = hops[source][target];
      return { source, target, length: Number.isFinite(length) ? length : apart };
    }),
  );
  const bodies = all.map(() => ({}) as Required<d3.SimulationNodeDatum>);
  const force = d3
    .forceLink(d3.shuffler(d3.randomLcg(0))(springs))
    .distance(({ length }) => HOP * length);
  // With no momentum, each spring moves its ends in turn. Long springs go slack first.
  const simulation = d3.forceSimulation(bodies).stop().alphaDecay(0).velocityDecay(0);
  simulation.force("springs", force);
  for (const rate of d3
    .range(40)
    .map((step) => 4 * apart ** 2 * (0.02 / (4 * apart ** 2)) ** (step / 39))) {
    force.strength(({ length }) => Math.min(1, rate / length ** 2));
    simulation.tick();
    for (const body of bodies) body.vx = body.vy = 0;
  }
  return levelled(bodies.map(({ x, y }) => [x, y]));
}
