// Which neurons stand for which class.
import * as Plot from "@observablehq/plot";
import * as d3 from "d3";
import { drawing, empty, fill, html, menu, svg } from "../shared/dom";
import { chart, figure } from "../shared/figure";
import { drawGraph, type Graph } from "../shared/graph";
import type { Section } from "../shared/page";
import { colour, diverging } from "../shared/theme";
import { clipped, counted, fixed } from "../shared/words";
import { ofChosenModel } from "./choice";
import { communityColour, communityLegend, layerGraph, neuronTitle } from "./communities";
import { classes, className, data, type Layer, layerName, type Model, NEEDS_CLASSES } from "./data";
import { NO_NEURONS } from "./layers";
import { classAxis, inkOn, namesWidth, rowsHeight } from "./matrix";

export function classesSection(): Section {
  return {
    title: "Classes",
    lead: `A neuron stands for a class if it is higher in the ${data.noun}s that are given that class, with a correlation b of at least ${data.edge_threshold}.`,
    content: classes.length > 0 ? ofChosenModel(ofChosenLayer) : [empty(NEEDS_CLASSES)],
  };
}

function ofChosenLayer({ layers }: Model, beside: HTMLElement) {
  const body = html("div", { class: "stack" });
  const show = (at: number) => fill(body, heatMap(layers[at]), classGraphs(layers[at]));
  const last = layers.length - 1;
  fill(beside, last > 0 && menu("Layer", layers.map(layerName), show, last));
  return [show(last)];
}

function heatMap(layer: Layer) {
  const best = (links: (number | null)[]) => d3.maxIndex(links);
  const sizes = d3.rollup(
    layer.neurons,
    (own) => own.length,
    ({ community }) => community,
  );
  const neurons = d3.sort(
    layer.neurons,
    ({ community }) => -(sizes.get(community) ?? 0),
    ({ community }) => community,
    ({ links }) => best(links),
    ({ links }) => -(links[best(links)] ?? 0),
  );
  const cells = neurons.flatMap((neuron) =>
    neuron.links.map((b, at) => ({
      column: neuron.column,
      at,
      b,
      isEdge: neuron.classes.includes(at),
    })),
  );
  type Cell = (typeof cells)[number];
  const draw = (width: number) => {
    if (neurons.length === 0) return NO_NEURONS;
    if (cells.every(({ b }) => b === null))
      return `Nearly all ${data.noun}s are given one class, so no neuron can be set against it.`;
    const ramp = diverging();
    const shade = ({ b }: Cell) => (b === null ? colour("paper") : ramp((b + 1) / 2));
    const title = ({ column, at, b }: Cell) =>
      `Neuron ${column} and ${className(at)}: b = ${fixed(b)}`;
    const shown = Math.min(width, namesWidth() + 16 + 64 * neurons.length);
    const step = (shown - namesWidth()) / neurons.length;
    const domain = neurons.map(({ column }) => column);
    const ticks = domain.filter((_, at) => at % Math.ceil(27 / step) === 0);
    const edges = cells.filter(({ isEdge }) => isEdge);
    const at = { x: "column", y: "at" };
    return chart(shown, {
      height: rowsHeight(200) + 60,
      marginTop: 18,
      marginLeft: namesWidth(),
      x: { type: "band", label: "Neuron", domain, ticks, tickSize: 0, padding: 0.05, round: false },
      y: classAxis(),
      color: { type: "identity" },
      marks: [
        Plot.cell(cells, { ...at, fill: shade, title }),
        Plot.dot(edges, {
          ...at,
          r: Math.min(2, step / 6),
          fill: (own) => inkOn(shade(own)),
          title,
        }),
        Plot.text(
          classes.filter((at) => neurons[0].links[at] === null),
          {
            y: Plot.identity,
            text: () => "Too seldom predicted to measure",
            frameAnchor: "left",
            dx: 6,
            fill: colour("muted"),
          },
        ),
        Plot.dot(neurons, {
          x: "column",
          frameAnchor: "top",
          dy: -8,
          r: Math.min(4.5, step / 2.2),
          fill: ({ community }) => communityColour(layer, community),
          title: neuronTitle,
        }),
      ],
    });
  };
  return figure({
    title: `${layerName(layer)}: neurons against classes`,
    howToRead:
      "Each column is a neuron, under the colour of its community. A dot marks a class that it stands for, so a column with two dots is a neuron that those classes share.",
    legend: () => ({ label: "Correlation b", domain: [-1, 1], colour: diverging() }),
    draw,
  });
}

/** The layer's graph, with all but one class's neurons faded out. */
function ofClass(layer: Layer, whole: Graph, at: number): Graph {
  const isMember = (neuron: number) => layer.neurons[neuron].classes.includes(at);
  const largest = layer.neurons.length > 48 ? 5 : 8;
  const nodes = whole.nodes.map((node, neuron) =>
    isMember(neuron)
      ? { ...node, radius: largest * Math.sqrt(layer.neurons[neuron].links[at] ?? 0) }
      : { radius: 2.5, colour: colour("rule") },
  );
  const edges = whole.edges.filter(({ source, target }) => isMember(source) && isMember(target));
  return { ...whole, nodes, edges };
}

function classGraphs(layer: Layer) {
  const draw = (width: number) => {
    if (layer.neurons.length === 0) return NO_NEURONS;
    const across = Math.max(1, Math.floor(width / (classes.length > 8 ? 230 : 290)));
    const [wide, whole] = [width / across, layerGraph(layer, 0)];
    const tall = Math.min(220, 0.66 * wide) + 44;
    const panels = classes.map((at) => {
      const [x, y] = [(at % across) * wide, Math.floor(at / across) * tall];
      const count = layer.class_sizes[at];
      const frame = { x: 0.5, y: 4, width: wide - 10, height: tall - 10, rx: 6 };
      const name = clipped(className(at), Math.floor((wide - 110) / 7));
      return svg(
        "g",
        { transform: `translate(${x},${y})` },
        svg("rect", { ...frame, fill: "none", stroke: colour("rule") }),
        svg("text", { x: 12, y: 24, "font-weight": 600, fill: colour("ink") }, name),
        svg(
          "text",
          { x: wide - 22, y: 24, "text-anchor": "end", fill: colour(count ? "muted" : "warm") },
          count ? counted(count, "neuron") : "no neuron",
        ),
        svg(
          "g",
          { transform: "translate(4,32)" },
          drawGraph(ofClass(layer, whole, at), wide - 18, tall - 42),
        ),
      );
    });
    const height = Math.ceil(classes.length / across) * tall;
    return drawing(width, height, svg("g", { "font-size": 12 }, ...panels));
  };
  return figure({
    title: `${layerName(layer)}: each class's own neurons`,
    howToRead:
      "Every panel is the layer's graph, laid out alike, with one class's neurons drawn larger the more strongly they stand for it. Classes that light up the same place share neurons.",
    legend: () => communityLegend(layer),
    draw,
  });
}
