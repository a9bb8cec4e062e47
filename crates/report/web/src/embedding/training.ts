// How the model came about: its losses, its scores and its feature gates.
import * as Plot from "@observablehq/plot";
import * as d3 from "d3";
import { drawing, svg } from "../shared/dom";
import { chart, figure, grid } from "../shared/figure";
import type { Section } from "../shared/page";
import { colour } from "../shared/theme";
import { capitalised } from "../shared/words";
import { barChart } from "./bars";
import { scoreColour } from "./colours";
import { data, EDGE } from "./data";
import { threshold } from "./state";

const wholeOnly = (tick: number) => (Number.isInteger(tick) ? d3.format(",")(tick) : "");

function drawLosses(width: number) {
  const all = data.training.losses;
  // The total of one loss would only repeat it.
  const losses = all.length === 2 && all[0][0] === "total" ? all.slice(1) : all;
  if (losses.length === 0) return "Nothing was trained in this run, so there are no losses.";
  const rows = Math.ceil(losses.length / Math.max(1, Math.floor(width / 230)));
  const columns = Math.ceil(losses.length / rows);
  const [across, height] = [Math.min(600, Math.floor(width / columns)), 190];
  const panels = losses.map(([name, values], at) => {
    const line = {
      x: d3.range(1, values.length + 1),
      y: values,
      stroke: colour(at === 0 && name === "total" ? "ink" : "accent"),
    };
    const panel = chart(across, {
      height,
      marginLeft: 64,
      x: { label: "Epoch", ticks: Math.min(4, values.length - 1) || 1, tickFormat: wholeOnly },
      y: {
        label: `${capitalised(name.replaceAll("_", " "))} loss`,
        ticks: 4,
        grid: true,
        nice: true,
        tickFormat: ".4~g",
      },
      marks: [
        Plot.line(values, line),
        values.length < 15 ? Plot.dot(values, { ...line, fill: line.stroke, r: 1.5 }) : null,
      ],
    });
    return svg(
      "g",
      { transform: `translate(${(at % columns) * across},${Math.floor(at / columns) * height})` },
      panel,
    );
  });
  return drawing(width, rows * height, ...panels);
}

function drawHistogram(width: number) {
  const { histogram } = data.scores;
  if (data.totals.edges === 0) return `The data has no ${EDGE}s to score.`;
  const [shade, edge] = [scoreColour(), (at: number) => at / histogram.length];
  const bins = histogram.flatMap((count, at) =>
    count > 0 ? { count, from: edge(at), to: edge(at + 1) } : [],
  );
  const fill = ({ from, to }: (typeof bins)[0]) =>
    (from + to) / 2 >= threshold.value ? shade(to) : colour("rule");
  return chart(width, {
    marginLeft: 64,
    x: { label: `${capitalised(EDGE)} score`, domain: [0, 1], ticks: 5 },
    y: {
      label: `${capitalised(EDGE)}s`,
      grid: true,
      ticks: 5,
      tickFormat: (tick) => (tick < 1e4 ? wholeOnly(tick) : d3.format("~s")(tick)),
    },
    color: { type: "identity" },
    marks: [
      Plot.rectY(bins, {
        x1: "from",
        x2: "to",
        y: "count",
        fill,
        stroke: colour("muted"),
        strokeWidth: 0.4,
      }),
      Plot.ruleY([0]),
      Plot.ruleX([threshold.value], { strokeDasharray: "4 3" }),
    ],
  });
}

function drawFeatures(width: number) {
  if (data.features.length === 0)
    return "This model does not rank its features. Train it with --feature-gates to see which ones it uses.";
  return barChart(
    width,
    data.features.map(([name, value]) => ({ name, value })),
    "Mean gate",
  );
}

export function trainingSection(): Section {
  const histogram = figure({
    title: `${capitalised(EDGE)} scores`,
    howToRead: `How many ${EDGE}s have each score; the dashed line is the threshold. A wide spread tells ${EDGE}s apart, and one narrow peak does not.`,
    draw: drawHistogram,
  });
  threshold.watch(histogram.redraw);
  const losses = figure({
    title: "Losses",
    howToRead:
      "Each loss over the epochs, on its own scale; any total is their weighted sum. If it still falls at the end, more epochs may help.",
    draw: drawLosses,
    wide: data.training.losses.length > 2,
  });
  const features = figure({
    title: "Feature importance",
    howToRead:
      "How open each node feature's gate is, where the feature is present. The model draws most on those at the top.",
    draw: drawFeatures,
  });
  return { title: "Training", content: [grid(losses, histogram, features)] };
}
