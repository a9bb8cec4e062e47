import { data, type Table } from "../reproduction/data";
import { plots } from "../reproduction/plots";
import { numbers } from "../reproduction/tables";
import { empty, html } from "../shared/dom";
import { grid } from "../shared/figure";
import { type Section, showPage } from "../shared/page";
import { capitalised, counted } from "../shared/words";
import "../reproduction/style.css";

const isFsam = ({ name }: Table) => name.startsWith("fsam");

function section(table: Table): Section {
  const { name, title, lines, remarks } = table;
  const figures = plots(table);
  return {
    title: capitalised(name.replace("fsam", "FSAM table").replace("-", " ")),
    lead: `${title}.`,
    content:
      lines.length === 0
        ? [empty("None of the chosen datasets and rows is in this table.")]
        : [
            numbers(table),
            ...remarks.map((text) => html("p", {}, text.replaceAll("_", " "))),
            figures.length > 0 && grid(...figures),
          ],
  };
}

const papers = [...new Set(data.tables.map((table) => (isFsam(table) ? "FSAM" : "INGENIOUS")))];

showPage({
  kind: "Reproduction report",
  title: `${papers.join(" and ")}: published figures beside ours`,
  lead: `Ours are means and standard deviations over seeds. ${data.method}`,
  notices: data.not_run > 0 ? [`Time ran out with ${counted(data.not_run, "run")} to go.`] : [],
  sections: data.tables.map(section),
  holds: [
    "The scores of models on the papers' benchmarks, and any class names in the tables. There are no ids or file names.",
  ],
});
