// Colours are defined in theme.css. Drawings hold their values, so that an exported one is whole.
import * as d3 from "d3";

export const FONT = 'Inter, "Helvetica Neue", Helvetica, Arial, sans-serif';
/** How many categories get a colour of their own. */
export const CATEGORY_COLOURS = 10;

type Name = "paper" | "wash" | "rule" | "faint" | "muted" | "ink" | "accent" | "warm" | "good";
const root = document.documentElement;
const listeners: (() => void)[] = [];
const values = new Map<string, string>();

function variable(name: string): string {
  const key = `${root.dataset.theme} ${name}`;
  const value = values.get(key) ?? getComputedStyle(root).getPropertyValue(`--${name}`).trim();
  values.set(key, value);
  return value;
}

export const colour = (name: Name) => variable(name);

/** A colour-blind-safe colour for a category. Those past the palette's end share a grey. */
export const category = (at: number) => variable(at < CATEGORY_COLOURS ? `c${at}` : "faint");

const ramp = (...names: string[]) => d3.piecewise(d3.interpolateLab, names.map(variable));

/** From 0, which recedes into the paper, to 1. */
export const sequential = (): ((share: number) => string) => ramp("s0", "s1", "s2", "s3");

/** A highlighter, from faint at 0 to strong at 1, through which ink can be read. */
export const highlighter = (): ((share: number) => string) => ramp("h0", "h1");

/** From blue at 0, through a neutral 0.5, to orange at 1. */
export const diverging = (): ((share: number) => string) => ramp("accent", "wash", "warm");

export const isDark = () => root.dataset.theme === "dark";

export function setDark(dark: boolean) {
  root.dataset.theme = dark ? "dark" : "light";
  for (const listener of listeners) listener();
}

export function onThemeChange(listener: () => void) {
  listeners.push(listener);
}

/** Draws for white paper, whatever is on the screen. */
export function inLight<T>(draw: () => T): T {
  const shown = root.dataset.theme;
  root.dataset.theme = "light";
  try {
    return draw();
  } finally {
    root.dataset.theme = shown;
  }
}

const preference = matchMedia("(prefers-color-scheme: dark)");
preference.addEventListener("change", () => setDark(preference.matches));
setDark(preference.matches);
