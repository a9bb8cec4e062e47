// The selected item with its edge scores, and its nearest neighbours.
import { drawing, fill, html, svg } from "../shared/dom";
import { type Figure, figure } from "../shared/figure";
import { drawLegend } from "../shared/legend";
import { colour } from "../shared/theme";
import { capitalised, clipped, counted, fixed, whole } from "../shared/words";
import { palette, SCORE_RANGE, scoreLegend, valueName } from "./colours";
import { data, EDGE, ITEM, mapped, unpack } from "./data";
import { sizes } from "./graphs";
import { moleculeOf } from "./molecule";
import { drawItem, drawnEdges } from "./picture";
import { colouring, selected, threshold } from "./state";
import { drawTiles } from "./tiles";

function redrawing(drawn: Figure): Figure {
  const redraw = () => {
    const hadFocus = drawn.querySelector(".drawing")?.contains(document.activeElement);
    drawn.redraw();
    // The mark that had the keyboard is gone.
    if (hadFocus) drawn.focus({ preventScroll: true });
  };
  drawn.tabIndex = -1;
  for (const choice of [selected, threshold, colouring]) choice.watch(redraw);
  return drawn;
}

function slider(): HTMLElement {
  const [min, max] = SCORE_RANGE;
  const input = html("input", {
    type: "range",
    min,
    max,
    step: 0.001,
    value: threshold.value,
    "aria-label": "Threshold",
  });
  const [shown, tally] = [html("output"), html("span", { class: "tally small" })];
  input.addEventListener("input", () => threshold.set(input.valueAsNumber));
  const update = () => {
    const [edges, size] = [drawnEdges(selected.value), sizes[selected.value]];
    const kept = edges.filter(({ score }) => score >= threshold.value).length;
    const all = counted(edges.length, EDGE);
    const among = edges.length < size ? `the ${all} drawn; it has ${whole(size)}` : `its ${all}`;
    fill(shown, fixed(threshold.value, 3));
    fill(tally, size === 0 ? `It has no ${EDGE}s` : `${whole(kept)} of ${among}`);
  };
  threshold.watch(update);
  selected.watch(update);
  update();
  return html(
    "div",
    { class: "slider" },
    html("label", { class: "control" }, "Threshold", input, shown),
    tally,
  );
}

function identity(): HTMLElement {
  const line = html("p", { class: "identity", "aria-live": "polite" });
  const update = () => {
    const item = selected.value;
    const values = data.colourings.map((column) => {
      const name = valueName(column, column.values[item]);
      return html("span", { class: "chip", title: column.name }, name);
    });
    const isPlain = ITEM === "molecule" && !moleculeOf(item);
    const note =
      isPlain &&
      html(
        "span",
        { class: "small" },
        "Its structure could not be laid out, so this is its bare graph.",
      );
    fill(line, html("strong", {}, data.items.ids[item]), ...values, note);
  };
  selected.watch(update);
  update();
  return line;
}

/** In a collection, the colours of the nodes have their legend beneath. */
function drawSelected(width: number): SVGSVGElement {
  const height = data.level === "node" ? 300 : 280;
  const drawn = drawItem(selected.value, width, height, true);
  const kinds = data.items.nodeKinds && palette(data.items.nodeKinds).legend;
  if (!kinds) return drawn;
  const legend = drawLegend(kinds, width);
  legend.setAttribute("y", String(height));
  return drawing(width, height + Number(legend.getAttribute("height")), drawn, legend);
}

/** Away from the page, the drawing must say what it is of. */
function drawCaptioned(width: number): SVGSVGElement {
  const drawn = drawSelected(width);
  const y = Number(drawn.getAttribute("height")) + 14;
  const words = `${clipped(data.items.ids[selected.value], 50)}, at a threshold of ${fixed(threshold.value, 3)}`;
  return drawing(
    width,
    y + 4,
    drawn,
    svg("text", { x: width / 2, y, "text-anchor": "middle", fill: colour("ink") }, words),
  );
}

export function itemFigure(): Figure {
  const what =
    data.level === "node"
      ? "The ringed node with up to two hops around it; in a crowd, only the highest links. "
      : "";
  return redrawing(
    figure({
      title: `Selected ${ITEM}`,
      howToRead: `${what}${capitalised(EDGE)}s at or above the threshold are highlighted, the highest most strongly.`,
      controls: [identity(), slider()],
      show: drawSelected,
      draw: drawCaptioned,
      legend: scoreLegend,
    }),
  );
}

export function neighboursFigure(): Figure {
  const among = mapped < data.totals.items ? " among those on the map" : "";
  const how = data.map.exact ? "" : " The search was approximate.";
  const draw = (width: number) => {
    const item = selected.value;
    if (item >= mapped)
      return `This ${ITEM} is an example of a motif, and not in the map's sample.`;
    const tiles = unpack(data.map.neighbours[item]).map((other, at) => ({
      item: other,
      note: String(data.map.distances[item][at]),
      draw: (width: number, height: number) => drawItem(other, width, height, false),
    }));
    if (tiles.length === 0) return `There is no other ${ITEM} to compare it with.`;
    return drawTiles(tiles, { width, tileHeight: 124, columns: width < 420 ? 2 : 3 }, selected.set);
  };
  const howToRead = `The ${ITEM}s with the nearest vectors${among}, each with its distance.${how}${ITEM === "graph" ? " Of a large graph, a part is drawn." : ""}`;
  return redrawing(figure({ title: "Nearest neighbours", howToRead, draw }));
}
