// Which of a sweep's models the sections show. They all follow one choice.
import { type Child, fill, html, menu } from "../shared/dom";
import { data, type Model, mainModel } from "./data";

const followers: ((at: number) => void)[] = [];

/**
 * The part of a section that describes one model, under a menu of the depths. `show` may put a
 * control of its own `beside` that.
 */
export function ofChosenModel(show: (model: Model, beside: HTMLElement) => Child[]): Child[] {
  const beside = html("span");
  const body = html("div", { class: "stack" }, ...show(mainModel, beside));
  if (data.models.length === 1)
    return [beside.hasChildNodes() && html("div", { class: "controls" }, beside), body];
  const best = data.sweep?.inconclusive ? "best guess" : "recommended";
  const names = data.models.map(
    (model) => `Depth ${model.depth}, seed ${model.seed}${model === mainModel ? ` (${best})` : ""}`,
  );
  const choose = (at: number) => {
    for (const follow of followers) follow(at);
  };
  const control = menu("Model", names, choose, data.models.indexOf(mainModel));
  followers.push((at) => {
    (control.control as HTMLSelectElement).selectedIndex = at;
    fill(body, ...show(data.models[at], beside));
  });
  return [html("div", { class: "controls" }, control, beside), body];
}
