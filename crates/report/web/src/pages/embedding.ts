import * as Plot from "@observablehq/plot";
import { chart, figure, grid } from "../shared/figure";
import { drawGraph, layOut } from "../shared/graph";
import { readData, showPage } from "../shared/page";
import { category } from "../shared/theme";

const edges = [
  [0, 1],
  [1, 2],
  [2, 0],
  [2, 3],
  [3, 2],
  [3, 3],
].map(([source, target]) => ({ source, target }));
showPage({
  kind: "Embedding report",
  title: readData<{ name: string }>().name,
  lead: "Lead.",
  facts: [["12", "graphs"]],
  holds: ["Ids"],
  sections: [
    {
      title: "T",
      content: [
        grid(
          figure({
            title: "A",
            howToRead: "Read it.",
            legend: () => [{ label: "a", colour: category(0) }],
            draw: (w) =>
              chart(w, {
                x: { label: "x" },
                y: { label: "y", grid: true },
                marks: [Plot.lineY([1, 3, 2], { stroke: category(0) })],
              }),
          }),
          figure({
            title: "B",
            howToRead: "Read it.",
            draw: (w) =>
              drawGraph(
                {
                  nodes: [0, 1, 2, 3].map((n) => ({ label: `n${n}`, marked: n === 0 })),
                  edges,
                  directed: true,
                  places: layOut(4, edges),
                },
                w,
                260,
              ),
          }),
          figure({ title: "C", howToRead: "Read it.", draw: () => "Nothing." }),
        ),
      ],
    },
  ],
});
