import { data, EDGE, ITEM, mapped } from "../embedding/data";
import { evaluationSection } from "../embedding/evaluation";
import { motifSection } from "../embedding/gallery";
import { holds } from "../embedding/holds";
import { itemFigure, neighboursFigure } from "../embedding/item";
import { mapFigure } from "../embedding/map";
import { trainingSection } from "../embedding/training";
import { html } from "../shared/dom";
import { goTo, showPage } from "../shared/page";
import { counted, fixed, whole } from "../shared/words";
import "../embedding/embedding.css";

const { totals, training } = data;
const epochs = training.losses[0]?.[1].length;
const how = `${training.method}, trained ${training.supervised ? "with" : "without"} labels`;
const origin = epochs ? `${how} for ${counted(epochs, "epoch")}` : `an earlier model (${how})`;
const rejected =
  totals.rejected > 0
    ? ` ${counted(totals.rejected, "record")} could not be read; see rejected.csv.`
    : "";
const fact = (count: number, noun: string): [string, string] => [
  whole(count),
  count === 1 ? noun : `${noun}s`,
];

const beside = html("div", { class: "beside" }, itemFigure(), neighboursFigure());
const explorer = html("div", { class: "explorer" }, mapFigure(), beside);

showPage({
  kind: "Embedding report",
  title: data.title,
  lead: `A vector for each ${ITEM} and a score for each ${EDGE}, from ${origin}.${rejected}`,
  facts: [
    fact(totals.items, ITEM),
    fact(totals.edges, EDGE),
    fact(totals.dimensions, "dimension"),
    fact(data.colourings[0].categories?.length ?? 0, "cluster"),
    fact(totals.motifs, "motif"),
    [fixed(data.scores.mean), `mean ${EDGE} score`],
  ],
  notices: [
    mapped < totals.items &&
      `The map, the search and the neighbours use a random sample of ${whole(mapped)} of the ${counted(totals.items, ITEM)}. The motifs, counts and charts use them all.`,
    training.note,
  ].filter((text) => typeof text === "string"),
  sections: [
    { title: "Explore", content: [explorer] },
    motifSection(() => goTo(explorer)),
    trainingSection(),
    evaluationSection(),
  ],
  holds: holds(),
});
