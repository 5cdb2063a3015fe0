// Showing, adding and erasing notes.

import { attempt } from "./actions.js";
import { post, remove } from "./api.js";
import { dialog, labelled } from "./dialog.js";
import { el, toast } from "./dom.js";
import { forgetButton } from "./forgetting.js";
import { go } from "./routing.js";

const MAX_CHARS = 10_000;

export function noteCard(note) {
  const caption = `${note.recording_id ? "Heard" : "Noted"} ${note.when}`;
  const forget = forgetButton("this note", [`“${note.text}”`], () => remove(`notes/${note.id}`));
  forget.classList.add("quiet");
  return el(note.leads ? "div.note.leads" : "div.note", {}, el("div", {}, el("p.muted", {}, caption), note.text), forget);
}

export const noteButton = () => el("button.changes", { onclick: askForNote }, "Add a note");

function askForNote() {
  const text = el("textarea", { required: true, autofocus: true, rows: 3, maxLength: MAX_CHARS, placeholder: "The spare key is with Anna" });
  const at = el("input", { type: "datetime-local" });
  const form = el("form.fields", {}, labelled("The note", text), labelled("When, if not now", at), el("button.primary", {}, "Save"));
  form.onsubmit = (event) => {
    event.preventDefault();
    attempt(form, async () => {
      const { day } = await post("notes", { text: text.value, at: at.value });
      toast("Noted.");
      go({ view: "timeline", day });
    });
  };
  dialog("small", "Add a note", form);
}
