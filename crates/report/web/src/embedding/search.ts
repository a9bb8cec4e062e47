import { fill, html } from "../shared/dom";
import { whole } from "../shared/words";
import { valueName } from "./colours";
import { data, ITEM, mapped } from "./data";
import { colouring, selected } from "./state";

const LISTED = 8;

/** Items whose ids are the text, then those that start with it, then those that have it. */
function matching(text: string): number[] {
  const wanted = text.trim().toLowerCase();
  const ranks: number[][] = [[], [], [], []];
  for (const [item, id] of data.items.ids.entries()) {
    const at = id.toLowerCase().indexOf(wanted);
    if (at >= 0) ranks[id === text ? 0 : at > 0 ? 3 : id.length > wanted.length ? 2 : 1].push(item);
  }
  return ranks.flat();
}

/** A box that lists the ids that match as one types, and selects one. */
export function searchBox(): HTMLElement {
  const input = html("input", {
    type: "search",
    role: "combobox",
    placeholder: "Search by id",
    autocomplete: "off",
    "aria-label": "Search by id",
    "aria-controls": "matches",
    "aria-expanded": "false",
  });
  const list = html("div", { id: "matches", role: "listbox", "aria-label": "Matches" });
  const status = html("p", { class: "small", role: "status" });
  const popup = html("div", { class: "matches", hidden: true }, list, status);
  let [found, active]: [number[], number] = [[], 0];
  const open = (isOpen: boolean) => {
    popup.hidden = !isOpen;
    input.ariaExpanded = String(isOpen);
  };
  const choose = (item: number) => {
    selected.set(item);
    open(false);
  };
  const update = () => {
    const options = found.slice(0, LISTED).map((item, at) => {
      const value = html(
        "span",
        { class: "small" },
        valueName(colouring.value, colouring.value.values[item]),
      );
      const state = { id: `match-${at}`, role: "option", "aria-selected": String(at === active) };
      return html(
        "div",
        { ...state, onmousedown: () => choose(item) },
        html("span", {}, data.items.ids[item]),
        value,
      );
    });
    const none = `No ${ITEM}${mapped < data.totals.items ? " in this page's sample" : ""} has such an id.`;
    fill(list, ...options);
    fill(
      status,
      found.length === 0
        ? none
        : found.length > LISTED && `and ${whole(found.length - LISTED)} more`,
    );
    input.setAttribute("aria-activedescendant", options[active]?.id ?? "");
    open(input.value.trim() !== "");
  };
  input.addEventListener("input", () => {
    [found, active] = [input.value.trim() ? matching(input.value) : [], 0];
    update();
  });
  input.addEventListener("blur", () => open(false));
  input.addEventListener("keydown", (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    const count = Math.min(LISTED, found.length);
    if (event.key === "Escape") open(false);
    if (event.key === "Enter" && count > 0) choose(found[active]);
    if (!step || count === 0) return;
    event.preventDefault();
    active = (active + step + count) % count;
    update();
  });
  return html("div", { class: "search" }, input, popup);
}
