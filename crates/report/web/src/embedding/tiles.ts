// Small pictures of items side by side, each of which selects its item.
import { drawing, pressable, svg } from "../shared/dom";
import { textWidth } from "../shared/legend";
import { colour } from "../shared/theme";
import { clipped } from "../shared/words";
import { palette, valueName } from "./colours";
import { data } from "./data";
import { colouring } from "./state";

const GAP = 8;
const CAPTION = 22;

export interface Tile {
  item: number;
  draw: (width: number, height: number) => SVGSVGElement;
  /** Written opposite the id. */
  note?: string;
}

interface Layout {
  width: number;
  tileHeight: number;
  columns: number;
}

export function drawTiles(tiles: Tile[], layout: Layout, press: (item: number) => void) {
  const { width: all, tileHeight: height, columns } = layout;
  const width = Math.floor((all - 2 - GAP * (columns - 1)) / columns);
  const colours = palette(colouring.value);
  const groups = tiles.map(({ item, draw, note = "" }, at) => {
    const [x, y] = [(at % columns) * (width + GAP), Math.floor(at / columns) * (height + GAP)];
    const [id, value] = [data.items.ids[item], colouring.value.values[item]];
    const room = width - 36 - textWidth(note, 11);
    const letters = Math.floor(([...id].length * room) / textWidth(id, 11));
    const line = { y: height - 8, "font-size": 11 };
    const group = svg(
      "g",
      { class: "tile", transform: `translate(${x + 1},${y + 1})` },
      svg("title", {}, `${id}: ${valueName(colouring.value, value)}`),
      svg("rect", { width, height, rx: 6, fill: colour("paper"), stroke: colour("rule") }),
      draw(width, height - CAPTION + 4),
      svg("circle", { cx: 12, cy: height - 12, r: 4, fill: colours.of(value) }),
      svg("text", { ...line, x: 21, fill: colour("ink") }, clipped(id, Math.max(2, letters))),
      svg("text", { ...line, x: width - 8, fill: colour("muted"), "text-anchor": "end" }, note),
    );
    return pressable(group, `Show ${id}`, () => press(item));
  });
  return drawing(all, Math.ceil(tiles.length / columns) * (height + GAP) - GAP + 2, ...groups);
}
