// How well the models do: against depth in a sweep, and otherwise against simpler predictors.
import * as Plot from "@observablehq/plot";
import * as d3 from "d3";
import { empty } from "../shared/dom";
import { chart, figure, grid } from "../shared/figure";
import { linesFigure } from "../shared/lines";
import type { Section } from "../shared/page";
import { category, colour, sequential } from "../shared/theme";
import { counted, fixed, percent, whole } from "../shared/words";
import {
  classes,
  className,
  type DepthFigure,
  data,
  lastLayer,
  type Model,
  mainModel,
  metricLabel,
  metricName,
  type Sweep,
  score,
  testRows,
} from "./data";
import { classAxis, inkOn, namesWidth, rowsHeight } from "./matrix";

const PER_CLASS = "Accuracy of each class";
export const QUALITY = "Semantic quality S";

export function scoresSection(): Section {
  const { sweep } = data;
  const { test } = mainModel;
  if (sweep) return depthSection(sweep);
  const content = test
    ? grid(rivalsFigure(mainModel), recallFigure(test))
    : empty("There are no labels, so nothing is scored.");
  return { title: "Accuracy", content: [content] };
}

function depthSection(sweep: Sweep): Section {
  const line = (label: string, key: DepthFigure, colour: number, isControl = false) => ({
    label,
    colour,
    isControl,
    points: sweep.depths.map((own) => ({
      x: own.depth,
      y: own[key]?.mean,
      interval: isControl ? null : own[key]?.interval,
    })),
  });
  const label = sweep.inconclusive ? "best guess" : "recommended";
  const common = {
    x: { label: "Depth (layers)" },
    marker: sweep.depths.length > 1 ? { x: sweep.recommended_depth, label } : undefined,
    otherwise: `This is undefined on these ${testRows}.`,
  };
  const scores = linesFigure({
    ...common,
    title: `${metricLabel} against depth`,
    howToRead:
      "The model should beat the dashed controls. The depth was chosen on validation nodes, so it need not be the highest here.",
    y: { label: `Test ${metricName}` },
    areShares: true,
    lines: [
      line("Model", "score", 0),
      line("Topology alone", "topology_alone", 2, true),
      line("Features alone", "input_probe", 3, true),
      line("Untrained, with a probe", "untrained_probe", 1, true),
    ],
  });
  const quality = linesFigure({
    ...common,
    title: "Quality against depth",
    howToRead:
      "S nears 1 when each class has neurons of its own that mark it. If it falls while accuracy holds, the classes are growing entangled.",
    y: { label: QUALITY, domain: [0, 1] },
    lines: [line("Model", "quality", 0), line("Untrained", "untrained_quality", 1, true)],
  });
  const redundancy = linesFigure({
    ...common,
    title: "Redundancy and overlap against depth",
    howToRead:
      "Both are of the last layer. They rise as its neurons come to repeat each other, and as classes come to share them.",
    y: { label: "Mean over pairs", domain: [0, 1] },
    lines: [
      line("|ρ| between neurons", "mean_abs_spearman", 0),
      line("Jaccard overlap between classes", "mean_jaccard", 5),
    ],
  });
  const level = percent(1 - data.alpha, 1).replace(".0", "");
  return {
    title: "Depth",
    lead:
      sweep.seeds > 1
        ? `Means over ${sweep.seeds} seeds, on ${testRows}, with ${level} t intervals.`
        : `One seed, on ${testRows}. Intervals need two seeds or more.`,
    content: [grid(scores, quality, recallByDepth(sweep), redundancy)],
  };
}

