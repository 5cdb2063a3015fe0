// One day, as episodes and notes. Pictures load as they scroll into view.

import { noteCard } from "./answer.js";
import { get, go } from "./api.js";
import { el, length } from "./dom.js";
import { namePlaceButton } from "./naming.js";
import { thumb } from "./player.js";

const MAX_THUMBS = 6;
const SECONDS_PER_THUMB = 3;

const dayName = (day) => new Date(`${day}T12:00`).toLocaleDateString("en-GB", { weekday: "short", day: "numeric", month: "long", year: "numeric" });

export async function timelineView(wanted) {
  const { day, days, episodes, notes } = await get("timeline", { day: wanted ?? "" });
  const open = (other) => go({ view: "timeline", day: other });
  const [earlier, later] = [days.findLast((each) => each < day), days.find((each) => each > day)];
  const options = [...new Set([...days, day])].sort().map((value) => el("option", { value, selected: value === day }, dayName(value)));
  const entries = [
    ...episodes.map((episode) => [episode.start, episodeEntry(episode)]),
    ...notes.map((note) => [note.time, el("li.entry", {}, el("time", {}, note.clock), noteCard(note))]),
  ].sort(([one], [other]) => new Date(one) - new Date(other));
  return el(
    "section",
    {},
    el(
      "div.row.days",
      {},
      el("button", { ariaLabel: "Earlier day", disabled: !earlier, onclick: () => open(earlier) }, "‹"),
      el("select", { ariaLabel: "Day", onchange: (event) => open(event.target.value) }, options),
      el("button", { ariaLabel: "Later day", disabled: !later, onclick: () => open(later) }, "›"),
    ),
    episodes.length > 0 && digestCard(day),
    entries.length ? el("ol", {}, entries.map(([, entry]) => entry)) : el("p.card", {}, "Nothing was recorded on this day."),
  );
}

function digestCard(day) {
  const card = el("div.card", { ariaLabel: "The day in short" }, el("p.muted", {}, "Summing up the day…"));
  const show = (lines) => (lines.length ? card.replaceChildren(...lines.map((line) => el("p", {}, line))) : card.remove());
  get("digest", { day }).then(show, (error) => show([error.message]));
  return card;
}

function episodeEntry({ recording_id: recording, start_s: first, end_s: last, start, end, clock, place, source }) {
  const count = Math.min(MAX_THUMBS, 1 + Math.floor((last - first) / SECONDS_PER_THUMB));
  const offsets = Array.from({ length: count }, (_, number) => first + ((last - first) * (number + 0.5)) / count);
  return el(
    "li.entry",
    {},
    el("time", {}, clock),
    el(
      "div",
      {},
      el("p.capital", {}, el("strong", {}, place ?? "somewhere")),
      el("p.muted", {}, `${length((new Date(end) - new Date(start)) / 1000)} · ${source}`),
      namePlaceButton(() => [recording, (first + last) / 2]),
    ),
    el("div.thumbs", {}, offsets.map((at) => thumb(recording, at))),
  );
}
