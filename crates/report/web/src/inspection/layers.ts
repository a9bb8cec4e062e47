// One model, layer by layer.
import * as d3 from "d3";
import { fill, menu } from "../shared/dom";
import { figure, grid } from "../shared/figure";
import { drawGraph } from "../shared/graph";
import { linesFigure } from "../shared/lines";
import type { Section } from "../shared/page";
import { fixed, whole } from "../shared/words";
import { ofChosenModel } from "./choice";
import { communityLegend, layerGraph } from "./communities";
import {
  data,
  type Headline,
  type Layer,
  layerName,
  layerNumber,
  type Model,
  metricName,
  NEEDS_LABELS,
  score,
} from "./data";
import { flowFigure } from "./flow";

const GRAPHS_AT_ONCE = 6;
export const NO_NEURONS = "No neuron of this layer is live.";

export function layersSection(): Section {
  return {
    title: "Layers",
    lead: `Two neurons are joined if they rise and fall together across the ${data.noun}s, by Spearman's ρ. A community is a group of such neurons, and keeps its colour from layer to layer.`,
    content: ofChosenModel((model, beside) => {
      const [all, flow] = [graphs(model, beside), flowFigure(model)];
      if (model.layers.length > 1) return [all, grid(flow, ...trends(model))];
      all.append(flow);
      return [all];
    }),
  };
}

function graphs({ layers }: Model, beside: HTMLElement): HTMLElement {
  const pages = d3
    .range(0, layers.length, GRAPHS_AT_ONCE)
    .map((first) => layers.slice(first, first + GRAPHS_AT_ONCE));
  const body = grid();
  body.classList.toggle("thirds", layers.length > 2 && layers.length !== 4);
  const show = (page: number) => fill(body, ...pages[page].map(graphFigure));
  show(0);
  const names = pages.map((page) => [...new Set(d3.extent(page, layerNumber))].join(" to "));
  fill(beside, pages.length > 1 && menu("Layers", names, show));
  return body;
}

function graphFigure(layer: Layer) {
  const { neurons, trained, width, drawing_threshold, has_all_edges } = layer;
  const least = drawing_threshold ?? data.edge_threshold;
  const sample =
    neurons.length < trained.live_neurons ? `, of which ${neurons.length} are drawn` : "";
  const lines =
    layer.edges.length > 0
      ? `Lines are ${has_all_edges ? "" : "each neuron's strongest "}positive correlations from ${fixed(least)} up.`
      : `No two have a correlation of ${fixed(least)} or more.`;
  const isNamed = layer.communities.some(({ classes }) => classes.length > 0);
  const draw = (room: number) => {
    if (neurons.length === 0) return NO_NEURONS;
    const graph = layerGraph(layer, least);
    const isSmall = neurons.length <= 48;
    graph.nodes.forEach((node, at) => {
      node.radius = isSmall ? 6 : 4;
      if (isSmall && room > 420) node.label = `${neurons[at].column}`;
    });
    return drawGraph(graph, room, Math.min(380, 0.8 * room));
  };
  return figure({
    title: `${layerName(layer)}: co-activation graph`,
    howToRead: `${whole(trained.live_neurons)} of ${whole(width)} neurons are live${sample}. ${lines}${isNamed ? " A community is named by the classes that it marks." : ""}`,
    legend: () => communityLegend(layer),
    draw,
  });
}

function trends({ layers }: Model) {
  const both = (value: (own: Headline) => number | null | undefined) =>
    (["trained", "untrained"] as const).map((key) => ({
      label: key === "trained" ? "Model" : "Untrained",
      isControl: key === "untrained",
      points: layers.map((own) => ({ x: layerNumber(own), y: own[key] && value(own[key]) })),
    }));
  const x = { label: "Layer" };
  return [
    linesFigure({
      title: "What each layer knows",
      howToRead:
        "A linear probe reads the labels from each layer. Where the line drops, that layer has lost what the one before held.",
      x,
      y: { label: `Probe's ${metricName}` },
      areShares: true,
      lines: both(({ probe }) => score(probe)),
      otherwise: NEEDS_LABELS,
    }),
    linesFigure({
      title: "How many directions each layer uses",
      howToRead: `Effective rank counts the independent directions in a layer. Near 1, the layer has collapsed and all ${data.noun}s look alike.`,
      x,
      y: { label: "Effective rank", zero: true },
      lines: both(({ effective_rank }) => effective_rank),
      otherwise: "It is not computed for layers that are all zero, or over 1,024 neurons wide.",
    }),
  ];
}
