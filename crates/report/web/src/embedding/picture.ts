// An item of any kind as a picture: a molecule, a graph, or a node within its neighbourhood.
import * as d3 from "d3";
import { drawGraph } from "../shared/graph";
import { colour } from "../shared/theme";
import { fixed } from "../shared/words";
import { palette, scoreColour, valueName } from "./colours";
import { data, type Example } from "./data";
import { type Edge, type Excerpt, excerpt, firstNodes, graphOf, reach, remembered } from "./graphs";
import { drawMolecule, moleculeOf } from "./molecule";
import { colouring, selected, threshold } from "./state";

/** The most nodes that are drawn of a graph, and of a neighbourhood, in a large and a small picture. */
const MOST_NODES = data.level === "graph" ? [400, 80] : [40, 14];
/** So many nodes surround an example's motif, and so many can all be labelled. */
const FEW = 14;

type Highlight = (edge: Edge) => string | undefined;

/** The first node of a neighbourhood is its centre. */
const touchesCentre = ({ source, target }: Edge) => source === 0 || target === 0;

const [large, small] = MOST_NODES.map((most) =>
  remembered((item) => {
    const graph = graphOf(item);
    if (data.level === "node") return excerpt(graph, reach(graph, [item], 2, most), touchesCentre);
    if (graph.ids.length <= most) return excerpt(graph, d3.range(graph.ids.length));
    const top = d3.greatest(graph.edges, ({ score }) => score)?.source ?? 0;
    return excerpt(graph, reach(graph, [top], Number.POSITIVE_INFINITY, most));
  }),
);

/** The edges of an item's own that its large picture has. */
export function drawnEdges(item: number): Edge[] {
  if (moleculeOf(item)) return graphOf(item).edges;
  const { edges } = large(item);
  return data.level === "graph" ? edges : edges.filter(touchesCentre);
}

/** An item with its edges highlighted from the threshold up. A large picture's nodes can be pressed. */
export function drawItem(item: number, width: number, height: number, isLarge: boolean) {
  const shade = scoreColour();
  const highlight: Highlight = ({ score }) => (score >= threshold.value ? shade(score) : undefined);
  const molecule = moleculeOf(item);
  if (molecule)
    return drawMolecule(molecule, { width, height, bond: isLarge ? 40 : 20 }, highlight);
  return drawExcerpt(item, (isLarge ? large : small)(item), [width, height], highlight, isLarge);
}

/** An item with only a motif's edges highlighted. */
export function drawExample({ item, edges }: Example, width: number, height: number) {
  const shade = scoreColour();
  const isOwn = ({ number }: Edge) => edges.includes(number);
  const highlight: Highlight = (edge) => (isOwn(edge) ? shade(edge.score) : undefined);
  const molecule = moleculeOf(item);
  if (molecule) return drawMolecule(molecule, { width, height, bond: 20 }, highlight);
  const graph = graphOf(item);
  const ends = edges.flatMap((number) => [graph.edges[number].source, graph.edges[number].target]);
  const isWhole = data.level === "graph" && graph.ids.length <= MOST_NODES[1];
  const first = data.level === "node" ? [item, ...ends] : ends;
  const part = isWhole
    ? small(item)
    : excerpt(graph, reach(graph, first, 1, FEW + edges.length), isOwn);
  return drawExcerpt(item, part, [width, height], highlight, false);
}

function drawExcerpt(
  item: number,
  part: Excerpt,
  size: [number, number],
  highlight: Highlight,
  isLarge: boolean,
) {
  const { ids } = graphOf(item);
  const isNetwork = data.level === "node";
  const column = isNetwork ? colouring.value : data.items.nodeKinds;
  const colours = column && palette(column);
  const beside = new Set(
    part.edges.filter(touchesCentre).flatMap(({ source, target }) => [source, target]),
  );
  const nodes = part.nodes.map((node, at) => {
    const value = column?.values[isNetwork ? node : firstNodes[item] + node];
    const hasRoom =
      part.nodes.length <= FEW || (isNetwork && at <= Math.min(FEW / 2, beside.size - 1));
    const isNamed = hasRoom && (isNetwork || typeof ids[node] === "string");
    return {
      label: isLarge && isNamed ? String(ids[node]) : undefined,
      title:
        column && value !== undefined
          ? `${ids[node]}: ${valueName(column, value)}`
          : String(ids[node]),
      colour: colours?.of(value),
      marked: isNetwork && node === item,
      press:
        isLarge && isNetwork && node < data.items.ids.length ? () => selected.set(node) : undefined,
    };
  });
  const edges = part.edges.map((edge) => {
    const [source, target] = [edge.source, edge.target].map((at) => ids[part.nodes[at]]);
    const lit = highlight(edge);
    const title = `${source} ${data.directed ? "→" : "–"} ${target}: ${fixed(edge.score, 3)}`;
    return {
      ...edge,
      title,
      highlight: lit,
      colour: colour(lit ? "muted" : "faint"),
      width: isLarge ? 1 : 0.8,
    };
  });
  return drawGraph({ nodes, edges, places: part.places, directed: data.directed }, ...size);
}
