// An answer: the verdict, the sighting that is being looked at, the others in a strip, and close-ups of guesses.

import { actionButton } from "./actions.js";
import { frameUrl, get, post } from "./api.js";
import { undoButton } from "./corrections.js";
import { clock, el, fill, toast } from "./dom.js";
import { drawable } from "./drawing.js";
import { stage, zoomed } from "./frame.js";
import { mineButton } from "./naming.js";
import { noteCard } from "./notes.js";
import { pathPlot } from "./path.js";
import { photoFields } from "./photos.js";
import { play } from "./player.js";
import { address, amend, go, remember, showAgain } from "./routing.js";
import { verdict } from "./verdict.js";

export async function answerView(query, signal) {
  const answer = await post("ask", { q: query.q, every: query.all, frame: query.frame, box: query.box, ...photoFields(query.photo) }, signal);
  return [answer, ...answer.also].map((each) => oneAnswer(each, query));
}

// A question that is asked again may number its pictures otherwise.
const keyOf = ({ recording_id, offset_s, object_id }) => [recording_id, offset_s, object_id].join("_");

function answerAnew() {
  amend({ shown: null });
  showAgain();
}

function oneAnswer(answer, query) {
  for (const [number, sighting] of answer.sightings.entries()) {
    sighting.closeup = sighting.has_closeup && `api/answers/${answer.id}/closeups/${number}`;
  }
  const main = el("div.main");
  const cards = answer.sightings.map((sighting, number) => {
    const onclick = () => {
      select(number);
      if (address().shown !== keyOf(sighting)) remember({ ...query, shown: keyOf(sighting) });
      main.firstChild.scrollIntoView({ block: "nearest" });
    };
    return isCloseupCard(answer, sighting) ? closeupCard(answer, number, onclick) : stripCard(sighting, onclick);
  });

  function select(number) {
    cards.forEach((card, each) => (card.ariaPressed = each === number));
    showSighting(main, answer, number, isCorrectable(answer) && pickButton(answer, "All wrong", {}));
  }

  const leading = answer.notes.filter((note) => note.leads);
  // A candidate is enlarged only on request: in the answer's place, it would read as one.
  const addressed = answer.sightings.findIndex((each) => keyOf(each) === query.shown);
  if (addressed >= 0) select(addressed);
  else if (answer.sightings[0]?.role === "sighting") select(0);
  else fill(main, el("div.card", {}, verdict(answer), !leading.length && el("p.muted", {}, "Try other words for it, or a photo.")));
  const everyTime = () => go({ ...query, shown: null, all: "1" });
  return el(
    `section.answer.${answer.status}`,
    { ariaLive: "polite" },
    leading.map(noteCard),
    main,
    others(answer, cards),
    answer.notes.filter((note) => !note.leads).map(noteCard),
    el(
      "div.row.caveats",
      {},
      el("ul.muted", {}, [answer.reading, ...answer.caveats].filter(Boolean).map((line) => el("li", {}, line))),
      answer.status === "seen" && answer.which !== "all" && el("button", { onclick: everyTime }, "Every time"),
    ),
  );
}

export function showSighting(main, answer, number, rejectButton) {
  const { is_guess } = answer.sightings[number];
  main.classList.toggle("guess", is_guess);
  return fill(main, verdict(answer, number), details(answer, number, rejectButton));
}

const isCorrectable = (answer) => !answer.cannot_answer && !answer.has_relation && answer.asks !== "what";
const isCloseupCard = (answer, sighting) => sighting.role === "candidate" || (answer.status !== "seen" && Boolean(sighting.box));

// Without a number, it says that none of them is it.
function pickButton(answer, label, fields) {
  const pick = async () => {
    const { id } = await post(`answers/${answer.id}/pick`, fields);
    toast("Noted for this question.", id && undoButton(id));
    answerAnew();
  };
  return actionButton(label, pick);
}

function pickAmongGuesses(answer, number) {
  const button = pickButton(answer, number === undefined ? "None of these" : "This one", { number, only_guesses: true });
  button.classList.add("pick");
  return button;
}

