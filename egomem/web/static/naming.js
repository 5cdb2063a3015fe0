// Telling the memory that a thing is one's own, and what a place is called.

import { attempt } from "./actions.js";
import { tell } from "./api.js";
import { dialog } from "./dialog.js";
import { el, toast } from "./dom.js";
import { showAgain } from "./routing.js";

// `save` takes the name, and returns what to say afterwards.
function askForName(title, explanation, field, save) {
  const name = el("input", { type: "text", maxLength: 100, autofocus: true, ...field });
  const form = el("form.row", {}, name, el("button.primary", {}, "Save"));
  const box = dialog("small", title, el("p.muted", {}, explanation), form);
  name.select();
  form.onsubmit = (event) => {
    event.preventDefault();
    attempt(box, async () => {
      toast(await save(name.value.trim()));
      showAgain();
    });
  };
}

export function mineButton(objectId, suggestedName) {
  const field = { value: suggestedName ?? "", placeholder: "my keys", ariaLabel: "Its name" };
  const save = async (name) => {
    await tell(`things/${objectId}/confirm`, { name });
    return name ? `“${name}” now means this very thing.` : "Noted that it is yours.";
  };
  const onclick = () => askForName("What do you call it?", "From now on, that name means this very thing.", field, save);
  return el("button.changes", { onclick }, "Yes, that’s mine");
}

// `moment` returns the recording and the offset of a frame that shows the place.
export function namePlaceButton(moment) {
  const field = { required: true, placeholder: "study", ariaLabel: "The place’s name" };
  const save = async (name) => {
    const [recording, at] = moment();
    await tell(`recordings/${recording}/place`, { at, name });
    return `This place is now called “${name}”.`;
  };
  const onclick = () => askForName("What do you call this place?", "The name holds for all footage of it, before and after.", field, save);
  return el("button.quiet.place.changes", { onclick }, "Name this place");
}
