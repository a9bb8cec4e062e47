// What `src/reproduction.rs` gives.
import * as d3 from "d3";
import { readData } from "../shared/page";
import { capitalised } from "../shared/words";

export interface OverSeeds {
  mean: number;
  deviation: number | null;
}

export interface Cell {
  text: string;
  ours: OverSeeds | null;
  runs: (number | null)[];
  published: string | null;
}

export interface Row {
  dataset: string;
  row: string;
  seeds: number;
  cells: Cell[];
  curves: Record<string, (OverSeeds | null)[]>;
}

export interface Table {
  name: string;
  title: string;
  measures: string[];
  lines: Row[];
  remarks: string[];
}

export const data = readData<{ method: string; not_run: number; tables: Table[] }>();

export const NOT_RUN = "There is nothing to plot: this was not run, or is undefined on this data.";

export const byDataset = ({ lines }: Table) => d3.groups(lines, ({ dataset }) => dataset);

export const measureName = (measure: string) =>
  capitalised(measure.replaceAll("_", " ").replace("auc", "AUC")).replace("P value", "p-value");

export function published({ published }: Cell): OverSeeds | null {
  const [mean, deviation = null] = published?.split("±").map(Number) ?? [];
  return mean === undefined ? null : { mean, deviation };
}

/** A point of a line, within one deviation. */
export function point(x: number, own: OverSeeds | null) {
  const interval =
    own?.deviation == null
      ? null
      : ([own.mean - own.deviation, own.mean + own.deviation] as [number, number]);
  return { x, y: own?.mean, interval };
}
