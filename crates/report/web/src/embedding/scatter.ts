// The map's points: on a canvas for the screen, where there may be 50,000, and as SVG for export.
import * as d3 from "d3";
import { drawing, svg } from "../shared/dom";
import { fitted, type Point } from "../shared/graph";
import { colour, FONT } from "../shared/theme";
import { palette } from "./colours";
import { data, mapped, unpack } from "./data";
import { colouring, selected, spotlight } from "./state";

/** The room for the axes' labels, at the left and at the bottom. */
export const GUTTER = 20;

const packed = unpack(data.map.points);
const points = d3.zip(
  ...[0, 1].map((axis) => reinedIn(packed.filter((_, at) => at % 2 === axis))),
) as Point[];

/** Draws far outliers in, keeping their order. A few would otherwise squeeze all else into a corner. */
function reinedIn(values: number[]): number[] {
  const [low = 0, high = 0] = [0.02, 0.98].map((share) => d3.quantile(values, share));
  const slack = 0.05 * (high - low);
  return values.map((value) => {
    const inside = Math.max(low, Math.min(high, value));
    return slack > 0 ? inside + slack * Math.asinh((value - inside) / slack) : value;
  });
}

/** For each cluster, the member nearest to its middle. */
const namePlaces = d3
  .groups(d3.range(mapped), (item) => data.colourings[0].values[item])
  .map(([code, items]) => {
    const [x = 0, y = 0] = [0, 1].map((axis) => d3.median(items, (item) => points[item][axis]));
    const item =
      d3.least(items, (item) => Math.hypot(points[item][0] - x, points[item][1] - y)) ?? 0;
    return { item, name: data.colourings[0].categories?.[code ?? 0] ?? "" };
  });

export class Scatter {
  zoom = d3.zoomIdentity;
  readonly places: Point[];

  constructor(readonly size: Point) {
    const inside = fitted(points, [size[0] - GUTTER, size[1] - GUTTER], [18, 18], 1).places;
    this.places = inside.map(([x, y]) => [x + GUTTER, y]);
  }

  at = (item: number): Point => this.zoom.apply(this.places[item]);

  isVisible = ([x, y]: Point) =>
    x > GUTTER && x < this.size[0] && y > 0 && y < this.size[1] - GUTTER;

  /** Of each of so many points. */
  private radius = (count: number) =>
    Math.min(6, Math.max(1.1, 26 / count ** 0.32) * this.zoom.k ** 0.35);

  /** The item that a pointer here means, if any. */
  find(pointer: Point): number | undefined {
    const [x, y] = this.zoom.invert(pointer);
    const nearest = (items: number[]) => {
      const distance = (item: number) =>
        Math.hypot(this.places[item][0] - x, this.places[item][1] - y);
      const item = d3.least(items, distance);
      return item !== undefined && distance(item) * this.zoom.k < 16 ? item : undefined;
    };
    return nearest(spotlight.value?.items ?? []) ?? nearest(d3.range(mapped));
  }

  /** The visible points of each colour, with the rarer colours on top. */
  private layers() {
    const [{ values }, colours] = [colouring.value, palette(colouring.value)];
    const layer = (items: number[]) => items.map(this.at).filter(this.isVisible);
    const lit = spotlight.value?.items;
    const groups = d3.sort(
      d3.groups(lit ?? d3.range(mapped), (item) => colours.of(values[item])),
      ([, all]) => -all.length,
    );
    const { radius } = this;
    const layers = groups.map(([fill, items]) => ({
      fill,
      radius: radius(Math.sqrt(mapped * (lit?.length ?? mapped))),
      places: layer(items),
    }));
    if (lit)
      layers.unshift({
        fill: colour("rule"),
        radius: radius(mapped),
        places: layer(d3.range(mapped)),
      });
    return layers;
  }

  paint(canvas: HTMLCanvasElement) {
    const pen = canvas.getContext("2d");
    if (!pen) return;
    [canvas.width, canvas.height] = this.size.map((side) => side * devicePixelRatio);
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.globalAlpha = 0.8;
    for (const { fill, radius, places } of this.layers()) {
      pen.fillStyle = fill;
      for (const [x, y] of places) {
        pen.beginPath();
        pen.arc(x, y, radius, 0, 2 * Math.PI);
        pen.fill();
      }
    }
  }

  /** The axes, the clusters' numbers, and rings on the selected item and its neighbours. */
  overlay(): SVGSVGElement {
    const [width, height] = this.size;
    const [ink, paper] = [colour("ink"), colour("paper")];
    const ring = (item: number, r: number, thick: number) => {
      const [cx, cy] = this.at(item);
      const circle = (stroke: string, extra: number) =>
        svg("circle", { cx, cy, r, stroke, "stroke-width": thick + extra });
      return (
        this.isVisible([cx, cy]) &&
        svg(
          "g",
          { fill: "none", class: item === selected.value && "selected" },
          item === selected.value && circle(paper, 2),
          circle(ink, 0),
        )
      );
    };
    const size = this.radius(mapped);
    const rings =
      selected.value < mapped
        ? [
            ...unpack(data.map.neighbours[selected.value]).map((item) => ring(item, size + 2, 1)),
            ring(selected.value, size + 5, 2),
          ]
        : [];
    const names = (colouring.value.role === "cluster" ? namePlaces : []).map(({ item, name }) => {
      const [x, y] = this.at(item);
      return this.isVisible([x, y]) && svg("text", { x, y: y + 5 }, name);
    });
    const halo = {
      stroke: paper,
      "stroke-width": 3.5,
      "stroke-linejoin": "round",
      "paint-order": "stroke",
    };
    const frame = {
      x: GUTTER + 0.5,
      y: 0.5,
      width: width - GUTTER - 1,
      height: height - GUTTER - 1,
      rx: 6,
    };
    const words = svg(
      "g",
      { "text-anchor": "middle", "font-family": FONT, "font-size": 12, fill: colour("muted") },
      svg("text", { x: (width + GUTTER) / 2, y: height - 4 }, "PaCMAP 1"),
      svg("text", { transform: `translate(12,${(height - GUTTER) / 2}) rotate(-90)` }, "PaCMAP 2"),
      svg("g", { ...halo, fill: ink, "font-size": 14, "font-weight": 600 }, ...names),
    );
    return drawing(
      width,
      height,
      svg("rect", { ...frame, fill: "none", stroke: colour("rule") }),
      words,
      ...rings,
    );
  }

  /** What is on the screen, as SVG. */
  draw(): SVGSVGElement {
    const layers = this.layers().map(({ fill, radius, places }) => {
      const group = svg("g", { fill, "fill-opacity": 0.8 });
      for (const [x, y] of places)
        group.append(svg("circle", { cx: x.toFixed(1), cy: y.toFixed(1), r: radius.toFixed(1) }));
      return group;
    });
    return drawing(...this.size, ...layers, this.overlay());
  }
}
