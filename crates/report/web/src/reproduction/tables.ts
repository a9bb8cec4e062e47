// A table, and its figures plotted beside the published ones.
import * as Plot from "@observablehq/plot";
import * as d3 from "d3";
import { html, table } from "../shared/dom";
import { chart, figure } from "../shared/figure";
import { textWidth } from "../shared/legend";
import { category } from "../shared/theme";
import { fixed } from "../shared/words";
import { byDataset, type Cell, measureName, point, published, type Row, type Table } from "./data";

export function numbers({ measures, lines }: Table): HTMLElement {
  const isPublished = measures.map((_, at) => lines.some(({ cells }) => cells[at].published));
  const headers = measures.flatMap((name, at) => [
    measureName(name),
    ...(isPublished[at] ? ["published"] : []),
  ]);
  const pair = ({ text, ours, published }: Cell, at: number) => [
    html("span", { class: ours ? "ours" : "small" }, text),
    ...(isPublished[at] ? [html("span", { class: "theirs" }, published ?? "–")] : []),
  ];
  const rows = lines.map(({ dataset, row, seeds, cells }) => [
    dataset,
    row,
    `${seeds}`,
    ...cells.flatMap(pair),
  ]);
  return table(["Dataset", "Model", "Seeds", ...headers], rows, 2);
}

/** A figure for each dataset and measure for which we have numbers. */
export function comparisons(own: Table): HTMLElement[] {
  return byDataset(own).flatMap(([dataset, rows]) =>
    own.measures.flatMap((measure, at) =>
      rows.some(({ cells }) => cells[at].ours)
        ? comparison(dataset, measureName(measure), rows, at)
        : [],
    ),
  );
}

function comparison(dataset: string, measure: string, rows: Row[], at: number) {
  const sources = [
    { label: "glassgraph", figure: (cell: Cell) => cell.ours },
    { label: "Published", figure: published },
  ].filter(({ figure }) => rows.some(({ cells }) => figure(cells[at])));
  const marks = ({ label, figure }: (typeof sources)[number], source: number) => {
    const points = rows
      .map(({ row, cells }) => ({ row, ...point(0, figure(cells[at])) }))
      .filter(({ y }) => y !== undefined);
    const [stroke, dy] = [category(source), (source - (sources.length - 1) / 2) * 7];
    const [x1, x2] = [0, 1].map((end) => points.map(({ interval }) => interval?.[end]));
    const title = points.map(({ y }) => `${label}: ${fixed(y, 3)}`);
    const symbol = source ? "diamond" : "circle";
    return [
      Plot.ruleY(points, { y: "row", x1, x2, dy, stroke, strokeWidth: 1.5 }),
      Plot.dot(points, { y: "row", x: "y", dy, r: 3.5, symbol, fill: stroke, title }),
    ];
  };
  const means = sources.flatMap(({ figure }) =>
    rows.flatMap(({ cells }) => figure(cells[at])?.mean ?? []),
  );
  const domain = rows.map(({ row }) => row);
  return figure({
    title: `${measure} on ${dataset}`,
    howToRead: `Each mark is a mean, and its line the ± of the table.${sources.length > 1 ? " Marks that lie together agree." : ""}`,
    legend: () => sources.map(({ label }, source) => ({ label, colour: category(source) })),
    draw: (width) =>
      chart(width, {
        height: 25 * rows.length + 60,
        marginLeft: 16 + (d3.max(domain, (row) => textWidth(row)) ?? 0),
        x: {
          label: measure,
          grid: true,
          nice: true,
          ticks: 5,
          inset: 8,
          zero: new Set(means).size < 2,
        },
        y: { label: null, type: "point", domain, tickSize: 0, padding: 0.6, grid: true },
        marks: sources.map(marks),
      }),
  });
}
