// Asking before anything is erased, and forgetting a time range.

import { attempt } from "./actions.js";
import { contents, frameUrl, get, post } from "./api.js";
import { dialog, labelled } from "./dialog.js";
import { el, fill, toast } from "./dom.js";
import { showAgain } from "./routing.js";

function choice(what, erase) {
  const confirm = el("button.danger", {}, "Erase for good");
  const keep = el("button", { autofocus: true, onclick: () => keep.closest("dialog").close() }, "Keep it");
  const area = el("div.choice", {}, el("div.row", {}, confirm, keep));
  confirm.onclick = () =>
    attempt(area, async () => {
      await erase();
      toast(`Erased ${what}.`);
      showAgain();
    });
  return area;
}

// `consequences` are sentences.
export function forgetButton(what, consequences, erase) {
  const onclick = () => dialog("small", `Forget ${what}?`, consequences.filter(Boolean).map((line) => el("p", {}, line)), choice(what, erase));
  return el("button.changes", { ariaLabel: `Forget ${what}`, onclick }, "Forget");
}

// The memory does not know which footage a name was taught from.
export function whatStays() {
  const quoted = (kind) => contents.names.filter((each) => each.kind === kind && !each.is_only_picked).map(({ name }) => `“${name}”`).join(", ");
  const [things, places] = [quoted("thing"), quoted("place")];
  const sentences = [
    contents.names.some((each) => each.is_only_picked) && "A picture that you picked from this footage goes with it.",
    things && `A crop that a name was taught from stays, even if it is from this footage: ${things}.`,
    places && `What was learnt about a named place stays, though it is no picture: ${places}.`,
    (things || places) && "To erase that too, forget the name under Recordings.",
  ];
  return sentences.filter(Boolean).join(" ");
}

// `day` fills the fields in.
export function forgetTimeButton(day) {
  return el("button.changes", { onclick: () => askForRange(day) }, "Forget a time");
}

function askForRange(day) {
  const field = (value) => el("input", { type: "datetime-local", step: 1, required: true, value: day ? value() : "" });
  const nextDay = () => new Date(Date.parse(day) + 86_400_000).toISOString().slice(0, 10);
  const [after, before] = [field(() => `${day}T00:00`), field(() => `${nextDay()}T00:00`)];
  const form = el("form.fields", {}, labelled("From", after), labelled("Until", before), el("button", {}, "Show what will go"));
  const preview = el("div.preview");
  form.oninput = () => fill(preview); // what is erased is always what was shown
  form.onsubmit = (event) => {
    event.preventDefault();
    const range = { after: after.value, before: before.value };
    attempt(form, async () => {
      fill(preview, whatWillGo(await get("range", range), range));
      preview.scrollIntoView();
    });
  };
  dialog("small", "Forget a time", form, preview);
}

function whatWillGo({ spans, notes, shown }, range) {
  if (!spans.length && !notes.length) return el("p", {}, "The memory has nothing from that time.");
  const spanItem = ({ recording_id, file, is_whole, when, previews_s }) =>
    el(
      "li",
      {},
      el("p", {}, is_whole ? "All of " : "Part of ", el("strong", {}, file)),
      el("p.muted.capital", {}, when),
      el("div.pictures", {}, previews_s.map((at) => el("img", { src: frameUrl(recording_id, at, 250), alt: "", loading: "lazy" }))),
    );
  const noteItem = ({ text, when }) => el("li", {}, el("p", {}, `The note “${text}”`), el("p.muted.capital", {}, when));
  return [
    el("ul", {}, spans.map(spanItem), notes.map(noteItem)),
    spans.length > 0 && el("p.muted", {}, `The files themselves are not touched. ${whatStays()}`),
    choice("that time", () => post("range/forget", { ...range, shown })),
  ];
}
