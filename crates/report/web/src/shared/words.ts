/** What stands for a figure that is undefined. */
export const UNDEFINED = "–";

type Maybe = number | null | undefined;

export const whole = (count: number) => count.toLocaleString("en-US");

export const fixed = (value: Maybe, digits = 2) =>
  value == null
    ? UNDEFINED
    : value
        .toFixed(digits)
        .replace(/^-(?=.*[1-9])/, "−")
        .replace("-", "");

export const percent = (share: Maybe, digits = 0) =>
  share == null ? UNDEFINED : `${fixed(100 * share, digits)}%`;

/** Such as `1 node` and `2,708 nodes`. */
export const counted = (count: number, noun: string, plural = `${noun}s`) =>
  `${whole(count)} ${count === 1 ? noun : plural}`;

export const capitalised = (text: string) => text.charAt(0).toUpperCase() + text.slice(1);

/** Text cut to fit a label. */
export function clipped(text: string, most: number): string {
  const letters = [...text];
  return letters.length > most ? `${letters.slice(0, most - 1).join("")}…` : text;
}
