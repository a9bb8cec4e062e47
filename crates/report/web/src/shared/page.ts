import "./theme.css";
import { type Child, html } from "./dom";
import { isDark, onThemeChange, setDark } from "./theme";

/** What the Rust side gave to `Page::html`. */
export function readData<Data>(): Data {
  return JSON.parse(document.getElementById("data")?.textContent ?? "null");
}

export interface Section {
  /** Its heading, and its entry in the bar at the top. */
  title: string;
  lead?: string;
  content: Child[];
}

export interface PageOptions {
  /** Such as `Embedding report`. */
  kind: string;
  /** What it is about: a file's name, never its path. */
  title: string;
  lead: string;
  /** A few headline figures. */
  facts?: [value: string, meaning: string][];
  /** What the reader must know first, such as that the page shows a sample. */
  notices?: string[];
  sections: (Section | false | null | undefined)[];
  /** Everything of the user's that the file holds, for whoever is about to mail it. */
  holds: string[];
}

export function notice(text: string): HTMLElement {
  return html("p", { class: "notice", role: "note" }, text);
}

/** Brings an element into view and gives it the keyboard. */
export function goTo(element: HTMLElement) {
  element.tabIndex = -1;
  element.focus({ preventScroll: true });
  element.scrollIntoView();
}

/** Builds the whole page. Call it once. */
export function showPage(options: PageOptions) {
  const { kind, title, lead, facts = [], notices = [], holds } = options;
  const contents: Section = {
    title: "What this file holds",
    lead: "It makes no network request. Whoever gets it can read the following, and nothing else of your data.",
    content: [html("ul", { class: "holds" }, ...holds.map((item) => html("li", {}, item)))],
  };
  const sections = [...options.sections, contents].filter((part): part is Section => Boolean(part));
  const elements = sections.map(({ title, lead, content }) =>
    html(
      "section",
      { "aria-label": title },
      html("h2", {}, title),
      lead && html("p", { class: "lead" }, lead),
      ...content,
    ),
  );
  // Buttons, since a link to a fragment would leave a page that is a frame's `srcdoc`.
  const links = sections.map(({ title }, at) =>
    html("button", { onclick: () => goTo(elements[at]) }, title),
  );
  const figures = facts.map(([value, meaning]) =>
    html("div", {}, html("dt", {}, meaning), html("dd", {}, value)),
  );
  const header = html(
    "header",
    {},
    html("p", { class: "kind" }, kind),
    html("h1", {}, title),
    html("p", { class: "lead" }, lead),
    figures.length > 0 && html("dl", { class: "facts" }, ...figures),
    ...notices.map(notice),
  );
  document.title = `${title} · ${kind}`;
  document.body.prepend(
    html("nav", {}, html("strong", {}, "glassgraph"), ...links, themeButton()),
    html("main", {}, header, ...elements),
  );
}

function themeButton(): HTMLElement {
  const button = html("button", { class: "theme", onclick: () => setDark(!isDark()) });
  const name = () => button.replaceChildren(isDark() ? "Light mode" : "Dark mode");
  onThemeChange(name);
  name();
  return button;
}
