// Legends are SVG, so that they are exported with their figure.
import * as d3 from "d3";
import { drawing, svg } from "./dom";
import { colour, FONT } from "./theme";
import { clipped } from "./words";

export interface Swatch {
  label: string;
  colour: string;
  /** A dot, unless it is given. */
  mark?: "line" | "dashed";
}

export interface Ramp {
  label: string;
  domain: [number, number];
  /** The colour at each share of the way through the domain. */
  colour: (share: number) => string;
}

export type Legend = Swatch[] | Ramp;

const ROW = 20;
const ruler = document.createElement("canvas").getContext("2d");

/** The width of a label in a drawing. */
export function textWidth(text: string, size = 12): number {
  if (!ruler) return 0.6 * size * text.length;
  ruler.font = `${size}px ${FONT}`;
  return ruler.measureText(text).width;
}

const words = (x: number, y: number, text: string) =>
  svg("text", { x, y: y + 4, "font-size": 12, fill: colour("ink") }, text);

function swatches(entries: Swatch[], width: number): SVGSVGElement {
  let [x, y] = [0, ROW / 2];
  const marks = entries.flatMap(({ label, colour, mark }) => {
    const [text, indent] = [clipped(label, 40), mark ? 24 : 14];
    const length = indent + textWidth(text);
    if (x > 0 && x + length > width) [x, y] = [0, y + ROW];
    const dashes = mark === "dashed" && "4 3";
    const line = {
      d: `M${x},${y}h18`,
      stroke: colour,
      "stroke-width": 2,
      "stroke-dasharray": dashes,
    };
    const sign = mark
      ? svg("path", line)
      : svg("circle", { cx: x + 5, cy: y, r: 4.5, fill: colour });
    const parts = [sign, words(x + indent, y, text)];
    x += length + 16;
    return parts;
  });
  return drawing(width, y + ROW / 2, ...marks);
}

function bar({ label, domain, colour }: Ramp, width: number): SVGSVGElement {
  const [steps, step, y] = [40, 3, ROW / 2];
  const [low, high] = domain.map(d3.format(".4~r"));
  const name = clipped(label, 40);
  const from = textWidth(name) + 14;
  const start = from + textWidth(low) + 6;
  const cells = d3.range(steps).map((at) => {
    const fill = colour(at / (steps - 1));
    return svg("rect", { x: start + at * step, y: y - 5, width: step + 0.5, height: 10, fill });
  });
  const ends = [words(from, y, low), words(start + steps * step + 6, y, high)];
  return drawing(width, ROW, words(0, y, name), ...cells, ...ends);
}

export function drawLegend(legend: Legend, width: number): SVGSVGElement {
  return Array.isArray(legend) ? swatches(legend, width) : bar(legend, width);
}
