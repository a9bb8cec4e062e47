// The map's figure: zooming, pointing, the keyboard and the menus.
import * as d3 from "d3";
import { fill, html, menu } from "../shared/dom";
import { type Figure, figure } from "../shared/figure";
import type { Point } from "../shared/graph";
import { whole } from "../shared/words";
import { palette, valueName } from "./colours";
import { data, ITEM, mapped } from "./data";
import { Scatter } from "./scatter";
import { searchBox } from "./search";
import { colouring, selected, spotlight } from "./state";

const ARROWS: Record<string, Point> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};
const MOST_GROUPS = 100;

export function mapFigure(): Figure {
  let scatter = new Scatter([100, 100]);
  const label = `Map of the ${ITEM}s. Arrow keys move the selection; plus, minus and zero zoom.`;
  const canvas = html("canvas", { tabindex: 0, role: "application", "aria-label": label });
  const [overlay, tip] = [
    html("div", { class: "overlay" }),
    html("div", { class: "tip", hidden: true }),
  ];
  const target = d3.select(canvas);
  const zoom = d3.zoom<HTMLCanvasElement, unknown>().scaleExtent([1, 2000]).clickDistance(4);
  const mark = () => fill(overlay, scatter.overlay());
  let frame = 0;
  const repaint = () => {
    cancelAnimationFrame(frame);
    frame = requestAnimationFrame(() => scatter.paint(canvas));
    mark();
  };
  zoom.on("zoom", ({ transform }) => {
    scatter.zoom = transform;
    tip.hidden = true;
    repaint();
  });
  const focus = () =>
    selected.value < mapped && scatter.isVisible(scatter.at(selected.value))
      ? scatter.at(selected.value)
      : undefined;
  const zooms: [key: string, sign: string, name: string, act: () => void][] = [
    ["+", "+", "Zoom in", () => zoom.scaleBy(target, 2, focus())],
    ["-", "−", "Zoom out", () => zoom.scaleBy(target, 0.5, focus())],
    ["0", "Fit", "Show the whole map", () => zoom.transform(target, d3.zoomIdentity)],
  ];

  target.call(zoom);
  target.on("click", (event) => selected.set(scatter.find(d3.pointer(event)) ?? selected.value));
  target.on("pointerleave", () => (tip.hidden = true));
  target.on("pointermove", (event) => {
    const item = scatter.find(d3.pointer(event));
    tip.hidden = item === undefined;
    canvas.style.cursor = item === undefined ? "" : "pointer";
    if (item === undefined) return;
    const [[x, y], column] = [scatter.at(item), colouring.value];
    fill(
      tip,
      html("strong", {}, data.items.ids[item]),
      ` ${valueName(column, column.values[item])}`,
    );
    tip.style.cssText = `left: ${x}px; top: ${y}px; translate: ${(-100 * x) / scatter.size[0]}% -135%`;
  });
  target.on("keydown", (event: KeyboardEvent) => {
    const [arrow, zooming] = [
      ARROWS[event.key],
      zooms.find(([key]) => key === event.key.replace("=", "+")),
    ];
    if (event.ctrlKey || event.metaKey || event.altKey || !(arrow || zooming)) return;
    event.preventDefault();
    if (zooming) zooming[3]();
    else selected.set(nextTowards(arrow, scatter.places));
  });
  selected.watch(() => {
    if (selected.value < mapped && !focus())
      zoom.translateTo(target, ...scatter.places[selected.value]);
    mark();
  });
  spotlight.watch(repaint);

  const buttons = zooms.map(([, sign, name, onclick]) =>
    html("button", { "aria-label": name, onclick }, sign),
  );
  const view = html(
    "div",
    { class: "map" },
    canvas,
    overlay,
    html("div", { class: "zoom" }, ...buttons),
    tip,
  );
  const show = (width: number) => {
    if (width !== scatter.size[0]) {
      const size: Point = [width, Math.min(620, width)];
      scatter = new Scatter(size);
      canvas.style.height = `${size[1]}px`;
      zoom
        .extent([[0, 0], size])
        .translateExtent([[0, 0], size])
        .transform(target, d3.zoomIdentity);
    }
    repaint();
    return view;
  };
  const names = data.colourings.map(({ name }) => name);
  const colourBy = menu(
    "Colour by",
    names,
    (at) => colouring.set(data.colourings[at]),
    data.colourings.indexOf(colouring.value),
  );
  const drawn = figure({
    title: "Map of the vectors",
    howToRead: `Each point is a ${ITEM}, and near points have similar vectors. Long distances mean little. Click a point to see it, scroll to zoom and drag to pan.`,
    controls: [searchBox(), colourBy, spotlightMenu()],
    legend: () => palette(colouring.value).legend,
    draw: () => scatter.draw(),
    show,
  });
  colouring.watch(drawn.redraw);
  return drawn;
}

/** The nearest item that lies that way from the selected one. */
function nextTowards([dx, dy]: Point, places: Point[]): number {
  const [x0, y0] = places[selected.value] ?? places[0];
  const cost = (item: number) => {
    const [x, y] = [places[item][0] - x0, places[item][1] - y0];
    const ahead = x * dx + y * dy;
    return ahead > 0 ? ahead + 2 * Math.abs(x * dy - y * dx) : undefined;
  };
  return d3.least(spotlight.value?.items ?? d3.range(mapped), cost) ?? selected.value;
}

/** Picks out one category, so that none has to be told by its colour alone. */
function spotlightMenu(): HTMLElement {
  const place = html("span", { class: "control" });
  const update = () => {
    const column = colouring.value;
    const all = d3.groups(d3.range(column.categories ? mapped : 0), (item) => column.values[item]);
    const largest = d3.sort(all, ([, items]) => -items.length).slice(0, MOST_GROUPS);
    const groups = d3
      .sort(largest, ([code]) => code)
      .map(([code, items]) => ({ name: valueName(column, code), items }));
    const lit = spotlight.value;
    const isListed = (name: string) => groups.some((group) => group.name === name);
    const choices = [null, ...(lit && !isListed(lit.name) ? [lit] : []), ...groups];
    const names = choices.map((group) =>
      group ? `${group.name} (${whole(group.items.length)})` : "everything",
    );
    const chosen = choices.findIndex((group) => group?.name === lit?.name);
    fill(
      place,
      menu("Show", names, (at) => spotlight.set(choices[at]), chosen),
    );
  };
  colouring.watch(update);
  spotlight.watch(() => place.contains(document.activeElement) || update());
  update();
  return place;
}
