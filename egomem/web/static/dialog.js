// A box in front of the page.

import { el } from "./dom.js";
import { catchBack } from "./routing.js";

export function dialog(kind, title, ...children) {
  const close = el("button.quiet", { onclick: () => box.close() }, "Close");
  const box = el(`dialog.${kind}`, { ariaLabel: title }, el("div.row.spread", {}, el("h1", {}, title), close), ...children);
  box.addEventListener("close", () => box.remove());
  document.body.append(box);
  box.showModal();
  catchBack();
  return box;
}

export const labelled = (text, field) => el("label", {}, el("span.muted", {}, text), field);
