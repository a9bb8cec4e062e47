// From a column's values, and from edge scores, to colours and their legends.
import * as d3 from "d3";
import type { Legend, Ramp } from "../shared/legend";
import { CATEGORY_COLOURS, category, colour, highlighter, sequential } from "../shared/theme";
import { capitalised, whole } from "../shared/words";
import { type Colouring, data, EDGE, type Maybe } from "./data";

/** Numbers get so many shades, so that the map can paint each in one go. */
const SHADES = 32;

export interface Palette {
  of: (value: Maybe | undefined) => string;
  legend?: Legend;
}

/** What does not depend on the theme, and takes a pass over all values. */
function survey({ categories, values }: Colouring) {
  const counts = d3.rollup(
    values,
    (same) => same.length,
    (value) => value,
  );
  const codes = d3.range(categories?.length ?? 0);
  const commonest = d3.sort(codes, (code) => -(counts.get(code) ?? 0)).slice(0, CATEGORY_COLOURS);
  // A few outliers would take the whole ramp.
  const [low = 0, high = 0] = [0.01, 0.99].map((share) => d3.quantile(values, share));
  const [least = 0, most = 0] = d3.extent(values, (value) => value);
  const domain: [number, number] = low < high ? [low, high] : [least, most];
  return { coloured: commonest.sort(d3.ascending), domain, hasGaps: counts.has(null) };
}

const surveys = new Map<Colouring, ReturnType<typeof survey>>();

export function palette(colouring: Colouring): Palette {
  const { role, name, categories } = colouring;
  // Clusters are numbered on the map, so their colours may repeat.
  if (role === "cluster")
    return { of: (code) => (code == null ? colour("faint") : category(code % CATEGORY_COLOURS)) };
  const found = surveys.get(colouring) ?? survey(colouring);
  surveys.set(colouring, found);
  const { coloured, domain, hasGaps } = found;
  const grey = colour("faint");
  if (!categories) {
    const ramp = sequential();
    // The ramp's start would vanish into the paper.
    const shade = (share: number) => ramp(0.15 + 0.85 * share);
    const scale = d3.scaleQuantize(domain, d3.quantize(shade, SHADES));
    const label = hasGaps ? `${name} (grey: unknown)` : name;
    return {
      of: (value) => (value == null ? grey : scale(value)),
      legend: { label, domain, colour: shade },
    };
  }
  const colours = new Map(coloured.map((code, at) => [code, category(at)]));
  const others = categories.length - coloured.length;
  const rest = [others > 0 && `${whole(others)} more`, hasGaps && "unknown"]
    .filter(Boolean)
    .join(", or ");
  const legend = coloured.map((code, at) => ({
    label: valueName(colouring, code),
    colour: category(at),
  }));
  if (rest) legend.push({ label: rest, colour: grey });
  return { of: (code) => colours.get(code ?? -1) ?? grey, legend };
}

/** A value in words. One that is a bare number gets its column's name. */
export function valueName({ name, categories, role }: Colouring, value: Maybe): string {
  if (value === null) return `${name} unknown`;
  return groupName(role === "cluster" ? undefined : name, categories?.[value] ?? String(value));
}

/** The same for a cluster, which has no column, or for a class. */
export function groupName(column: string | undefined, value: string): string {
  if (column === undefined) return `cluster ${value}`;
  return /^([-+\d.e]+|true|false|yes|no)$/i.test(value) ? `${column} = ${value}` : value;
}

const bins = data.scores.histogram;

/** From the first bin that has a score to the last. */
export const SCORE_RANGE: [number, number] = bins.some(Boolean)
  ? [bins.findIndex(Boolean) / bins.length, (bins.findLastIndex(Boolean) + 1) / bins.length]
  : [0, 1];

export const scoreColour = (): ((score: number) => string) =>
  d3.scaleSequential(SCORE_RANGE, highlighter()).clamp(true);

export const scoreLegend = (): Ramp => ({
  label: `${capitalised(EDGE)} score`,
  domain: SCORE_RANGE,
  colour: highlighter(),
});
