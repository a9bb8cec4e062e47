// Drawing a graph of up to a few hundred nodes.
import * as d3 from "d3";
import { drawing, pressable, svg } from "./dom";
import { textWidth } from "./legend";
import { colour } from "./theme";
import { clipped } from "./words";

export type Point = [x: number, y: number];

export interface GraphNode {
  /** Written beside it, if there is room; earlier nodes get room first. */
  label?: string;
  /** Shown under the pointer, and read out. */
  title?: string;
  colour?: string;
  radius?: number;
  /** Whether it has a ring around it. */
  marked?: boolean;
  press?: () => void;
}

export interface GraphEdge {
  source: number;
  target: number;
  title?: string;
  colour?: string;
  width?: number;
  opacity?: number;
  dashed?: boolean;
  /** The colour of a broad stroke beneath it. */
  highlight?: string;
}

export interface Graph {
  nodes: GraphNode[];
  /** Later ones are drawn on top. */
  edges: GraphEdge[];
  directed?: boolean;
  /** From `layOut`. Keep it, so that restyling a graph does not move it. */
  places: Point[];
}

const LINK = 30;

/** A force layout, the same each time, with its long side across. */
export function layOut(nodes: number, edges: { source: number; target: number }[]): Point[] {
  const bodies = d3.range(nodes).map(() => ({}) as Required<d3.SimulationNodeDatum>);
  const links = edges
    .filter(({ source, target }) => source !== target)
    .map(({ source, target }) => ({ source, target }));
  d3.forceSimulation(bodies)
    .stop()
    .force("link", d3.forceLink(links).distance(LINK))
    .force("charge", d3.forceManyBody().strength(-90))
    .force("x", d3.forceX().strength(0.05))
    .force("y", d3.forceY().strength(0.05))
    .tick(300);
  return levelled(bodies.map(({ x, y }) => [x, y]));
}

/** The points, centred and turned so that they spread most from left to right. */
export function levelled(points: Point[]): Point[] {
  const [cx, cy] = [0, 1].map((axis) => d3.mean(points, (point) => point[axis]) ?? 0);
  const centred = points.map(([x, y]) => [x - cx, y - cy]);
  const twice = Math.atan2(
    d3.sum(centred, ([x, y]) => 2 * x * y),
    d3.sum(centred, ([x, y]) => x * x - y * y),
  );
  const [cos, sin] = [Math.cos(twice / 2), Math.sin(twice / 2)];
  return centred.map(([x, y]) => [x * cos + y * sin, y * cos - x * sin]);
}

/** The points in the middle of a box, enlarged at most `most` times, and that factor. */
export function fitted(points: Point[], [width, height]: Point, margin: Point, most: number) {
  const [[left = 0, right = 0], [top = 0, bottom = 0]] = [0, 1].map((axis) =>
    d3.extent(points, (point) => point[axis]),
  );
  const room = [
    (width - 2 * margin[0]) / (right - left),
    (height - 2 * margin[1]) / (bottom - top),
  ];
  const scale = Math.min(most, ...room);
  const places = points.map(
    ([x, y]): Point => [
      width / 2 + (x - (left + right) / 2) * scale,
      height / 2 + (y - (top + bottom) / 2) * scale,
    ],
  );
  return { places, scale };
}

