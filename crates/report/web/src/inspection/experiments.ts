// The further sweeps that were asked for: over widths, and through training.
import { grid } from "../shared/figure";
import { linesFigure } from "../shared/lines";
import type { Section } from "../shared/page";
import { data, mainModel, metricLabel, metricName } from "./data";
import { QUALITY } from "./scores";

const otherwise = "This is undefined on these nodes.";

export function experimentsSection(): Section | false {
  const figures = [...widths(), ...training()];
  return (
    figures.length > 0 && {
      title: "Experiments",
      lead: `These are all of depth ${mainModel.depth}.`,
      content: [grid(...figures)],
    }
  );
}

function widths() {
  const { widths, metric, subset_neurons } = data;
  if (!widths) return [];
  const points = (key: typeof metric | "quality" | "subset_quality") =>
    widths.map((own) => ({ x: own.width, y: own[key]?.mean, interval: own[key]?.interval }));
  const x = { label: "Width (neurons in each layer)", type: "log" as const };
  return [
    linesFigure({
      title: `${metricLabel} against width`,
      howToRead: "Where the line levels off, more neurons add nothing.",
      x,
      y: { label: `Test ${metricName}` },
      areShares: true,
      lines: [{ label: "Model", points: points(metric) }],
      otherwise,
    }),
    linesFigure({
      title: "Quality against width",
      howToRead: "More neurons raise S by averaging alone, so compare widths on the subsets.",
      x,
      y: { label: QUALITY, domain: [0, 1] },
      lines: [
        { label: "All neurons", points: points("quality") },
        { label: `Subsets of ${subset_neurons}`, points: points("subset_quality") },
      ],
      otherwise,
    }),
  ];
}

function training() {
  const snapshots = data.history?.snapshots;
  if (!snapshots) return [];
  const points = (key: "training_score" | "validation_score" | "quality" | "mean_abs_spearman") =>
    snapshots.map((own) => ({ x: own.epoch, y: own[key] }));
  const x = { label: "Epoch" };
  return [
    linesFigure({
      title: `${metricLabel} during training`,
      howToRead:
        "A validation line that rises long after the training line has levelled is grokking.",
      x,
      y: { label: metricLabel },
      areShares: true,
      lines: [
        { label: "Training", points: points("training_score") },
        { label: "Validation", points: points("validation_score") },
      ],
      otherwise,
    }),
    linesFigure({
      title: "The last layer during training",
      howToRead: "S rises as neurons come to stand for classes, and |ρ| as they repeat each other.",
      x,
      y: { label: "S and mean |ρ|", domain: [0, 1] },
      lines: [
        { label: QUALITY, points: points("quality") },
        { label: "Mean |ρ|", points: points("mean_abs_spearman") },
      ],
      otherwise,
    }),
  ];
}
