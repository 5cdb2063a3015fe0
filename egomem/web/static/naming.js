// Telling the memory that a thing is one's own, and what a place is called.

import { actionButton, attempt } from "./actions.js";
import { post } from "./api.js";
import { dialog } from "./dialog.js";
import { el, toast } from "./dom.js";
import { showAgain } from "./routing.js";

// `save` takes the name, and returns what to say afterwards, unless it has a further question.
function askForName(title, explanation, field, save) {
  const name = el("input", { type: "text", maxLength: 100, autofocus: true, ...field });
  const form = el("form.row", {}, name, el("button.primary", {}, "Save"));
  const box = dialog("small", title, el("p.muted", {}, explanation), form);
  name.select();
  form.onsubmit = (event) => {
    event.preventDefault();
    attempt(box, async () => {
      const said = await save(name.value.trim(), box);
      if (said) done(said);
    });
  };
}

function done(said) {
  toast(said);
  showAgain();
}

export function mineButton(objectId, suggestedName) {
  const field = { value: suggestedName ?? "", placeholder: "my keys", ariaLabel: "Its name" };
  const confirm = (name, if_taken) => post(`things/${objectId}/confirm`, { name, if_taken });
  const save = async (typed, box) => {
    const { name, taken } = await confirm(typed, "ask");
    if (!taken) return `“${name}” now means this very thing.`;
    const choice = (text, ifTaken, meaning) => actionButton(text, () => confirm(typed, ifTaken).then(() => done(`“${taken}” now means ${meaning}.`)));
    box.querySelector("p").textContent = `“${taken}” is the name of something that does not look the same.`;
    box.querySelector("form").replaceWith(el("div.row", {}, choice("Replace it", "replace", "only this thing"), choice("Keep both", "add", "both things")));
    box.querySelector(".row .changes").focus();
  };
  const onclick = () => askForName("What do you call it?", "From now on, that name means this very thing.", field, save);
  return el("button.changes", { onclick }, "Yes, that’s mine");
}

// `moment` returns the recording and the offset of a frame that shows the place.
export function namePlaceButton(moment) {
  const field = { required: true, placeholder: "study", ariaLabel: "The place’s name" };
  const save = async (name) => {
    const [recording, at] = moment();
    await post(`recordings/${recording}/place`, { at, name });
    return `This place is now called “${name}”.`;
  };
  const onclick = () => askForName("What do you call this place?", "The name holds for all footage of it, before and after.", field, save);
  return el("button.quiet.place.changes", { onclick }, "Name this place");
}
