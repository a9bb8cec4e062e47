// What `evaluate` found: its findings, the baselines and the deletion curves.
import * as Plot from "@observablehq/plot";
import * as d3 from "d3";
import { empty, html, table } from "../shared/dom";
import { chart, figure, grid } from "../shared/figure";
import { notice, type Section } from "../shared/page";
import { category, colour } from "../shared/theme";
import { capitalised, fixed } from "../shared/words";
import { barChart } from "./bars";
import { data, EDGE, type Evaluation } from "./data";

const MEASURES: Record<string, string> = {
  accuracy: "Accuracy",
  balanced_accuracy: "Balanced accuracy",
  roc_auc: "ROC AUC",
  average_precision: "Average precision",
  r2: "R²",
  edge_auc: "Edge AUC",
  strict_ratio: "Strict deletion ratio",
  faithfulness_gap: "Faithfulness gap",
  wasserstein_gap: "Wasserstein gap",
  sparsity: "Mean score",
};

/** Each order of deletion: its name, its colour's place and whether it is a control. */
const ORDERS: Record<string, [string, number | undefined, boolean]> = {
  faithfulness: ["highest first", 0, false],
  opposite: ["lowest first", 1, false],
  random: ["random", undefined, true],
  shuffled: ["shuffled scores", 3, true],
  ground_truth: ["known explanation first", 2, false],
};

const NOT_MEASURED = "This was not measured, or is undefined for this data.";

function comparison({ rows }: Evaluation, measure: string, lacking: string, reference?: number) {
  const bars = rows.flatMap(([name, figures], at) => {
    const value = figures[measure];
    return value == null ? [] : { name, value, muted: at > 0 };
  });
  const sorted = d3.sort(bars, ({ value }) => -value);
  return (width: number) =>
    rows[0][1][measure] == null ? lacking : barChart(width, sorted, MEASURES[measure], reference);
}

function deletionFigure({ curves }: Evaluation) {
  const styled = () =>
    curves.map(([order, { area, points }]) => {
      const [name, place, isControl] = ORDERS[order];
      const mark = isControl ? ("dashed" as const) : ("line" as const);
      return {
        points,
        mark,
        label: `${name} (${fixed(area)})`,
        colour: place === undefined ? colour("muted") : category(place),
      };
    });
  const draw = (width: number) => {
    if (curves.length === 0) return NOT_MEASURED;
    const marks = styled().map(({ points, mark, colour }) => {
      const x = points.map((_, step) => (100 * step) / (points.length - 1));
      return Plot.line(points, {
        x,
        y: points,
        stroke: colour,
        strokeWidth: 2,
        strokeDasharray: mark === "dashed" ? "4 4" : undefined,
      });
    });
    const y = { label: "Movement, relative to deleting all", grid: true, ticks: 5 };
    return chart(width, { x: { label: `${capitalised(EDGE)}s deleted (%)`, ticks: 5 }, y, marks });
  };
  const howToRead = `How far vectors move as ${EDGE}s are switched off in each order, with the area under each curve. If the scores are faithful, the highest-first curve lies above the others.`;
  return figure({ title: "Deletion curves", howToRead, draw, legend: styled });
}

function allFigures({ rows }: Evaluation) {
  const measures = Object.keys(MEASURES).filter((measure) => rows[0][1][measure] != null);
  const filled = rows.filter(([, figures]) => measures.some((measure) => figures[measure] != null));
  const cells = filled.map(([name, figures]) => [
    name,
    ...measures.map((measure) => fixed(figures[measure], 3)),
  ]);
  return (
    measures.length > 0 &&
    table(["Compared", ...measures.map((measure) => MEASURES[measure])], cells)
  );
}

export function evaluationSection(): Section {
  const [title, found] = ["Evaluation", data.evaluation];
  if (!found)
    return {
      title,
      content: [
        empty(
          "Not evaluated yet. Run “glassgraph evaluate” on this report's folder to add deletion curves and baselines here.",
        ),
      ],
    };
  const { probe, findings, warnings } = found;
  const task = probe
    ? `${probe.targets.slice(0, 3).join(", ")}${probe.targets.length > 3 ? " and others" : ""} on ${probe.split}`
    : "the labels";
  const figures = grid(
    figure({
      title: "Vectors against baselines",
      howToRead: `How well a linear probe predicts ${task}, from these vectors and from trivial alternatives. Longer is better.`,
      draw: comparison(
        found,
        probe?.measure ?? "accuracy",
        "No probe was scored. It needs labels: pass --label or --labels to evaluate.",
      ),
    }),
    figure({
      title: "Really deleting the top quarter",
      howToRead: `How much further a vector moves without its top-scored ${EDGE}s than without as many at random. At the dashed line, the scores are no better than chance.`,
      draw: comparison(found, "strict_ratio", NOT_MEASURED, 1),
    }),
    deletionFigure(found),
    figure({
      title: "Scores against the known explanation",
      howToRead: `How often the scores put one of its ${EDGE}s above any other. The dashed line is chance.`,
      draw: comparison(
        found,
        "edge_auc",
        "This was not measured. It needs a known explanation: pass --truth to evaluate.",
        0.5,
      ),
    }),
  );
  const list =
    findings.length > 0 &&
    html("ul", { class: "findings" }, ...findings.map((text) => html("li", {}, text)));
  return { title, content: [list, ...warnings.map(notice), figures, allFigures(found)] };
}