function others(answer, cards) {
  const hasCandidates = answer.sightings.some(({ role }) => role === "candidate");
  const isWorthListing = cards.length > 1 || hasCandidates || (cards.length > 0 && answer.which === "all");
  if (!isWorthListing) return null;
  const closeups = cards.filter((_, number) => isCloseupCard(answer, answer.sightings[number]));
  const frames = cards.filter((card) => !closeups.includes(card));
  const canPick = isCorrectable(answer);
  const item = (card) => {
    const number = cards.indexOf(card);
    const { box, is_guess } = answer.sightings[number];
    return el("li", {}, card, canPick && box && is_guess && pickAmongGuesses(answer, number));
  };
  const group = (list, title, members) =>
    members.length > 0 && el("div", {}, el("h2", {}, title.replace(/:$/, "")), el(list, {}, members.map(item)));
  if (answer.status === "not_seen") {
    const summary = el("summary", {}, answer.candidates_heading.replace(/:$/, ""));
    return el("details.others", {}, summary, el("ol.closeups", {}, cards.map(item)));
  }
  const stripTitle = answer.status !== "seen" ? "Best guesses" : answer.which === "all" ? answer.headline : "Sightings";
  const closeupsTitle = answer.status === "unsure" && !frames.length ? "Best guesses" : answer.candidates_heading;
  return el("div.others", {}, group("ol.strip", stripTitle, frames), group("ol.closeups", closeupsTitle, closeups), canPick && closeups.length > 0 && pickAmongGuesses(answer));
}

const percentOf = (sighting) => Math.min(99, Math.round(100 * sighting.confidence));

// Its close-up where the answer has one, or else `frame` enlarged around its box.
function closeup(answer, number, frame) {
  const { closeup: src, box, recording_id, offset_s } = answer.sightings[number];
  if (src) return el("img.zoom", { src, alt: "A close-up" });
  return box && zoomed(frame ?? el("img", { src: frameUrl(recording_id, offset_s) }), box);
}

function details(answer, number, rejectButton) {
  const sighting = answer.sightings[number];
  const { recording_id: recording, offset_s: at, box } = sighting;
  const shown = stage(recording, at, box);
  const percent = percentOf(sighting);
  const isAboutMore = answer.cannot_answer || answer.has_relation; // the figure does not speak for a yes, or for a before or after
  const gauge = el("div");
  gauge.style.width = `${percent}%`;
  const [first, last] = box ? [at - 5, at + 4] : [sighting.start_s - 3, sighting.end_s + 2];
  const facts = el(
    "div.facts",
    {},
    closeup(answer, number, shown.querySelector("img")),
    el(
      "div",
      {},
      el("p", {}, el("strong", {}, `${percent}%`), isAboutMore ? " confidence that this is the right thing" : " confidence"),
      el("div.gauge", {}, gauge),
      el("p.muted", {}, `${sighting.file} at ${clock(at)}`, sighting.label && `, detected as “${sighting.label}”`),
    ),
    el(
      "div.row.actions",
      {},
      el(sighting.is_guess ? "button" : "button.primary", { onclick: () => play(recording, at, { first, last }) }, "Play"),
      rejectButton,
      sighting.object_id && answer.asks !== "who" && mineButton(sighting.object_id, sighting.name ?? answer.thing),
    ),
  );
  if (sighting.pose || sighting.gps) {
    get(`recordings/${recording}/path`, { at }).then((path) => facts.append(pathPlot(path)), (error) => toast(error.message));
  }
  return [drawable(shown, () => [recording, at]), facts, sighting.afterwards.length > 0 && afterwards(sighting)];
}

function afterwards({ recording_id: recording, offset_s: at, afterwards: moments }) {
  const card = ({ offset_s, place }) =>
    el(
      "button",
      { onclick: () => play(recording, offset_s) },
      stage(recording, offset_s, null, 380),
      el("span.capital", {}, [`${Math.round(offset_s - at)} s later`, place].filter(Boolean).join(", ")),
    );
  return el("div.afterwards", {}, el("h2", {}, "Just after that"), el("ol.strip", {}, moments.map((each) => el("li", {}, card(each)))));
}

const cardTitle = (sighting) => (sighting.role === "later_guess" ? "Perhaps, later" : (sighting.place ?? sighting.file));

function stripCard(sighting, onclick) {
  return el(
    sighting.is_guess ? "button.guess" : "button",
    { onclick },
    stage(sighting.recording_id, sighting.offset_s, sighting.box, 380),
    el("span.capital", {}, el("strong", {}, cardTitle(sighting))),
    el("span.muted.capital", {}, sighting.when),
  );
}

// Under "Not seen", a place and a time would read as where the thing is.
function closeupCard(answer, number, onclick) {
  const sighting = answer.sightings[number];
  const facts = () => [
    el("span.capital", {}, el("strong", {}, cardTitle(sighting))),
    el("span.muted.capital", {}, sighting.when),
    el("span.muted", {}, `${percentOf(sighting)}% confidence`),
  ];
  return el(
    "button.guess",
    { onclick, ariaPressed: false },
    closeup(answer, number) ?? stage(sighting.recording_id, sighting.offset_s, null, 380),
    answer.status === "not_seen" ? el("span.muted", {}, "Probably not it") : facts(),
  );
}
