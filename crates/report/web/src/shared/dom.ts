// Elements are only ever made here or by a chart library, so users' text is never parsed as HTML.

export type Child = Node | string | false | null | undefined;
/** Attributes, and listeners under names such as `onclick`. False and missing ones are left out. */
export type Attributes = Record<string, string | number | boolean | undefined | EventListener>;

function make<E extends Element>(element: E, attributes: Attributes, children: Child[]): E {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice(2), value);
    else if (value !== undefined && value !== false) element.setAttribute(name, String(value));
  }
  return fill(element, ...children);
}

/** Replaces an element's content. */
export function fill<E extends Element>(element: E, ...children: Child[]): E {
  element.replaceChildren(...children.filter((child): child is Node | string => Boolean(child)));
  return element;
}

export function html<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Attributes = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  return make(document.createElement(tag), attributes, children);
}

export function svg<Tag extends keyof SVGElementTagNameMap>(
  tag: Tag,
  attributes: Attributes = {},
  ...children: Child[]
): SVGElementTagNameMap[Tag] {
  return make(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** An empty drawing of this size. */
export function drawing(width: number, height: number, ...children: Child[]): SVGSVGElement {
  return svg("svg", { width, height, viewBox: `0 0 ${width} ${height}` }, ...children);
}

/** Lets the mouse and the keyboard press an element that is not a button, such as a mark. */
export function pressable<E extends Element>(element: E, label: string, press: () => void): E {
  const onkeydown = (event: Event) => {
    if (!["Enter", " "].includes((event as KeyboardEvent).key)) return;
    event.preventDefault();
    press();
  };
  const attributes = {
    role: "button",
    tabindex: 0,
    "aria-label": label,
    onclick: press,
    onkeydown,
  };
  return make(element, attributes, [...element.childNodes]);
}

/** A labelled menu. `choose` gets the position of the option. */
export function menu(label: string, options: string[], choose: (at: number) => void, chosen = 0) {
  const items = options.map((text, at) => html("option", { selected: at === chosen }, text));
  const select = html("select", { "aria-label": label }, ...items);
  select.addEventListener("change", () => choose(select.selectedIndex));
  return html("label", { class: "control" }, label, select);
}

/** What stands where there is nothing to show, with the reason. */
export function empty(reason: string): HTMLElement {
  return html("p", { class: "empty" }, reason);
}

/** A table whose first column names its rows. Columns from `numbersFrom` on are set right. */
export function table(headers: string[], rows: Child[][], numbersFrom = 1): HTMLElement {
  const cell = (tag: "th" | "td", scope: string | undefined, content: Child, at: number) =>
    html(tag, { scope, class: at >= numbersFrom && "number" }, content);
  const head = html("tr", {}, ...headers.map((text, at) => cell("th", "col", text, at)));
  const body = rows.map(([name, ...rest]) =>
    html(
      "tr",
      {},
      cell("th", "row", name, 0),
      ...rest.map((c, at) => cell("td", undefined, c, at + 1)),
    ),
  );
  const whole = html("table", {}, html("thead", {}, head), html("tbody", {}, ...body));
  return html("div", { class: "table" }, whole);
}
