// One day, as episodes, private gaps and notes. Pictures load as they scroll into view.

import { get } from "./api.js";
import { el, length } from "./dom.js";
import { forgetTimeButton } from "./forgetting.js";
import { namePlaceButton } from "./naming.js";
import { noteButton, noteCard } from "./notes.js";
import { thumb } from "./player.js";
import { go } from "./routing.js";

const dayName = (day) => new Date(`${day}T12:00`).toLocaleDateString("en-GB", { weekday: "short", day: "numeric", month: "long", year: "numeric" });

export async function timelineView(wanted) {
  const { day, days, episodes, notes, gaps } = await get("timeline", { day: wanted ?? "" });
  const open = (other) => go({ view: "timeline", day: other });
  const [earlier, later] = [days.findLast((each) => each < day), days.find((each) => each > day)];
  const options = [...new Set([...days, day])].sort().map((value) => el("option", { value, selected: value === day }, dayName(value)));
  const entries = [
    ...episodes.map((episode) => [episode.start, episodeEntry(episode)]),
    ...gaps.map((gap) => [gap.start, gapEntry(gap)]),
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
      el("div.row.changes", {}, noteButton(), forgetTimeButton(day)),
    ),
    episodes.length > 0 && digestCard(day),
    entries.length ? el("ol", {}, entries.map(([, entry]) => entry)) : el("p.card", {}, "Nothing was recorded on this day."),
  );
}

function digestCard(day) {
  const card = el("div.card.digest", { ariaLabel: "The day in short" }, el("p.muted", {}, "Summing up the day…"));
  const show = (lines) => (lines.length ? card.replaceChildren(...lines.map((line) => el("p", {}, line))) : card.remove());
  get("digest", { day }).then(show, (error) => show([error.message]));
  return card;
}

const lasted = ({ start, end, until }) => `${length((new Date(end) - new Date(start)) / 1000)}, until ${until}`;

function gapEntry(gap) {
  return el("li.entry", {}, el("time", {}, gap.clock), el("div.gap", {}, el("strong", {}, "Not stored: private"), el("p.muted", {}, lasted(gap))));
}

function episodeEntry(episode) {
  const { moment, previews, clock, place, source } = episode;
  return el(
    "li.entry",
    {},
    el("time", {}, clock),
    el(
      "div",
      {},
      el("p.capital", {}, el("strong", {}, place ?? "somewhere")),
      el("p.muted", {}, `${lasted(episode)} · ${source}`),
      namePlaceButton(() => moment),
    ),
    el("div.thumbs", {}, previews.map(([recording, at]) => thumb(recording, at))),
  );
}
