// Which classes are taken for each other, and whether they share neurons.
import * as Plot from "@observablehq/plot";
import * as d3 from "d3";
import { empty } from "../shared/dom";
import { chart, figure, grid } from "../shared/figure";
import { goTo, type Section } from "../shared/page";
import { category, colour, sequential } from "../shared/theme";
import { counted, fixed, whole } from "../shared/words";
import { ofChosenModel } from "./choice";
import {
  classes,
  className,
  data,
  type Model,
  NEEDS_CLASSES,
  NEEDS_LABELS,
  type Pair,
  pairName,
  testRows,
} from "./data";
import { classAxis, clicking, inkOn, namesWidth, rowsHeight } from "./matrix";
import { overlap, rankedPairs, trail } from "./trail";

const ARE_MANY = classes.length > 16;

export function confusionSection(): Section {
  const show = (model: Model) => {
    const { element, follow } = trail(model);
    const open = (pair: Pair) => {
      follow(pair);
      goTo(element);
    };
    return [grid(mistakesMatrix(model, open), overlapFigure(model, open)), element];
  };
  const otherwise = classes.length === 1 ? "There is only one class." : NEEDS_CLASSES;
  return {
    title: "Confusion",
    lead: `Choose a pair of classes to see the neurons that they share in the last layer, and then the ${data.noun}s that went wrong.`,
    content: classes.length > 1 ? ofChosenModel(show) : [empty(otherwise)],
  };
}

function mistakesMatrix({ test, pairs }: Model, open: (pair: Pair) => void) {
  const cells = pairs.flatMap((pair) =>
    [pair.classes, pair.classes.toReversed()].map(([label, given]) => ({
      pair,
      label,
      given,
      count: test?.confusion[label][given] ?? 0,
    })),
  );
  type Cell = (typeof cells)[number];
  const most = Math.max(1, d3.max(cells, ({ count }) => count) ?? 0);
  const draw = (width: number) => {
    if (!test) return NEEDS_LABELS;
    const ramp = sequential();
    const fill = ({ count }: Cell) => (count > 0 ? ramp(count / most) : colour("wash"));
    const title = ({ label, given, count }: Cell) =>
      `${counted(count, data.noun)} of ${className(label)} taken for ${className(given)}`;
    const room = (width - namesWidth()) / classes.length;
    const fits = (count: number) => 6.5 * whole(count).length < room - 2;
    const label = (count: number) => (fits(count) ? whole(count) : "");
    const isTilted = namesWidth() > room;
    const marginBottom = isTilted ? 0.62 * namesWidth() + 30 : 42;
    const place = { x: "given", y: "label" };
    return chart(width, {
      height: Math.max(200, rowsHeight(220)) + marginBottom + 12,
      marginLeft: namesWidth() + 22,
      marginBottom,
      x: { ...classAxis("Predicted class"), tickRotate: isTilted ? -38 : 0 },
      y: classAxis("True class"),
      color: { type: "identity" },
      marks: [
        Plot.cell(cells, { ...place, fill, title, ...clicking(cells, ({ pair }) => open(pair)) }),
        Plot.text(cells, {
          ...place,
          text: ({ count }) => (count > 0 ? label(count) : ""),
          fill: (own) => inkOn(fill(own)),
          pointerEvents: "none",
        }),
        Plot.text(classes, {
          x: Plot.identity,
          y: Plot.identity,
          text: (at) => label(test.confusion[at][at]),
          fill: colour("muted"),
        }),
      ],
    });
  };
  return figure({
    title: "Mistakes between classes",
    howToRead: `Counts of ${testRows}. The diagonal is what the model got right; any other cell is a mistake, which you can click.`,
    wide: ARE_MANY,
    legend: () => ({ label: "Mistakes", domain: [0, most], colour: sequential() }),
    draw,
  });
}

function overlapFigure(model: Model, open: (pair: Pair) => void) {
  const ranked = rankedPairs(model);
  const points = ranked.filter((pair) => overlap(pair) !== null).toReversed();
  const test = model.overlap_test;
  const chance =
    test?.p_value == null
      ? ""
      : `, p ${test.p_value < 1e-3 ? "< 0.001" : `= ${fixed(test.p_value, 3)}`}`;
  const draw = (width: number) => {
    if (!model.test) return NEEDS_LABELS;
    if (data.class_names.length === 2)
      return "With two classes, a neuron that favours one disfavours the other, so they cannot overlap.";
    if (points.length === 0) return "No two classes have neurons that stand for them.";
    const place = { x: overlap, y: "mistakes" };
    const title = (pair: Pair) =>
      `${pairName(pair)}: ${counted(pair.mistakes ?? 0, "mistake")}, overlap ${fixed(overlap(pair))}`;
    const worst = ranked.slice(0, 3).filter(({ mistakes }) => mistakes);
    const top = Math.max(4, d3.max(points, ({ mistakes }) => mistakes) ?? 0);
    const fitted = { ...place, ci: 0, stroke: colour("muted"), strokeDasharray: "4 3", clip: true };
    return chart(width, {
      height: 340,
      marginTop: 24,
      x: {
        label: "Overlap of the two classes' neurons (Jaccard index)",
        domain: [0, Math.max(0.1, d3.max(points, overlap) ?? 0)],
        nice: true,
        inset: 12,
      },
      y: {
        label: "Mistakes between them",
        domain: [0, top],
        ticks: 4,
        grid: true,
        nice: true,
        insetBottom: 10,
      },
      marks: [
        classes.length === data.class_names.length
          ? test && Plot.linearRegressionY(points, fitted)
          : null,
        Plot.dot(points, {
          ...place,
          r: points.length > 100 ? 3.5 : 6,
          fill: category(0),
          fillOpacity: 0.75,
          stroke: points.length > 100 ? "none" : colour("paper"),
          title,
          ...clicking(points, open),
        }),
        Plot.text(worst, { ...place, text: (_, at) => `${at + 1}`, dx: 12, fontWeight: 600 }),
        test &&
          Plot.text([`R = ${fixed(test.correlation)}${chance}`], {
            frameAnchor: "top-right",
            dy: -20,
          }),
      ],
    });
  };
  return figure({
    title: "Overlap against mistakes",
    howToRead: `Each dot is a pair of classes, which you can click; the worst are numbered as in the list below. If the dots rise to the right, shared neurons go with mistakes.${points.length < ranked.length ? " Classes without neurons are left out." : ""}`,
    wide: ARE_MANY,
    draw,
  });
}
