// From a confused pair of classes to its shared neurons, and on to its mistakes.
import * as Plot from "@observablehq/plot";
import * as d3 from "d3";
import { type Child, fill, html, menu } from "../shared/dom";
import { chart, figure } from "../shared/figure";
import { linesFigure } from "../shared/lines";
import { colour } from "../shared/theme";
import { clipped, counted, fixed, whole } from "../shared/words";
import {
  className,
  data,
  lastLayer,
  layerNumber,
  type Model,
  mainModel,
  type Pair,
  pairName,
  testRows,
} from "./data";
import { clicking } from "./matrix";
import { mistakesOf } from "./mistakes";

const LISTED_PAIRS = 7;

/** In the last layer. */
export const overlap = ({ jaccard }: Pair) => jaccard[jaccard.length - 1];

export const rankedPairs = ({ pairs }: Model) =>
  d3.sort(
    pairs,
    ({ mistakes }) => -(mistakes ?? 0),
    (pair) => -(overlap(pair) ?? 0),
  );

function press(buttons: HTMLElement[], chosen: number) {
  for (const [at, button] of buttons.entries()) button.ariaPressed = `${at === chosen}`;
}

export function trail(model: Model) {
  const pairs = rankedPairs(model);
  const buttons = pairs.slice(0, LISTED_PAIRS).map((pair, at) => {
    const mistakes = pair.mistakes === null ? "" : `${counted(pair.mistakes, "mistake")} · `;
    return html(
      "button",
      { onclick: () => follow(pair) },
      html("span", { class: "rank" }, `${at + 1}`),
      html("span", {}, pair.classes.map((own) => clipped(className(own), 30)).join(" and ")),
      html("span", { class: "small" }, mistakes + counted(pair.shared, "shared neuron")),
    );
  });
  const names = pairs.map((pair) => clipped(pairName(pair), 70));
  const any = menu("Any pair", names, (at) => follow(pairs[at]));
  const order = model.test ? `The most confused among ${testRows}` : "Those that overlap most";
  const list = html(
    "div",
    { class: "pairs", role: "group", "aria-label": "Pairs of classes" },
    html("h3", {}, "1. A pair of classes"),
    html("p", { class: "small" }, `${order} come first.`),
    ...buttons,
    pairs.length > LISTED_PAIRS && any,
  );
  const rest = html("div", { class: "steps" });

  function follow(pair: Pair) {
    const at = pairs.indexOf(pair);
    press(buttons, at);
    (any.control as HTMLSelectElement).selectedIndex = at;
    const wrong = html("div", { class: "steps" });
    const choose = (suspect: number) => fill(wrong, ...mistakesOf(model, pair, suspect));
    fill(rest, sharedNeurons(model, pair, choose), acrossLayers(model, pair), choose(0));
  }
  follow(pairs[0]);
  return { element: html("div", { class: "trail" }, list, rest), follow };
}

function sharedNeurons(model: Model, pair: Pair, choose: (suspect: number) => void): Child {
  const { suspects, shared, classes } = pair;
  const others = lastLayer(model)
    .neurons.map(({ column, links }) => ({ column, links: classes.map((at) => links[at]) }))
    .filter(
      ({ column, links }) =>
        !links.includes(null) && !suspects.some((own) => own.column === column),
    );
  let chosen = 0;
  const select = (at: number) => {
    chosen = at;
    press(buttons, at);
    shown.redraw();
    choose(at);
  };
  const buttons = suspects.map(({ column }, at) =>
    html("button", { "aria-label": `Neuron ${column}`, onclick: () => select(at) }, `${column}`),
  );
  press(buttons, 0);

  const draw = (width: number) => {
    if (others.length + suspects.length === 0)
      return "No neuron can be set against these two: the layer is dead, or one of them is hardly ever predicted.";
    type Dot = (typeof others)[number];
    const place = { x: ({ links }: Dot) => links[0], y: ({ links }: Dot) => links[1] };
    const title = ({ column, links }: Dot) =>
      `Neuron ${column}: b = ${links.map((b) => fixed(b)).join(" and ")}`;
    const least = data.edge_threshold;
    const strengths = [...others, ...suspects].flatMap(({ links }) =>
      links.map((b) => Math.abs(b ?? 0)),
    );
    const reach = Math.min(1, 0.1 + Math.max(least, ...strengths));
    const [x, y] = classes.map((at) => ({
      label: `b with ${clipped(className(at), 28)}`,
      domain: [-reach, reach],
      ticks: 5,
      grid: true,
    }));
    const picked = suspects.slice(chosen, chosen + 1);
    const zone = {
      x1: least,
      x2: reach,
      y1: least,
      y2: reach,
      fill: colour("warm"),
      fillOpacity: 0.1,
    };
    const halo = { fill: colour("ink"), stroke: colour("paper"), fontWeight: 600 };
    return chart(width, {
      height: 290,
      marginLeft: 52,
      x,
      y,
      marks: [
        Plot.rect([0], zone),
        Plot.dot(others, { ...place, r: 3, fill: colour("faint"), title }),
        Plot.dot(suspects, {
          ...place,
          r: 4.5,
          fill: colour("warm"),
          stroke: colour("paper"),
          title,
          ...clicking(suspects, (own) => select(suspects.indexOf(own))),
        }),
        Plot.dot(picked, { ...place, r: 7, stroke: colour("ink") }),
        Plot.text(picked, { ...place, ...halo, text: ({ column }) => `${column}`, dx: 18 }),
      ],
    });
  };
  const which =
    shared > suspects.length ? `The ${suspects.length} most suspect` : "Most suspect first";
  const shown = figure({
    title: "2. Their shared neurons",
    howToRead:
      shared > 0
        ? `Each dot is a neuron, and those in the shaded corner stand for both classes. These two share ${whole(shared)}.`
        : "Neurons in the shaded corner would stand for both classes. These two share none.",
    controls: shared > 0 ? [html("div", { class: "chips small" }, which, ...buttons)] : undefined,
    draw,
  });
  shown.append(...ablation(model, pair));
  return shown;
}

function ablation(model: Model, pair: Pair): HTMLElement[] {
  const tried = data.ablations.filter(
    ({ classes }) => model === mainModel && `${classes}` === `${pair.classes}`,
  );
  const outcomes = { helped: "helped", harmed: "did harm", inconclusive: "was inconclusive" };
  return tried.map(({ neurons, mistakes: [before, after], control_mistakes, outcome }) =>
    html(
      "p",
      { class: "small" },
      `Silencing ${neurons.length > 1 ? "neurons" : "neuron"} ${neurons.join(", ")} ${outcomes[outcome]}: mistakes went from ${before} to ${after}, and to ${fixed(control_mistakes, 1)} with random neurons.`,
    ),
  );
}

function acrossLayers({ layers }: Model, pair: Pair) {
  const points = (values: (number | null)[]) =>
    values.map((y, at) => ({ x: layerNumber(layers[at]), y }));
  return linesFigure({
    title: "This pair, layer by layer",
    howToRead:
      "Separation is a probe's ROC AUC between the two classes: 1 if the layer tells them apart, and 0.5 if it cannot.",
    x: { label: "Layer" },
    y: { label: "Separation and overlap", domain: [0, 1] },
    lines: [
      { label: "Separation", colour: 2, points: points(pair.separation) },
      { label: "Overlap of neurons", colour: 5, points: points(pair.jaccard) },
    ],
    otherwise: "One of the two has no neurons, and there are too few labels to probe them.",
  });
}
