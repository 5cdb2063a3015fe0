// What the memory holds.

import { get, post, remove } from "./api.js";
import { el, length } from "./dom.js";
import { forgetButton, forgetTimeButton, whatStays } from "./forgetting.js";
import { noteButton } from "./notes.js";
import { thumb } from "./player.js";
import { MAX_VIDEO_GB, videoButton } from "./uploads.js";

const uploadTerms = () => el("p.muted.changes", {}, `A video may have up to ${MAX_VIDEO_GB} GB. The memory keeps frames of it, not the file.`);

export function emptyView(title = "This memory is empty") {
  return el(
    "section.card",
    {},
    el("h1", {}, title),
    el("div.row", {}, videoButton(), noteButton()),
    uploadTerms(),
    el("p.muted", {}, "Leave this page open: footage appears as it is stored."),
  );
}

export async function recordingsView({ names }) {
  const recordings = await get("recordings");
  const footage = () => [
    el("div.row.toolbar", {}, videoButton(), forgetTimeButton()),
    uploadTerms(),
    el("h2", {}, "Recordings"),
    el("ul", {}, recordings.map(recordingItem)),
  ];
  return el(
    "section",
    {},
    recordings.length ? footage() : emptyView("There is no footage"),
    names.length > 0 && [el("h2", {}, "Taught names"), el("ul", {}, names.map(nameItem))],
  );
}

function recordingItem(each) {
  const size = each.is_photos ? `${each.frames} photo${each.frames === 1 ? "" : "s"}` : length(each.duration_s);
  const facts = [each.when, size, each.topic, each.start_is_guess && "the time is a guess", !each.complete && "not fully ingested"];
  const consequence = "Its pictures, sightings and transcribed speech are erased from the memory. The file itself is not touched.";
  return el(
    "li.item",
    {},
    each.frames > 0 && thumb(each.id, Math.min(each.duration_s / 2, 5)),
    el("div", { title: each.source }, el("strong", {}, each.file), el("p.muted.capital", {}, facts.filter(Boolean).join(" · "))),
    forgetButton(each.file, [consequence, whatStays()], () => remove(`recordings/${each.id}`)),
  );
}

function nameItem({ name, kind, photos }) {
  return el(
    "li.item",
    {},
    el("div", {}, el("strong", {}, name), el("p.muted", {}, `A ${kind}, known from ${photos} photo${photos === 1 ? "" : "s"}`)),
    forgetButton(`“${name}”`, ["The name goes back to its ordinary meaning, and its photos are erased."], () => post("unteach", { name, kind })),
  );
}