function recallByDepth({ depths }: Sweep) {
  const cells = depths.flatMap(({ depth, recall }) =>
    recall.map((value, at) => ({ depth, at, value })),
  );
  type Cell = (typeof cells)[number];
  const low = Math.min(9, Math.floor(10 * (d3.min(cells, ({ value }) => value) ?? 0))) / 10;
  const draw = (width: number) => {
    const ramp = sequential();
    const fill = ({ value }: Cell) =>
      value === null ? colour("wash") : ramp((value - low) / (1 - low));
    const place = { x: "depth", y: "at" };
    const title = ({ at, depth, value }: Cell) =>
      `${className(at)} at depth ${depth}: ${percent(value, 1)}`;
    const text = ({ value }: Cell) => fixed(value === null ? null : 100 * value, 0);
    const hasRoom = (width - namesWidth()) / depths.length > 26;
    return chart(width, {
      height: rowsHeight(206) + 54,
      marginLeft: namesWidth(),
      x: { type: "band", label: "Depth (layers)", padding: 0.03, tickSize: 0 },
      y: classAxis(),
      color: { type: "identity" },
      marks: [
        Plot.cell(cells, { ...place, fill, title }),
        hasRoom ? Plot.text(cells, { ...place, text, fill: (own) => inkOn(fill(own)) }) : null,
      ],
    });
  };
  return figure({
    title: PER_CLASS,
    howToRead:
      "The share of each class's test nodes that are given that class. A row that changes from left to right is a class that depth helps or harms.",
    legend: () => ({ label: "Recall (%)", domain: [100 * low, 100], colour: sequential() }),
    draw,
  });
}

interface Bar {
  at: number;
  value: number | null | undefined;
  note?: string;
  isControl?: boolean;
}

type Rows = Pick<Parameters<typeof chart>[1], "height" | "marginLeft" | "y">;

function bars(width: number, items: Bar[], label: string, options: Rows) {
  const fill = ({ isControl }: Bar) => (isControl ? colour("faint") : category(0));
  const text = ({ value, note }: Bar) => `${percent(value, 1)}${note ?? ""}`;
  return chart(width, {
    ...options,
    marginRight: 112,
    x: { label, domain: [0, 1], ticks: 5, tickFormat: "%", grid: true },
    y: { ...options.y, padding: 0.3 },
    color: { type: "identity" },
    marks: [
      Plot.barX(items, { x: "value", y: "at", fill }),
      Plot.text(items, { x: (own) => own.value ?? 0, y: "at", text, textAnchor: "start", dx: 6 }),
    ],
  });
}

function rivalsFigure(model: Model) {
  const { trained, untrained } = lastLayer(model);
  const rivals = [
    { name: "The model", value: data.predicted_by_probe ? null : score(model.test) },
    { name: "Last layer, with a probe", value: score(trained.probe) },
    { name: "Untrained, with a probe", value: score(untrained?.probe), isControl: true },
    { name: "Topology alone", value: score(model.topology_alone), isControl: true },
    { name: "Features alone", value: score(model.input_probe), isControl: true },
  ].filter(({ value }) => value != null);
  const items = rivals.map((rival, at) => ({ ...rival, at }));
  return figure({
    title: `${metricLabel} beside simpler predictors`,
    howToRead:
      "A probe is a linear classifier fitted to a layer. Any grey bars are controls, which the model should beat.",
    draw: (width) =>
      items.length === 0
        ? `This is undefined on these ${testRows}.`
        : bars(width, items, `${metricLabel} on ${testRows}`, {
            height: 34 * items.length + 54,
            marginLeft: 146,
            y: { label: null, type: "band", tickSize: 0, tickFormat: (at) => rivals[at].name },
          }),
  });
}

function recallFigure({ sizes, confusion, rows }: NonNullable<Model["test"]>) {
  const items = classes.map((at) => ({
    at,
    value: sizes[at] > 0 ? confusion[at][at] / sizes[at] : null,
    note: ` of ${whole(sizes[at])}`,
  }));
  return figure({
    title: PER_CLASS,
    howToRead: `The share of each class that is given that class, among ${counted(rows, data.noun)}. Short bars are the classes that the model misses.`,
    draw: (width) =>
      bars(width, items, `Recall on ${testRows}`, {
        height: rowsHeight(180) + 54,
        marginLeft: namesWidth(),
        y: classAxis(),
      }),
  });
}
