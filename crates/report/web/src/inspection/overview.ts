// The head of the page, the diagnosis, and the list of what the file holds.
import * as d3 from "d3";
import { html } from "../shared/dom";
import type { PageOptions, Section } from "../shared/page";
import { counted, fixed, percent, whole } from "../shared/words";
import { data, lastLayer, mainModel, metricName, score, testRows } from "./data";

const { sweep, noun, models } = data;
const faults = data.findings.filter(({ depth }) => depth === mainModel.depth);
const layers = models.flatMap((model) => model.layers);
const listed = d3.sum(models, ({ mistakes }) => mistakes.length);

export function lead(): string {
  const classCount = data.class_names.length;
  const rows = `${counted(data.rows, noun)}${classCount ? ` in ${counted(classCount, "class", "classes")}` : ""}`;
  return sweep
    ? `Classifiers of ${rows}, trained at ${counted(sweep.depths.length, "depth")} from ${counted(sweep.seeds, "seed")}.`
    : `${counted(layers.length, "layer")} of one model, on ${rows}.`;
}

export function facts(): PageOptions["facts"] {
  const best = sweep?.depths.find(({ depth }) => depth === sweep.recommended_depth);
  const { trained, width } = lastLayer(mainModel);
  const scored = best ? best.score?.mean : score(mainModel.test);
  const quality = best ? best.quality?.mean : trained.quality;
  const kinds = new Set(faults.map(({ kind }) => kind.replace("_", " ")));
  const all: [string | false | undefined, string][] = [
    [best && `${best.depth}`, sweep?.inconclusive ? "best guess at depth" : "recommended depth"],
    [
      scored != null && percent(scored, 1),
      `${data.predicted_by_probe ? "a probe's " : ""}${metricName} on ${testRows}`,
    ],
    [quality != null && fixed(quality), "semantic quality, of 1"],
    [`${whole(trained.live_neurons)} of ${whole(width)}`, "neurons live in the last layer"],
    [[...kinds].join(", ") || "none", `faults found${sweep ? " at that depth" : ""}`],
  ];
  return all.filter((fact): fact is [string, string] => Boolean(fact[0]));
}

/** Wherever the page shows less than there is. */
export function notices(): string[] {
  const most = d3.max(layers, ({ neurons }) => neurons.length);
  const cuts = [
    data.sampled_rows &&
      `correlations between neurons over ${whole(data.sampled_rows)} of the ${noun}s`,
    data.shown_classes < data.class_names.length &&
      `${data.shown_classes} of the ${data.class_names.length} classes: those that the diagnosis names, and the largest`,
    layers.some(({ neurons, trained }) => neurons.length < trained.live_neurons) &&
      `${most} neurons of each wider layer, from every community in proportion`,
    sweep &&
      models.length < sweep.depths.length &&
      `the layers of ${models.length} of the ${sweep.depths.length} depths`,
    models.some(({ pairs, mistakes }) => d3.sum(pairs, (own) => own.mistakes) > mistakes.length) &&
      `${whole(listed)} of the misclassified ${noun}s, from each pair of classes in turn`,
  ].filter(Boolean);
  const sample = `This page is a sample. It shows ${cuts.join("; ")}. The diagnosis covers every class, layer and neuron.`;
  return cuts.length > 0 ? [sample] : [];
}

export function diagnosis(): Section {
  const topics = d3.groups(data.diagnosis, ([topic]) => topic);
  const entries = topics.map(([topic, paragraphs]) => {
    const isBad = topic === "Data" || (topic === "Faults" && faults.length > 0);
    const isVerdict = ["Data", "Depth", "Faults"].includes(topic);
    return html(
      "div",
      { class: isBad ? "verdict bad" : isVerdict && "verdict" },
      html("dt", {}, topic),
      html("dd", {}, ...paragraphs.map(([, text]) => html("p", {}, text))),
    );
  });
  return { title: "Diagnosis", content: [html("dl", { class: "diagnosis" }, ...entries)] };
}

export function holds(): string[] {
  const named = Object.keys(data.ids).length;
  const hasEdges = models.some(({ mistakes }) => mistakes.some(({ around }) => around));
  const whose = hasEdges
    ? "misclassified ones and up to 24 neighbours of each, with the edges among them and a count of all neighbours"
    : "misclassified ones";
  return [
    `The name of the input, and its number of ${noun}s.`,
    data.class_names.length > 0 && "The names of the classes, and scores for each.",
    named > 0
      ? `The id, row number, label and prediction of ${counted(named, noun)}: ${whose}.`
      : `Nothing about any single ${noun}.`,
    listed > 0 && `Each misclassified ${noun}'s values in up to 12 neurons.`,
    "Statistics of neurons and layers. There are no features, other columns or weights.",
  ].filter((item) => item !== false);
}
