import * as Plot from "@observablehq/plot";
import * as d3 from "d3";
import { chart } from "../shared/figure";
import { textWidth } from "../shared/legend";
import { colour } from "../shared/theme";
import { clipped, fixed } from "../shared/words";

export interface Bar {
  name: string;
  value: number;
  /** Whether it is only there for comparison. */
  muted?: boolean;
}

/** Labelled bars, in the order given, with a dashed line at any `reference`. */
export function barChart(width: number, bars: Bar[], label: string, reference?: number) {
  const names = bars.map(({ name }) => clipped(name, 28));
  const y = d3.range(bars.length);
  const values = [0, reference ?? 0, ...bars.map(({ value }) => value)];
  return chart(width, {
    height: 54 + 26 * bars.length,
    marginLeft: 14 + Math.max(...names.map((name) => textWidth(name))),
    marginRight: 52,
    x: { label, domain: [Math.min(...values), Math.max(...values) || 1], ticks: 5, grid: true },
    y: { label: null, domain: y, tickFormat: (at: number) => names[at], tickSize: 0, padding: 0.3 },
    color: { type: "identity" },
    marks: [
      Plot.barX(bars, { x: "value", y, fill: ({ muted }) => colour(muted ? "faint" : "accent") }),
      Plot.ruleX([0]),
      Plot.ruleX(reference === undefined ? [] : [reference], { strokeDasharray: "4 3" }),
      Plot.text(bars, {
        y,
        text: ({ value }) => fixed(value, 3),
        frameAnchor: "right",
        textAnchor: "start",
        dx: 10,
      }),
    ],
  });
}
