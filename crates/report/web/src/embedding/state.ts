// What the reader has chosen. Figures watch it, and never call each other.
import { data } from "./data";

interface Chosen<T> {
  readonly value: T;
  set: (value: T) => void;
  watch: (listener: () => void) => void;
}

function chosen<T>(value: T): Chosen<T> {
  const listeners: (() => void)[] = [];
  const cell = {
    value,
    set(next: T) {
      cell.value = next;
      for (const listener of listeners) listener();
    },
    watch: (listener: () => void) => void listeners.push(listener),
  };
  return cell;
}

/** Some items that stand out on the map, and what they have in common. */
export interface Spotlight {
  name: string;
  items: number[];
}

const first = data.gallery.motifs[0]?.examples[0]?.item ?? 0;

export const selected = chosen(first < data.map.neighbours.length ? first : 0);
/** Scores reach the page in thousandths. */
export const threshold = chosen(Math.round(1000 * data.scores.threshold) / 1000);
export const colouring = chosen(data.colourings[1] ?? data.colourings[0]);
export const spotlight = chosen<Spotlight | null>(null);
