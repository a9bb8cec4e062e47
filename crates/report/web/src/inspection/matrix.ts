// Parts of the charts that have a row for each class.
import type * as Plot from "@observablehq/plot";
import * as d3 from "d3";
import { textWidth } from "../shared/legend";
import { clipped } from "../shared/words";
import { classes, className } from "./data";

const tick = (at: number) => clipped(className(at), 24);

/** The room that the classes' names need. */
export const namesWidth = () => 14 + (d3.max(classes, (at) => textWidth(tick(at))) ?? 0);

export const classAxis = (label: string | null = null, domain = classes) =>
  ({ type: "band", domain, tickFormat: tick, tickSize: 0, padding: 0.06, label }) as const;

/** The height of a row for each class, when they should fill about `total`. */
export const rowsHeight = (total: number) =>
  classes.length * Math.max(17, Math.min(40, total / classes.length));

/** Black or white, whichever can be read on a colour. */
export const inkOn = (fill: string) => (d3.lab(fill).l > 58 ? "#1a1f27" : "#ffffff");

/** Makes the marks of `items` clickable. Offer the same choice in buttons, for the keyboard. */
export function clicking<T>(items: T[], click: (item: T) => void): Plot.MarkOptions {
  const render: Plot.RenderFunction = (index, scales, values, dimensions, context, next) => {
    const group = next?.(index, scales, values, dimensions, context) ?? null;
    d3.select(group)
      .selectChildren()
      .data(index)
      .attr("cursor", "pointer")
      .on("click", (_, at) => click(items[at]));
    return group;
  };
  return { render };
}
