// What `src/inspection` gives. A class is a place in `class_names`; per-class lists cover the first
// `shown_classes` of them.
import { readData } from "../shared/page";
import { capitalised } from "../shared/words";

export type Maybe = number | null;
export type Two<T> = [T, T];
export type Estimate = { mean: number; interval: Two<number> | null } | null;

export interface Performance {
  accuracy: number;
  balanced_accuracy: number;
  average_precision: Maybe;
}

export interface Headline {
  mean_abs_spearman: Maybe;
  live_neurons: number;
  quality: Maybe;
  effective_rank: Maybe;
  probe: Performance | null;
}

export interface Neuron {
  column: number;
  community: number;
  /** Its b with each class. */
  links: Maybe[];
  /** The classes to which it has a positive edge. */
  classes: number[];
}

export interface Community {
  number: number;
  size: number;
  classes: number[];
}

export interface Layer {
  name: string;
  width: number;
  trained: Headline;
  untrained: Headline | null;
  drawing_threshold: Maybe;
  /** The live ones, or a sample, a community at a time. */
  neurons: Neuron[];
  /** Positive ones, between places in `neurons`, the strongest first. */
  edges: [number, number, number][];
  has_all_edges: boolean;
  class_sizes: number[];
  community_count: number;
  /** The largest ones, from the largest. */
  communities: Community[];
  /** From the communities of the layer before, by their numbers. */
  flows: { from: number; to: number; correlation: number; change: string }[];
}

export interface Pair {
  classes: Two<number>;
  mistakes: Maybe;
  /** How many neurons of the last layer they share, and the most suspect of those. */
  shared: number;
  suspects: { column: number; links: Two<number> }[];
  /** A value for each layer. */
  jaccard: Maybe[];
  separation: Maybe[];
}

export interface Mistake {
  row: number;
  label: number;
  predicted: number;
  /** A value for each of its pair's `suspects`. */
  activations: number[];
  around: {
    degree: number;
    of_label: number;
    of_predicted: number;
    nodes: [row: number, label: Maybe, predicted: number][];
    links: Two<number>[];
  } | null;
}

export interface Model {
  depth: Maybe;
  seed: Maybe;
  test: (Performance & { rows: number; sizes: number[]; confusion: number[][] }) | null;
  topology_alone: Performance | null;
  input_probe: Performance | null;
  overlap_test: { correlation: number; p_value: Maybe } | null;
  layers: Layer[];
  pairs: Pair[];
  mistakes: Mistake[];
}

export type DepthFigure =
  | "score"
  | "topology_alone"
  | "untrained_probe"
  | "input_probe"
  | "quality"
  | "untrained_quality"
  | "mean_abs_spearman"
  | "mean_jaccard";

export interface Sweep {
  recommended_depth: number;
  inconclusive: boolean;
  seeds: number;
  depths: (Record<DepthFigure, Estimate> & { depth: number; recall: Maybe[] })[];
}

interface Data {
  title: string;
  diagnosis: [topic: string, text: string][];
  findings: { kind: string; depth: Maybe }[];
  noun: "node" | "graph";
  rows: number;
  sampled_rows: Maybe;
  held_out: boolean;
  rare_labels: boolean;
  predicted_by_probe: boolean;
  metric: "accuracy" | "average_precision";
  alpha: number;
  edge_threshold: number;
  subset_neurons: number;
  class_names: string[];
  shown_classes: number;
  sweep: Sweep | null;
  ablations: {
    layer: string;
    classes: Two<number>;
    neurons: number[];
    mistakes: Two<number>;
    control_mistakes: Maybe;
    outcome: "helped" | "harmed" | "inconclusive";
  }[];
  widths:
    | ({ width: number } & Record<
        "accuracy" | "average_precision" | "quality" | "subset_quality",
        Estimate
      >)[]
    | null;
  history: {
    snapshots: (Headline & { epoch: number; training_score: Maybe; validation_score: Maybe })[];
  } | null;
  models: Model[];
  /** By row. */
  ids: Record<number, string>;
}

export const data = readData<Data>();

/** The one model, or that of the recommended depth. */
export const mainModel =
  data.models.find(({ depth }) => depth === data.sweep?.recommended_depth) ?? data.models[0];

export const classes = data.class_names.slice(0, data.shown_classes).map((_, at) => at);

export function className(at: number): string {
  const name = data.class_names[at];
  return /^\d*$/.test(name) ? `Class ${name || "without a name"}` : name;
}

export const pairName = ({ classes }: Pair) => classes.map(className).join(" and ");
export const layerNumber = ({ name }: Layer) => Number(name.replace("layer_", ""));
export const layerName = (layer: Layer) => `Layer ${layerNumber(layer)}`;
export const lastLayer = ({ layers }: Model) => layers[layers.length - 1];

/** Accuracy says little of rare labels, even where there are no logits to rank by. */
const metric = data.rare_labels && data.metric === "accuracy" ? "balanced_accuracy" : data.metric;
export const metricName = metric.replace("_", " ");
export const metricLabel = capitalised(metricName);
export const score = (performance: Performance | null | undefined) => performance?.[metric];

/** The rows that are scored. */
export const testRows = `${data.held_out ? "test" : "labelled"} ${data.noun}s`;
export const NEEDS_LABELS = "This needs labels.";
export const NEEDS_CLASSES = "This needs predictions or labels.";
