// The communities of each layer, and at last the classes, as a flow diagram.
import * as d3 from "d3";
import { type SankeyLink, type SankeyNode, sankey } from "d3-sankey";
import { drawing, svg } from "../shared/dom";
import { figure } from "../shared/figure";
import { colour } from "../shared/theme";
import { clipped, fixed } from "../shared/words";
import { communityColour, communityTitle } from "./communities";
import { classes, className, data, lastLayer, layerName, layerNumber, type Model } from "./data";
import { namesWidth } from "./matrix";

interface Block {
  id: string;
  column: number;
  fixedValue: number;
  colour: string;
  title?: string;
  label?: string;
}

interface Band {
  title?: string;
  opacity: number;
}

type Link = Band & { source: string; target: string; value: number };
const id = (column: number, number: number) => `${column} ${number}`;

function diagram(model: Model) {
  const { layers } = model;
  const all: Block[] = layers.flatMap((layer, column) =>
    layer.communities.map((own) => ({
      id: id(column, own.number),
      column,
      fixedValue: own.size,
      colour: communityColour(layer, own.number),
      title: `${layerName(layer)}. ${communityTitle(own)}`,
      label: `${own.size}`,
    })),
  );
  const known = new Set(all.map(({ id }) => id));
  const links: Link[] = layers
    .flatMap(({ flows }, column) =>
      flows.map(({ from, to, change, correlation }) => ({
        source: id(column - 1, from),
        target: id(column, to),
        value: correlation ** 4,
        opacity: 0.05 + 0.5 * correlation ** 3,
        title: `Community ${from} ${change} into ${to} (r = ${fixed(correlation)})`,
      })),
    )
    .filter(({ source }) => known.has(source));
  const [last, column] = [lastLayer(model), layers.length];
  for (const { number, size, classes } of last.communities) {
    for (const at of classes.filter((at) => at < data.shown_classes)) {
      const [target, title] = [id(column, at), className(at)];
      const [colour, label] = [communityColour(last, number), clipped(title, 24)];
      all.push({ id: target, column, fixedValue: size / classes.length, colour, title, label });
      links.push({ source: id(column - 1, number), target, value: 1, opacity: 0.3, title });
    }
  }
  const linked = new Set(links.flatMap(({ source, target }) => [source, target]));
  const blocks = all.filter(({ id, fixedValue }) => fixedValue > 1 || linked.has(id));
  return { blocks, links };
}

/** A band that takes, at each end, its share of the block's height. */
function ribbon(link: SankeyLink<Block, Band>): string {
  const end = (node: SankeyNode<Block, Band>, x = 0, links: SankeyLink<Block, Band>[] = []) => {
    const { y0 = 0, y1 = 0 } = node;
    const upTo = (count: number) => d3.sum(links.slice(0, count), ({ value }) => value);
    const y = d3.scaleLinear([0, upTo(links.length)], [y0, y1]);
    return { x, top: y(upTo(links.indexOf(link))), bottom: y(upTo(links.indexOf(link) + 1)) };
  };
  const [from, to] = [link.source, link.target] as SankeyNode<Block, Band>[];
  const ends = [end(from, from.x1, from.sourceLinks), end(to, to.x0, to.targetLinks)];
  const area = d3.area<(typeof ends)[number]>(
    ({ x }) => x,
    ({ top }) => top,
    ({ bottom }) => bottom,
  );
  return area.curve(d3.curveBumpX)(ends) ?? "";
}

function draw(model: Model, width: number): SVGSVGElement | string {
  const { blocks, links } = diagram(model);
  if (blocks.length === 0)
    return "No neurons fire together, so there are no communities to follow.";
  const hasClasses = blocks.some(({ column }) => column === model.layers.length);
  const headings = model.layers.map((own, _, all) =>
    all.length > 10 ? `${layerNumber(own)}` : layerName(own),
  );
  if (hasClasses) headings.push("Classes");
  if (headings.length < 2) return "There is only one layer, so there is nothing to follow.";
  // The layout counts columns along links, so an unseen chain runs through all of them.
  headings.forEach((_, column) => {
    blocks.push({ id: id(column, -1), column, fixedValue: 0, colour: "none" });
    if (column > 0)
      links.push({ source: id(column - 1, -1), target: id(column, -1), value: 0, opacity: 0 });
  });
  const tallest =
    d3.max(
      d3
        .rollup(
          blocks,
          (own) => own.length,
          (own) => own.column,
        )
        .values(),
    ) ?? 0;
  const height = Math.max(300, 22 * tallest + 60);
  const [left, right] = [24, hasClasses ? namesWidth() : 28];
  const laidOut = sankey<Block, Band>()
    .nodeId(({ id }) => id)
    .nodeAlign(({ column }) => column)
    .nodeWidth(Math.min(18, width / headings.length / 3))
    .nodePadding(14)
    .iterations(24)
    .extent([
      [left, 30],
      [width - right, height - 6],
    ])({ nodes: blocks, links });

  const band = (link: SankeyLink<Block, Band>) => {
    const style = {
      d: ribbon(link),
      fill: (link.source as Block).colour,
      "fill-opacity": link.opacity,
    };
    return svg("path", style, svg("title", {}, link.title));
  };
  const block = (node: SankeyNode<Block, Band>) => {
    const { x0 = 0, x1 = 0, y0 = 0, y1 = 0, column, label, title } = node;
    const y = (y0 + y1) / 2 + 4;
    if (!title)
      return svg(
        "text",
        { x: (x0 + x1) / 2, y: 16, "text-anchor": "middle", "font-weight": 600 },
        headings[column],
      );
    const isClass = column === model.layers.length;
    const box = { x: x0, y: y0, width: x1 - x0, height: Math.max(1, y1 - y0), rx: 2 };
    const text = isClass
      ? { x: x1 + 6, y }
      : { x: x0 - 4, y, "text-anchor": "end", "font-size": 11 };
    return svg(
      "g",
      {},
      svg("rect", { ...box, fill: node.colour }, svg("title", {}, title)),
      (isClass || width / headings.length > 44) && label && svg("text", text, label),
    );
  };
  return drawing(
    width,
    height,
    svg("g", {}, ...laidOut.links.filter(({ title }) => title).map(band)),
    svg("g", { fill: colour("ink"), "font-size": 12 }, ...laidOut.nodes.map(block)),
  );
}

export function flowFigure(model: Model) {
  const isCut = model.layers.some((own) => own.communities.length < own.community_count);
  const marked = lastLayer(model).communities.flatMap(({ classes }) => classes);
  const unmarked = classes.filter((at) => !marked.includes(at)).length;
  const notes = [
    unmarked > 0 && !isCut && ` No community marks ${unmarked} of the classes.`,
    isCut && " Only a layer's largest communities are shown.",
  ];
  return figure({
    title: "Communities through the layers",
    howToRead: `A block is a community, with its number of neurons. A band joins communities that fire on the same ${data.noun}s, and is stronger the closer they agree.${marked.length > 0 ? " The last bands lead to the classes that each marks." : ""}${notes.filter(Boolean).join("")}`,
    draw: (width) => draw(model, width),
    wide: model.layers.length > 1,
  });
}
