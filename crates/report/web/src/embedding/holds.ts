import { counted } from "../shared/words";
import { data, EDGE, ITEM, mapped } from "./data";

/** Everything of the user's that is in the page's data. */
export function holds(): string[] {
  const { items, colourings, featureColumns, features, evaluation } = data;
  const role = (wanted: string) =>
    colourings.filter(({ role }) => role === wanted).map(({ name }) => name);
  const [labels, named] = [role("label"), [...new Set([...role("named"), ...featureColumns])]];
  const extra = items.ids.length - mapped;
  const graphs =
    items.structures.length > 0
      ? "Their structures, as written in the input, and the score of each bond."
      : data.level === "node"
        ? `Their ${EDGE}s with their scores, and the ids of the nodes at both ends.`
        : `Their nodes' ids, and their ${EDGE}s with their scores.`;
  return [
    `The input's name, “${data.title}”, without its folder.`,
    `The ids of ${counted(items.ids.length, ITEM)}${extra > 0 ? `, ${extra} of them only as examples of motifs` : ""}.`,
    graphs,
    labels.length > 0 ? `Their labels: ${labels.join(", ")}.` : "No labels.",
    named.length > 0
      ? `The columns named with --colour-by: ${named.join(", ")}.`
      : "No other column. Name any that you want with --colour-by.",
    "Their clusters, places on the map, nearest neighbours and motifs, but not their vectors.",
    features.length > 0 && "The names of the top features, as ranked under Feature importance.",
    evaluation?.probe &&
      `The names of the evaluated labels: ${evaluation.probe.targets.join(", ")}.`,
    "Counts, losses and other figures for the data as a whole.",
  ].filter((line) => typeof line === "string");
}
