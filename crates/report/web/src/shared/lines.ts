import * as Plot from "@observablehq/plot";
import * as d3 from "d3";
import { chart, type FigureOptions, figure } from "./figure";
import { category, colour } from "./theme";
import { fixed, percent } from "./words";

export interface LinePoint {
  x: number;
  y: number | null | undefined;
  interval?: [number, number] | null;
}

export interface Line {
  label: string;
  points: LinePoint[];
  /** Its category's colour; by default that of its place. */
  colour?: number;
  /** A control is dashed, and its dots are hollow. */
  isControl?: boolean;
}

export interface LinesOptions extends Omit<FigureOptions, "draw" | "legend"> {
  lines: Line[];
  x: Plot.ScaleOptions & { label: string };
  y: { label: string; zero?: boolean; domain?: [0, 1] };
  /** Whether values are shares, to be shown as percentages. */
  areShares?: boolean;
  /** One place on the x axis to point out. */
  marker?: { x: number; label: string };
  /** Why there is nothing to draw, if so. */
  otherwise: string;
}

/** Up to this many points, each has a dot, a tick and an error bar; more share a band. */
const FEW = 12;

/** Lines with their intervals. A line without any value is left out. */
export function linesFigure(options: LinesOptions) {
  const { x, y, areShares, marker, otherwise } = options;
  const lines = options.lines
    .map((line, at) => ({ ...line, colour: line.colour ?? at }))
    .filter(({ points }) => points.some(({ y }) => y != null));
  const places = d3.sort(new Set(lines.flatMap(({ points }) => points.map(({ x }) => x))));
  const isFlat =
    new Set(lines.flatMap(({ points }) => points.flatMap(({ y }) => y ?? []))).size < 2;
  const areFew = places.length <= FEW;
  const show = (value: LinePoint["y"]) => (areShares ? percent(value, 1) : fixed(value, 3));
  // A few seeds can give an interval that reaches past what is possible.
  const within = (value: number) =>
    areShares || y.domain ? Math.max(0, Math.min(1, value)) : value;

  const marks = ({ label, points, colour, isControl }: (typeof lines)[number]) => {
    const stroke = category(colour);
    const spread = points.flatMap(({ x, interval }) =>
      interval ? { x, y1: within(interval[0]), y2: within(interval[1]) } : [],
    );
    const title = ({ y, interval }: LinePoint) =>
      `${label}: ${show(y)}${interval ? ` (${interval.map(show).join(" to ")})` : ""}`;
    const [ends, place] = [
      { x: "x", y1: "y1", y2: "y2" },
      { x: "x", y: "y" },
    ];
    const dots = isControl
      ? { r: 2.5, stroke, strokeWidth: 1.2, fill: "var(--plot-background)" }
      : { r: 3.5, fill: stroke };
    return [
      areFew
        ? Plot.ruleX(spread, { ...ends, stroke, strokeWidth: isControl ? 1 : 1.5, marker: "tick" })
        : Plot.areaY(spread, { ...ends, fill: stroke, fillOpacity: 0.15 }),
      Plot.line(points, {
        ...place,
        stroke,
        strokeWidth: isControl ? 1.3 : 2,
        strokeDasharray: isControl ? "4 3" : undefined,
      }),
      areFew ? Plot.dot(points, { ...place, ...dots, title }) : null,
    ];
  };
  const pointer = ({ x, label }: NonNullable<typeof marker>) => [
    Plot.ruleX([x], { stroke: colour("wash"), strokeWidth: 28 }),
    Plot.text([label], { x: () => x, frameAnchor: "top", dy: -14, fill: colour("muted") }),
  ];
  const draw = (width: number) =>
    lines.length === 0
      ? otherwise
      : chart(width, {
          marginTop: marker ? 22 : 12,
          x: {
            inset: areFew ? 20 : 0,
            ...(areFew && { ticks: places, tickFormat: d3.format("~g") }),
            ...x,
          },
          y: { nice: 5, ticks: 5, zero: isFlat, ...(areShares && { tickFormat: "~%" }), ...y },
          marks: [
            marker && pointer(marker),
            Plot.gridY({ ticks: 5 }),
            lines.toReversed().map(marks),
          ],
        });
  const legend = () =>
    lines.map(({ label, colour, isControl }) => ({
      label,
      colour: category(colour),
      mark: isControl ? ("dashed" as const) : ("line" as const),
    }));
  return figure({ ...options, draw, legend });
}
