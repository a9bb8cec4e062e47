// The rows that were misclassified between two classes, and their neighbours.
import * as d3 from "d3";
import { type Child, empty, fill, html, table } from "../shared/dom";
import { figure } from "../shared/figure";
import { drawGraph, layOut, type Point } from "../shared/graph";
import { category, colour } from "../shared/theme";
import { clipped, counted, fixed, whole } from "../shared/words";
import {
  className,
  data,
  type Maybe,
  type Mistake,
  type Model,
  NEEDS_LABELS,
  type Pair,
} from "./data";

const ROWS_AT_ONCE = 8;
const { noun, ids } = data;

/** The last two steps of the trail, in the order of one of the pair's `suspects`. */
export function mistakesOf(model: Model, pair: Pair, suspect: number): Child[] {
  const heading = html("h3", {}, `3. The misclassified ${noun}s`);
  const part = (...content: Child[]) =>
    html(
      "div",
      { class: "mistakes", role: "group", "aria-label": "Mistakes" },
      heading,
      ...content,
    );
  const mistakes = d3.sort(
    model.mistakes.filter((own) =>
      [own.label, own.predicted].every((at) => pair.classes.includes(at)),
    ),
    ({ activations }) => -(activations[suspect] ?? 0),
  );
  if (pair.mistakes === null) return [part(empty(NEEDS_LABELS))];
  if (pair.mistakes === 0)
    return [part(empty("The model never takes one of these for the other."))];
  if (mistakes.length === 0)
    return [
      part(empty(`None of these ${counted(pair.mistakes, "mistake")} is in this page's sample.`)),
    ];

  const column = pair.suspects[suspect]?.column;
  const hasGraph = mistakes[0].around !== null;
  const headers = ["Id", "True class", "Predicted"];
  if (column !== undefined) headers.push(`Neuron ${column}`);
  if (hasGraph) headers.push("Neighbours", "of true class", "of predicted");
  const neighbours = html("div", { class: "steps" });
  const buttons = new Map<Mistake, HTMLElement>();
  let chosen = mistakes[0];
  const choose = (mistake: Mistake) => {
    chosen = mistake;
    for (const [own, button] of buttons) button.ariaPressed = `${own === chosen}`;
    fill(neighbours, neighbourhood(mistake, pair));
  };
  const row = (mistake: Mistake): Child[] => {
    const { row, label, predicted, activations, around } = mistake;
    const attributes = {
      title: ids[row],
      "aria-pressed": `${mistake === chosen}`,
      onclick: () => choose(mistake),
    };
    const button = html("button", attributes, clipped(ids[row], 22));
    buttons.set(mistake, button);
    const named = (at: number) =>
      html("span", { class: `class c${pair.classes.indexOf(at)}` }, clipped(className(at), 22));
    return [
      hasGraph ? button : ids[row],
      named(label),
      named(predicted),
      ...(column === undefined
        ? []
        : [`${activations[suspect] > 0 ? "+" : ""}${fixed(activations[suspect], 1)} σ`]),
      ...(around ? [around.degree, around.of_label, around.of_predicted].map(whole) : []),
    ];
  };
  choose(chosen);
  return [
    part(
      html("p", { class: "small" }, summary(pair, mistakes, column)),
      paged(mistakes, (some) => table(headers, some.map(row), 3)),
    ),
    neighbours,
  ];
}

function summary(pair: Pair, mistakes: Mistake[], column: number | undefined): string {
  const all = pair.mistakes ?? 0;
  const pulled = d3.sum(mistakes, ({ around }) =>
    Number(around !== null && around.of_predicted > around.of_label),
  );
  return [
    mistakes.length < all ? `A sample of ${mistakes.length} of ${whole(all)}` : counted(all, noun),
    column === undefined
      ? "."
      : `, from the highest value of neuron ${column}, in standard deviations from its mean.`,
    mistakes[0].around
      ? ` In ${pulled || "none"} of them, more neighbours have the predicted class than the true one.`
      : "",
  ].join("");
}

function paged<T>(items: T[], show: (some: T[]) => HTMLElement): HTMLElement {
  const [body, place] = [html("div"), html("span", { class: "small", "aria-live": "polite" })];
  const pages = Math.ceil(items.length / ROWS_AT_ONCE);
  let page = 0;
  const turn = (by: number) => {
    page = (page + by + pages) % pages;
    const first = page * ROWS_AT_ONCE;
    const some = items.slice(first, first + ROWS_AT_ONCE);
    fill(body, show(some));
    fill(place, `${first + 1} to ${first + some.length} of ${items.length}`);
  };
  turn(0);
  const button = (text: string, by: number) => html("button", { onclick: () => turn(by) }, text);
  const controls = html(
    "div",
    { class: "chips" },
    button("Previous", -1),
    button("Next", 1),
    place,
  );
  return html("div", {}, body, pages > 1 && controls);
}

function neighbourhood({ row, label, predicted, around }: Mistake, pair: Pair) {
  const shade = (at: Maybe) =>
    at === null
      ? colour("rule")
      : pair.classes.includes(at)
        ? category(pair.classes.indexOf(at))
        : colour("muted");
  const members = [[row, label, predicted] as const, ...(around?.nodes ?? [])];
  const spokes = members.slice(1).map((_, at) => ({ source: 0, target: at + 1 }));
  const rim = (around?.links ?? []).map(([a, b]) => ({ source: a + 1, target: b + 1 }));
  const draw = (width: number) => {
    if (!around) return noun === "graph" ? "Graphs have no neighbours." : "This needs the edges.";
    if (around.degree === 0) return "It has no neighbours, so the model had only its own features.";
    const nodes = members.map(([row, label, predicted], at) => ({
      label: clipped(ids[row], 14),
      title: `${ids[row]}: ${label === null ? "no label" : className(label)}, predicted ${className(predicted)}`,
      colour: shade(label),
      radius: at === 0 ? 9 : 7,
      marked: at === 0,
    }));
    const edges = [
      ...rim.map((edge) => ({ ...edge, opacity: 0.5, width: 0.8 })),
      ...spokes.map((edge) => ({ ...edge, width: 1.5 })),
    ];
    const places = layOut(nodes.length, edges).map(([x, y]): Point => [1.6 * x, 1.6 * y]);
    return drawGraph({ nodes, edges, places }, width, 290);
  };
  const legend = () => {
    const labels = members.map(([, label]) => label);
    const other = labels.find((at) => at !== null && !pair.classes.includes(at));
    return [
      ...pair.classes.map((at) => ({ label: className(at), colour: shade(at) })),
      ...(other == null ? [] : [{ label: "Another class", colour: shade(other) }]),
      ...(labels.includes(null) ? [{ label: "No label", colour: shade(null) }] : []),
    ];
  };
  const sample =
    around && around.degree > around.nodes.length
      ? ` ${around.nodes.length} of its ${whole(around.degree)} neighbours are drawn, with the classes in proportion.`
      : "";
  return figure({
    title: around ? `4. The neighbours of ${clipped(ids[row], 22)}` : "4. Their neighbours",
    howToRead: around
      ? `The ringed node was taken for ${clipped(className(predicted), 40)}. Colours are true classes.${sample}`
      : "A misclassified node is drawn among its neighbours, coloured by their true classes.",
    legend,
    draw,
  });
}
