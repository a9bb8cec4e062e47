// The motifs that recur: each one's shape, count, enrichment and examples.
import * as d3 from "d3";
import { drawing, empty, fill, html, menu, svg } from "../shared/dom";
import { onWidth, saveButton } from "../shared/figure";
import { drawGraph } from "../shared/graph";
import type { Section } from "../shared/page";
import { colour, onThemeChange } from "../shared/theme";
import { counted, percent, whole } from "../shared/words";
import { groupName } from "./colours";
import { data, EDGE, type Enrichment, ITEM, type Motif, unpack } from "./data";
import { untangled } from "./graphs";
import { drawFragment } from "./molecule";
import { drawExample } from "./picture";
import { colouring, selected, spotlight } from "./state";
import { drawTiles } from "./tiles";

const AT_A_TIME = 6;
const SHAPE = { width: 170, height: 132, bond: 34 };
const { motifs, asInFile } = data.gallery;
const label = data.colourings.find(({ role }) => role === "label");

function drawShape(motif: Motif): SVGSVGElement {
  if (data.items.structures.length > 0) return drawFragment(motif, SHAPE);
  const { nodes, edges } = motif;
  const links = edges.map(([source, target]) => ({
    source,
    target,
    colour: colour("ink"),
    width: 1.5,
  }));
  const marks = nodes.map((kind) => ({ label: kind, colour: colour("ink"), radius: 4 }));
  const graph = {
    nodes: marks,
    edges: links,
    places: untangled(nodes.length, links),
    directed: data.directed,
  };
  return drawGraph(graph, SHAPE.width, SHAPE.height);
}

function enrichment(name: string, { share, share_elsewhere, q_value }: Enrichment): HTMLElement {
  const bar = (part: number) => html("span", { style: `width: ${(100 * part) / share}%` });
  const inWords = (share: number) =>
    percent(share, share > 0 && share < 0.1 ? (share < 0.001 ? 2 : 1) : 0);
  return html(
    "li",
    { title: `Adjusted p-value: ${q_value.toPrecision(2)}` },
    html("span", { class: "bars" }, bar(share), bar(share_elsewhere)),
    html(
      "span",
      {},
      html("strong", {}, name),
      `: ${inWords(share)}, against ${inWords(share_elsewhere)} elsewhere`,
    ),
  );
}

function row(motif: Motif, width: number, toExplorer: () => void): HTMLElement {
  const { number, name, count, examples, labels, clusters, holders } = motif;
  const title = `Motif ${number}`;
  const press = (item: number) => {
    selected.set(item);
    toExplorer();
  };
  const onclick = () => {
    spotlight.set({ name: `motif ${number}`, items: [...d3.cumsum(unpack(holders))] });
    toExplorer();
  };
  const tiles = examples.map((example) => ({
    item: example.item,
    draw: (width: number, height: number) => drawExample(example, width, height),
  }));
  const room = width < 1000 ? Math.min(width, 600) : Math.round(0.48 * width);
  const drawExamples = () =>
    drawTiles(tiles, { width: room, tileHeight: SHAPE.height, columns: 3 }, press);
  const both = () => [
    drawing(
      SHAPE.width + room,
      SHAPE.height + 2,
      drawShape(motif),
      svg("g", { transform: `translate(${SHAPE.width},0)` }, drawExamples()),
    ),
  ];
  const groups = [
    ...labels
      .slice(0, 2)
      .map((found) => enrichment(groupName(label?.name ?? "label", found.group), found)),
    ...clusters.map((found) => enrichment(groupName(undefined, found.group), found)),
  ].slice(0, 3);
  const facts = html(
    "div",
    { class: "about" },
    html("h4", {}, html(ITEM === "molecule" ? "code" : "span", {}, name)),
    html(
      "p",
      { class: "small" },
      `${title}, ${ITEM === "node" ? "around" : "in"} ${counted(count, ITEM)} (${percent(count / data.totals.items, 1)})`,
    ),
    groups.length > 0
      ? html("ul", {}, ...groups)
      : html("p", { class: "small" }, "No cluster or label has clearly more of it."),
    html(
      "div",
      { class: "actions" },
      html("button", { onclick, "aria-label": `Show on the map: ${title}` }, "Show on the map"),
      saveButton(title, both),
    ),
  );
  return html(
    "article",
    { class: "motif", "aria-label": title },
    drawShape(motif),
    facts,
    drawExamples(),
  );
}

function gallery(toExplorer: () => void): HTMLElement {
  const surest = (kind: "labels" | "clusters") =>
    d3.sort(
      motifs.filter((motif) => motif[kind].length > 0),
      (motif) => motif[kind][0].q_value,
    );
  const all: [string, Motif[]][] = [
    ["tie to a label", surest("labels")],
    [`${EDGE}s covered`, motifs],
    ["tie to a cluster", surest("clusters")],
  ];
  const orders = all
    .filter(([, first]) => first.length > 0)
    .map(([name, first]) => [name, [...new Set([...first, ...motifs])]] as const);
  const rows = html("div");
  let [list, shown, width] = [orders[0][1], AT_A_TIME, 0];
  const redraw = () => {
    fill(rows, ...list.slice(0, shown).map((motif) => row(motif, width, toExplorer)));
    more.hidden = shown >= list.length;
  };
  const onclick = () => {
    shown += AT_A_TIME;
    redraw();
    rows.children[shown - AT_A_TIME]?.querySelector("button")?.focus({ preventScroll: true });
  };
  const more = html("button", { class: "more", onclick }, "Show more motifs");
  onWidth(rows, (now) => {
    width = now;
    redraw();
  });
  onThemeChange(redraw);
  colouring.watch(redraw);
  const order = menu(
    "Order by",
    orders.map(([name]) => name),
    (at) => {
      [list, shown] = [orders[at][1], AT_A_TIME];
      redraw();
    },
  );
  const source = asInFile
    ? `${whole(motifs.length)} of ${whole(data.totals.motifs)} are here, and all are in motifs.csv.`
    : "These go by shape and by the columns that this page holds. Those in motifs.csv also go by a column that it lacks; name that with --colour-by to see them here.";
  return html(
    "div",
    {},
    html("div", { class: "controls" }, order, html("span", { class: "small" }, source)),
    rows,
    more,
  );
}

export function motifSection(toExplorer: () => void): Section {
  const notation =
    ITEM === "molecule" ? " Dashed bonds are aromatic, and any atom may have further bonds." : "";
  const reason =
    data.totals.edges === 0
      ? `The data has no ${EDGE}s, so it has no motifs.`
      : `No piece of the kept ${EDGE}s recurs often enough to be a motif.`;
  return {
    title: "Motifs",
    lead: `Pieces of high-scoring ${EDGE}s that recur across the data, with examples. Each pair of bars compares the share of a group's ${ITEM}s that have the motif with the share of the others.${notation}`,
    content: [motifs.length > 0 ? gallery(toExplorer) : empty(reason)],
  };
}
