import * as Plot from "@observablehq/plot";
import { type Child, drawing, empty, fill, html, svg } from "./dom";
import { drawLegend, type Legend } from "./legend";
import { colour, FONT, inLight, onThemeChange } from "./theme";

export interface FigureOptions {
  title: string;
  /** A sentence or two on how to read it. */
  howToRead: string;
  /** Draws it in the present theme, or says why there is nothing to draw. */
  draw: (width: number) => SVGSVGElement | string;
  /** What stands on the screen instead, such as a canvas. `draw` then serves only the export. */
  show?: (width: number) => Element;
  legend?: () => Legend | undefined;
  /** Menus and the like, shown above the drawing. */
  controls?: Child[];
  /** Whether it takes a whole row of a `grid`. */
  wide?: boolean;
}

export type Figure = HTMLElement & { redraw: () => void };

/** A titled drawing that follows its width and the theme, and can be saved as SVG. */
export function figure(options: FigureOptions): Figure {
  const { title, howToRead, draw, show = draw, legend, controls, wide } = options;
  const body = html("div", { class: "drawing" });
  let width = 0;
  const parts = <Drawing extends Element>(drawn: Drawing | string) => {
    if (typeof drawn === "string") return drawn;
    const key = legend?.();
    return key ? [drawLegend(key, width), drawn] : [drawn];
  };
  const save = saveButton(title, () =>
    [parts(draw(width))].flat().filter((part) => typeof part !== "string"),
  );
  const redraw = () => {
    if (width === 0) return;
    const drawn = parts<Element>(show(width));
    save.hidden = typeof drawn === "string";
    fill(body, ...(typeof drawn === "string" ? [empty(drawn)] : drawn));
  };
  onWidth(body, (now) => {
    width = now;
    redraw();
  });
  onThemeChange(() => body.isConnected && redraw());
  const element = html(
    "figure",
    { class: wide && "wide", "aria-label": title },
    html("figcaption", {}, html("h3", {}, title), save, html("p", {}, howToRead)),
    controls && html("div", { class: "controls" }, ...controls),
    body,
  );
  return Object.assign(element, { redraw });
}

/** Calls back once an element has a width, and whenever that changes. */
export function onWidth(element: HTMLElement, resize: (width: number) => void) {
  let width = 0;
  const measure = () => {
    if (element.clientWidth === 0 || element.clientWidth === width) return;
    width = element.clientWidth;
    resize(width);
  };
  // Drawing changes the height, which an observer may not do while it is being told of a change.
  new ResizeObserver(() => requestAnimationFrame(measure)).observe(element);
  queueMicrotask(measure);
}

/** Figures side by side, as far as there is room. */
export function grid(...figures: Child[]): HTMLElement {
  return html("div", { class: "grid" }, ...figures);
}

/** An axis must be labelled; `null` is for one whose ticks name themselves. */
type Axis = Plot.ScaleOptions & { label: string | null };

/** An Observable Plot in the page's style. Give the legend to `figure`, which exports it. */
export function chart(
  width: number,
  options: Plot.PlotOptions & { x: Axis; y: Axis },
): SVGSVGElement {
  const axis = { labelAnchor: "center", labelArrow: "none", tickSize: 4 } as const;
  const plot = Plot.plot({
    width,
    height: 260,
    marginTop: 12,
    marginRight: 16,
    marginBottom: 42,
    marginLeft: 58,
    style: { fontFamily: FONT, fontSize: "12px", color: colour("ink"), overflow: "visible" },
    ...options,
    x: { ...axis, ...options.x },
    y: { ...axis, ...options.y },
    figure: false,
  });
  plot.style.setProperty("--plot-background", colour("paper"));
  return plot as SVGSVGElement;
}

/** A button that saves drawings, one above the other, as an SVG file in the light theme. */
export function saveButton(title: string, draw: () => SVGSVGElement[]): HTMLButtonElement {
  const onclick = () => {
    const text = new XMLSerializer().serializeToString(inLight(() => stacked(title, draw())));
    // XML cannot hold control characters, which an id may.
    const legal = text.replace(/[^\P{Cc}\t\n]|[\ufffe\uffff]/gu, "\ufffd");
    const href = URL.createObjectURL(new Blob([legal], { type: "image/svg+xml" }));
    const name = title.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? ["figure"];
    html("a", { href, download: `${name.join("-").slice(0, 80)}.svg` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  };
  return html("button", { class: "save", "aria-label": `Save as SVG: ${title}`, onclick }, "SVG");
}

function stacked(title: string, parts: SVGSVGElement[]): SVGSVGElement {
  const margin = 8;
  let [width, height] = [0, margin];
  const placed = parts.map((part) => {
    const group = svg("g", { transform: `translate(${margin},${height})` }, part);
    width = Math.max(width, Number(part.getAttribute("width")));
    height += Number(part.getAttribute("height")) + margin;
    return group;
  });
  const paper = svg("rect", { width: "100%", height: "100%", fill: colour("paper") });
  const text = svg("g", { "font-family": FONT, "font-size": 12, color: colour("ink") }, ...placed);
  return drawing(width + 2 * margin, height, svg("title", {}, title), paper, text);
}