export function drawGraph(graph: Graph, width: number, height: number): SVGSVGElement {
  const isLabelled = graph.nodes.some(({ label }) => label);
  const margin: Point = isLabelled ? [28, 22] : [12, 12];
  const { places, scale } = fitted(graph.places, [width, height], margin, 2);
  const radii = graph.nodes.map(({ radius }) => radius ?? Math.max(2, Math.min(5.5, 5 * scale)));
  const seen = new Map<string, number>();
  const highlights: SVGElement[] = [];
  const edges = graph.edges.map((edge) => {
    const { source, target } = edge;
    const pair = [source, target].sort(d3.ascending).join();
    const earlier = seen.get(pair) ?? 0;
    seen.set(pair, earlier + 1);
    const bend = Math.ceil(earlier / 2) * (earlier % 2 ? 12 : -12) * (source < target ? 1 : -1);
    const [from, to] = [places[source], places[target]];
    const d =
      source === target
        ? loop(from, 14 + 5 * earlier)
        : arc(from, to, bend, graph.directed ? radii[target] + 1.5 : undefined);
    if (edge.highlight) highlights.push(svg("path", { d, stroke: edge.highlight }));
    const style = {
      stroke: edge.colour ?? colour("faint"),
      "stroke-width": edge.width ?? 1.2,
      "stroke-opacity": edge.opacity,
      "stroke-dasharray": edge.dashed && "3 4",
    };
    return svg("path", { d, ...style }, edge.title && svg("title", {}, edge.title));
  });
  const nodes = graph.nodes.map((node, at) => {
    const [cx, cy] = places[at];
    const ring = {
      cx,
      cy,
      r: radii[at] + 3,
      fill: colour("paper"),
      stroke: colour("ink"),
      "stroke-width": 1.5,
    };
    const dot = {
      cx,
      cy,
      r: radii[at],
      fill: node.colour ?? colour("muted"),
      stroke: colour("paper"),
    };
    const title = node.title && svg("title", {}, node.title);
    const mark = svg("g", {}, node.marked && svg("circle", ring), svg("circle", dot), title);
    return node.press
      ? pressable(mark, node.title ?? node.label ?? `Node ${at}`, node.press)
      : mark;
  });
  const lines = {
    class: "edges",
    fill: "none",
    "stroke-linecap": "round",
    "stroke-linejoin": "round",
  };
  return drawing(
    width,
    height,
    svg(
      "g",
      { ...lines, class: "highlights", "stroke-width": Math.max(3.5, Math.min(7, 5.5 * scale)) },
      ...highlights,
    ),
    svg("g", lines, ...edges),
    svg("g", { class: "nodes" }, ...nodes),
    labels(graph.nodes, places, radii, width),
  );
}

const loop = ([x, y]: Point, size: number) =>
  `M${x},${y}c${-size},${-1.4 * size} ${size},${-1.4 * size} 0,0`;

/** A path bent sideways. With a `gap`, it ends in an arrowhead that far from its end. */
function arc([x0, y0]: Point, [x1, y1]: Point, bend: number, gap?: number): string {
  const length = Math.hypot(x1 - x0, y1 - y0) || 1;
  const x = (x0 + x1) / 2 + (bend * (y1 - y0)) / length;
  const y = (y0 + y1) / 2 - (bend * (x1 - x0)) / length;
  if (gap === undefined) return `M${x0},${y0}Q${x},${y} ${x1},${y1}`;
  const angle = Math.atan2(y - y1, x - x1);
  const back = (by: number, turn: number) => [
    by * Math.cos(angle + turn),
    by * Math.sin(angle + turn),
  ];
  const tip = [x1 + back(gap, 0)[0], y1 + back(gap, 0)[1]];
  return `M${x0},${y0}Q${x},${y} ${tip}l${back(6, 0.45)}M${tip}l${back(6, -0.45)}`;
}

/** Each label above or below its node, unless it would cover an earlier one. */
function labels(nodes: GraphNode[], places: Point[], radii: number[], width: number): SVGGElement {
  const taken: { x: number; y: number; half: number }[] = [];
  const texts = nodes.map(({ label, marked }, at) => {
    if (!label) return undefined;
    const text = clipped(label, 22);
    const half = textWidth(text, 11) / 2 + 2;
    const x = Math.max(half, Math.min(width - half, places[at][0]));
    const gap = radii[at] + (marked ? 7 : 3);
    const y = [places[at][1] - gap, places[at][1] + gap + 9].find((y) =>
      taken.every(
        (other) => Math.abs(other.y - y) > 12 || Math.abs(other.x - x) > half + other.half,
      ),
    );
    if (y === undefined) return undefined;
    taken.push({ x, y, half });
    return svg("text", { x, y, "font-weight": marked && 600 }, text);
  });
  const halo = {
    stroke: colour("paper"),
    "stroke-width": 3,
    "stroke-linejoin": "round",
    "paint-order": "stroke",
  };
  const style = {
    "font-size": 11,
    "text-anchor": "middle",
    fill: colour("ink"),
    "pointer-events": "none",
  };
  return svg("g", { ...style, ...halo }, ...texts);
}
