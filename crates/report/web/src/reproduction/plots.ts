// The plots of the papers' figures.
import * as Plot from "@observablehq/plot";
import { chart, figure } from "../shared/figure";
import { linesFigure } from "../shared/lines";
import { category, colour } from "../shared/theme";
import { percent } from "../shared/words";
import { byDataset, measureName, NOT_RUN, point, type Row, type Table } from "./data";
import { comparisons } from "./tables";

const SPREAD = "Lines are means over seeds, within one standard deviation.";

const PLOTS: Record<string, (table: Table) => HTMLElement[]> = {
  "figure-4": (table) => byDataset(table).map(histograms),
  "figure-5": (table) => byDataset(table).map(sparsityScatter),
  "figure-6": (table) => againstSetting(table, { label: "Temperature τ", type: "log" }),
  "figure-7": (table) => againstSetting(table, { label: "Prior r" }),
  "figure-8": byEpoch,
  "figure-12": byEpoch,
  "figure-14": ({ lines }) => lines.map(deletion),
};

export const plots = (table: Table) => (PLOTS[table.name] ?? comparisons)(table);

function histograms([dataset, rows]: [string, Row[]]) {
  const bins = rows.flatMap(({ row, curves: { histogram } }) =>
    histogram.map((own, at) => ({
      row,
      x1: at / histogram.length,
      x2: (at + 1) / histogram.length,
      share: own?.mean,
    })),
  );
  const domain = [...new Set(bins.map(({ row }) => row))];
  const title = bins.map(({ share }) => percent(share, 1));
  return figure({
    title: `Edge scores on ${dataset}`,
    howToRead:
      "One histogram for each model, averaged over seeds. A decisive model has its edges at both ends.",
    draw: (width) =>
      bins.length === 0
        ? NOT_RUN
        : chart(width, {
            height: 76 * domain.length + 60,
            marginTop: 20,
            x: { label: "Edge score", domain: [0, 1] },
            y: {
              label: "Share of edges",
              domain: [0, 1],
              ticks: [0, 1],
              tickFormat: "%",
              grid: true,
            },
            fy: { domain, axis: null, padding: 0.35 },
            marks: [
              Plot.rectY(bins, {
                x1: "x1",
                x2: "x2",
                y: "share",
                fy: "row",
                fill: category(0),
                insetLeft: 1,
                title,
              }),
              Plot.text(domain, { fy: Plot.identity, frameAnchor: "top-left", dx: 4, dy: -15 }),
            ],
          }),
  });
}

/** The table's measures are sparsity, and then the two that are set against it. */
function sparsityScatter([dataset, rows]: [string, Row[]]) {
  const names = ["Faithfulness", "Opposite faithfulness"];
  const runs = (at: number) =>
    rows
      .flatMap(({ row, cells }) =>
        cells[0].runs.map((x, seed) => ({ row, x, y: cells[at + 1].runs[seed] })),
      )
      .filter(({ x, y }) => x !== null && y !== null);
  const dots = (_: string, at: number) =>
    Plot.dot(runs(at), {
      x: "x",
      y: "y",
      r: 4,
      symbol: at ? "diamond" : "circle",
      fill: category(at),
      stroke: colour("paper"),
      title: "row",
    });
  return figure({
    title: `Sparsity against faithfulness on ${dataset}`,
    howToRead:
      "Each run gives a mark of each colour. The further apart the colours, the better the scores rank the edges.",
    legend: () => names.map((label, at) => ({ label, colour: category(at) })),
    draw: (width) =>
      runs(0).length === 0
        ? NOT_RUN
        : chart(width, {
            x: { label: "Sparsity (mean edge score)", domain: [0, 1] },
            y: { label: "Area under the deletion curve", grid: true, nice: true },
            marks: names.map(dots),
          }),
  });
}

/** Rows are labelled such as `r = 0.5`. */
function againstSetting(table: Table, x: Plot.ScaleOptions & { label: string }) {
  return table.measures.map((measure, at) =>
    linesFigure({
      title: `${measureName(measure)} against ${x.label.split(" ")[1]}`,
      howToRead: `${SPREAD} A flat one does not depend on this setting.`,
      x,
      y: { label: measureName(measure) },
      lines: byDataset(table).map(([label, rows]) => ({
        label,
        points: rows.map(({ row, cells }) => point(Number(row.split("=")[1]), cells[at].ours)),
      })),
      otherwise: NOT_RUN,
    }),
  );
}

const BY_EPOCH: Record<string, string> = {
  accuracy_by_epoch: "Validation accuracy",
  edge_auc_by_epoch: "Edge AUC",
  motif_score_by_epoch: "Mean score of the motif's edges",
  other_score_by_epoch: "Mean score of other edges",
};

function byEpoch(table: Table) {
  return byDataset(table).flatMap(([dataset, rows]) =>
    Object.keys(rows[0].curves).map((name) =>
      linesFigure({
        title: `${BY_EPOCH[name]} during training on ${dataset}`,
        howToRead: `${SPREAD} One that peaks and then falls is a model that drifts as it trains on.`,
        x: { label: "Epoch" },
        y: { label: BY_EPOCH[name], domain: [0, 1] },
        lines: rows.map(({ row, curves }) => ({
          label: row,
          points: curves[name].map((own, at) => point(at + 1, own)),
        })),
        otherwise: NOT_RUN,
      }),
    ),
  );
}

const ORDERS = [
  ["Highest scores first", ""],
  ["Lowest first", "opposite_"],
  ["Ground truth first", "truth_"],
  ["Shuffled scores", "shuffled_"],
  ["At random", "random_"],
];

function deletion({ dataset, row, curves }: Row) {
  return linesFigure({
    title: `Deletion curves of ${row} on ${dataset}`,
    howToRead:
      "How far the vectors have moved as edges are deleted. With faithful scores, the highest first rises soonest and the lowest first last.",
    x: { label: "Share of edges deleted", tickFormat: "%" },
    y: { label: "Distance, relative to deleting all", zero: true },
    lines: ORDERS.map(([label, prefix], at) => ({
      label,
      isControl: at > 1,
      points: curves[`${prefix}faithfulness_curve`].map((own, step, all) =>
        point(step / (all.length - 1), own),
      ),
    })),
    otherwise: NOT_RUN,
  });
}
