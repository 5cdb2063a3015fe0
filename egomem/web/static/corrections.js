// All that the memory has been taught and told, each with its Undo.

import { actionButton } from "./actions.js";
import { get, pictureUrl, remove } from "./api.js";
import { el, toast } from "./dom.js";
import { showAgain } from "./routing.js";

export async function correctionsView() {
  const corrections = await get("corrections");
  const nothing = el("p.muted", {}, "Nothing yet. When an answer is wrong, tap “This one” under the right close-up.");
  return el("section.corrections", {}, el("h1", {}, "Corrections"), corrections.length ? el("ul", {}, corrections.map(item)) : nothing);
}

export function undoButton(id) {
  const undo = async () => {
    await remove(`corrections/${id}`);
    toast("That is taken back.");
    showAgain();
  };
  return actionButton("Undo", undo);
}

function item({ id, kind, line, when }) {
  return el(
    "li.item",
    {},
    kind !== "place" && el("img", { src: pictureUrl(`corrections/${id}/picture`), alt: "", loading: "lazy" }),
    el("div", {}, el("strong", {}, line), when && el("p.muted.capital", {}, when)),
    undoButton(id),
  );
}
