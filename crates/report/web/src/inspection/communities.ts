// How a model's communities are named and coloured, and its layers laid out.
import * as d3 from "d3";
import { type Graph, layOut, type Point } from "../shared/graph";
import type { Swatch } from "../shared/legend";
import { CATEGORY_COLOURS, category, colour } from "../shared/theme";
import { clipped, counted, fixed } from "../shared/words";
import { type Community, className, data, type Layer, type Neuron } from "./data";

/** Each community's category, by its number. Lone neurons that mark no class have none. */
const palettes = new Map<Layer, Map<number, number>>();

// From the last layer back, so that a community keeps its colour for as long as it continues.
for (const { layers } of data.models) {
  const used = new Set<number>();
  for (let at = layers.length - 1; at >= 0; at--) {
    const later = palettes.get(layers[at + 1]) ?? new Map<number, number>();
    const palette = new Map<number, number>();
    for (const { from, to, change } of layers[at + 1]?.flows ?? []) {
      const kept = later.get(to);
      if (change === "continues" && kept !== undefined) palette.set(from, kept);
    }
    const all = d3.range(CATEGORY_COLOURS);
    const unused = d3.difference(all, used);
    const spare = [...d3.union(unused, d3.difference(all, palette.values()))];
    for (const { number, size, classes } of layers[at].communities) {
      const next = palette.has(number) || size + classes.length < 2 ? undefined : spare.shift();
      if (next !== undefined) palette.set(number, next);
    }
    for (const own of palette.values()) used.add(own);
    palettes.set(layers[at], palette);
  }
}

export const communityColour = (layer: Layer, number: number) =>
  category(palettes.get(layer)?.get(number) ?? CATEGORY_COLOURS);

export function communityTitle({ number, size, classes }: Community): string {
  const marks = classes.map(className).join(", ") || "no class";
  return `Community ${number}: ${counted(size, "neuron")}, marking ${marks}`;
}

export function communityLegend(layer: Layer): Swatch[] {
  const coloured = layer.communities.filter(({ number }) => palettes.get(layer)?.has(number));
  const swatches = coloured.flatMap(({ number, classes }) => {
    const names = classes.map(className);
    // With many classes, a community's first stands for the rest.
    if (data.class_names.length > 12 && names.length > 1)
      names.splice(0, names.length, `${clipped(names[0], 24)} and ${names.length - 1} more`);
    if (names.length === 0) names.push(`Community ${number}`);
    return names.map((label) => ({ label, colour: communityColour(layer, number) }));
  });
  const rest = layer.community_count - coloured.length;
  return rest > 0
    ? [...swatches, { label: counted(rest, "other"), colour: colour("faint") }]
    : swatches;
}

export function neuronTitle({ column, community, classes, links }: Neuron): string {
  const each = classes.map((at) => `${className(at)} (b = ${fixed(links[at])})`);
  return [`Neuron ${column}, in community ${community}`, ...each].join("\n");
}

const layouts = new Map<Layer, Point[]>();

/** Widens a layout, and enlarges its communities, which it draws tight, until two would meet. */
function opened(neurons: Neuron[], places: Point[]): Point[] {
  const discOf = (members: number[]) => {
    const [x, y] = [0, 1].map((axis) => d3.mean(members, (at) => places[at][axis]) ?? 0);
    return {
      x,
      y,
      r: d3.max(members, (at) => Math.hypot(places[at][0] - x, places[at][1] - y)) ?? 0,
    };
  };
  const discs = d3.rollup(d3.range(neurons.length), discOf, (at) => neurons[at].community);
  const room = d3.cross(discs.values(), discs.values(), (a, b) =>
    a === b ? 2.5 : Math.hypot(a.x - b.x, a.y - b.y) / (1.25 * (a.r + b.r)),
  );
  const factor = Math.max(1, d3.min(room) ?? 1);
  return places.map(([x, y], at) => {
    const centre = discs.get(neurons[at].community) ?? { x, y };
    return [1.25 * (centre.x + factor * (x - centre.x)), centre.y + factor * (y - centre.y)];
  });
}

/** A layer's co-activation graph, with its edges from `least` up. */
export function layerGraph(layer: Layer, least: number): Graph {
  const { neurons } = layer;
  const all = layer.edges.map(([source, target, rho]) => ({ source, target, rho }));
  // Only the stronger edges between communities pull, so that those stay apart.
  const pulling = all.filter(
    ({ source, target }, at) =>
      neurons[source].community === neurons[target].community || at < all.length / 2,
  );
  const places = layouts.get(layer) ?? opened(neurons, layOut(neurons.length, pulling));
  layouts.set(layer, places);
  const thinning = Math.min(1, Math.sqrt(150 / all.length));
  const edges = all
    .filter(({ rho }) => rho >= least)
    .toReversed()
    .map(({ source, target, rho }) => {
      const { community } = neurons[source];
      const isInside = community === neurons[target].community;
      return {
        source,
        target,
        colour: isInside ? communityColour(layer, community) : colour("faint"),
        width: (0.7 + 2 * rho ** 2) * thinning,
        opacity: 0.35 + 0.35 * rho,
      };
    });
  const nodes = neurons.map((neuron) => ({
    title: neuronTitle(neuron),
    colour: communityColour(layer, neuron.community),
  }));
  return { nodes, edges, places };
}
