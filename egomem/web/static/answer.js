// An answer: the verdict, the sighting that is being looked at, the others in a strip, and close-ups of guesses.

import { frameUrl, get, go, post, showAgain, tell } from "./api.js";
import { clock, el, fill, toast } from "./dom.js";
import { drawable, stage, zoomed } from "./frame.js";
import { mineButton } from "./naming.js";
import { pathPlot } from "./path.js";
import { play } from "./player.js";

const BADGES = { seen: "Seen", unsure: "Not sure", not_seen: "Not seen" };
const ENDINGS = { in_hand: "Last seen in a hand", inside: "Put away", gone: "No longer there" };

export function noteCard(note) {
  const caption = `${note.recording_id ? "Heard" : note.kind} ${note.when}`;
  return el(note.leads ? "div.note.leads" : "div.note", {}, el("p.muted.capital", {}, caption), note.text);
}

export async function answerView(query, photo, signal) {
  const answer = await post("ask", { q: query.q, every: query.all, frame: query.frame, box: query.box, photo }, signal);
  for (const [number, sighting] of answer.sightings.entries()) {
    sighting.closeup = sighting.has_closeup && `api/answers/${answer.id}/closeups/${number}`;
  }
  const main = el("div.main");
  const cards = answer.sightings.map((sighting, number) => {
    const onclick = () => select(number);
    return isCloseupCard(answer, sighting) ? closeupCard(answer, number, onclick) : stripCard(sighting, onclick);
  });

  function select(number) {
    cards.forEach((card, each) => (card.ariaPressed = each === number));
    const reject = async () => {
      await tell(`answers/${answer.id}/reject`, { number });
      toast("That sighting will be passed over from now on.");
      showAgain();
    };
    showSighting(main, answer, number, el("button", { onclick: () => reject().catch((error) => toast(error.message)) }, "Not it"));
  }

  // A candidate is enlarged only on request: in the answer's place, it would read as one.
  if (answer.sightings[0]?.role === "sighting") select(0);
  else fill(main, el("div.card", {}, verdict(answer), el("p.muted", {}, "Try other words for it, or a photo.")));
  const history = () => go({ ...query, all: "1" }, photo);
  const restore = () => tell(`answers/${answer.id}/restore`).then(showAgain, (error) => toast(error.message));
  return el(
    `section.answer.${answer.status}`,
    { ariaLive: "polite" },
    answer.notes.filter((note) => note.leads).map(noteCard),
    main,
    others(answer, cards),
    answer.notes.filter((note) => !note.leads).map(noteCard),
    el(
      "div.row.caveats",
      {},
      el("ul.muted", {}, [answer.reading, ...answer.caveats].filter(Boolean).map((line) => el("li", {}, line))),
      el(
        "div.row",
        {},
        answer.rejected > 0 && el("button", { onclick: restore }, "Undo “Not it”"),
        answer.status === "seen" && answer.which !== "all" && el("button", { onclick: history }, "Every time"),
      ),
    ),
  );
}

export function showSighting(main, answer, number, rejectButton) {
  const { is_guess, ending } = answer.sightings[number];
  main.classList.toggle("guess", is_guess);
  main.classList.toggle("gone", !is_guess && ending === "gone");
  return fill(main, verdict(answer, number), details(answer, number, rejectButton));
}

const isCloseupCard = (answer, sighting) => sighting.role === "candidate" || (answer.status !== "seen" && Boolean(sighting.box));

function others(answer, cards) {
  const hasCandidates = answer.sightings.some(({ role }) => role === "candidate");
  const isWorthListing = cards.length > 1 || hasCandidates || (cards.length > 0 && answer.which === "all");
  if (!isWorthListing) return null;
  const closeups = cards.filter((_, number) => isCloseupCard(answer, answer.sightings[number]));
  const frames = cards.filter((card) => !closeups.includes(card));
  const group = (list, title, members) =>
    members.length > 0 && el("div", {}, el("h2", {}, title.replace(/:$/, "")), el(list, {}, members.map((card) => el("li", {}, card))));
  const stripTitle = answer.status !== "seen" ? "Best guesses" : answer.which === "all" ? answer.headline : "Sightings";
  const closeupsTitle = answer.status === "unsure" && !frames.length ? "Best guesses" : answer.candidates_heading;
  return el("div.others", {}, group("ol.strip", stripTitle, frames), group("ol.closeups", closeupsTitle, closeups));
}

function verdict(answer, number) {
  const sighting = answer.sightings[number];
  let [badge, title, line] = [BADGES[answer.status], answer.headline, null];
  // The headline tells what became of the thing, which its place and time alone would not.
  const isToldByHeadline = number === 0 && answer.status === "seen" && answer.kind === "object" && answer.which !== "all";
  if (isToldByHeadline) badge = answer.which === "first" ? "First seen" : (ENDINGS[sighting.ending] ?? "Last seen");
  else if (sighting) {
    line = `${sighting.box ? sighting.when : sighting.lasted}, ${sighting.ago}`;
    if (answer.status !== "seen") line = `Perhaps ${[sighting.where, line].filter(Boolean).join(", ")}`;
    else if (sighting.role === "candidate") title = `Perhaps ${sighting.where || "this one"}`;
    else if (sighting.where) title = sighting.where;
    else [title, line] = [sighting.when, sighting.ago];
    if (sighting.role === "later_guess") badge = "Perhaps seen later";
    else if (sighting.role === "candidate") badge = "Only a guess";
    else if (answer.status === "seen") badge = number ? "Seen earlier" : answer.which === "first" ? "First seen" : (ENDINGS[sighting.ending] ?? "Last seen");
  }
  const source = `api/answers/${answer.id}/subject`;
  return el(
    "div.verdict",
    {},
    el(
      "div",
      {},
      el("span.badge", {}, badge),
      el(isToldByHeadline ? "h1.sentence" : "h1", {}, title.replace(/^Not seen: | The best guesses:$/, "")),
      line && el("p.capital", {}, line),
    ),
    answer.has_subject &&
      el("figure.subject", {}, el("img", { src: source, alt: "Your photo, with the part that was used boxed" }), el("figcaption.muted", {}, "Looked for")),
  );
}

const percentOf = (sighting) => Math.min(99, Math.round(100 * sighting.confidence));

// Its clearest view where the answer has one, or else `frame` enlarged around its box.
function closeup(answer, number, frame) {
  const { closeup: src, box, recording_id, offset_s } = answer.sightings[number];
  if (src) return el("img.zoom", { src, alt: "A close-up" });
  return box && zoomed(frame ?? el("img", { src: frameUrl(recording_id, offset_s) }), box);
}

function details(answer, number, rejectButton) {
  const sighting = answer.sightings[number];
  const { recording_id: recording, offset_s: at, box } = sighting;
  const shown = stage(recording, at, box);
  if (sighting.gone_when) shown.append(el("p.stamp", {}, `It was here. The spot was empty ${sighting.gone_when}.`));
  const percent = percentOf(sighting);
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
      el("p", {}, el("strong", {}, `${percent}%`), " confidence"),
      el("div.gauge", {}, gauge),
      el("p.muted", {}, `${sighting.file} at ${clock(at)}`, sighting.label && `, detected as “${sighting.label}”`),
    ),
    el(
      "div.row",
      {},
      el("button.primary", { onclick: () => play(recording, { first, at, last }) }, "Play"),
      rejectButton,
      sighting.object_id && mineButton(sighting.object_id, answer.thing),
    ),
  );
  if (sighting.pose || sighting.gps) {
    get(`recordings/${recording}/path`, { at }).then((path) => facts.append(pathPlot(path)), (error) => toast(error.message));
  }
  return [drawable(shown, () => [recording, at]), facts];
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

function closeupCard(answer, number, onclick) {
  const sighting = answer.sightings[number];
  return el(
    "button.guess",
    { onclick, ariaPressed: false },
    closeup(answer, number) ?? stage(sighting.recording_id, sighting.offset_s, null, 380),
    el("span.capital", {}, el("strong", {}, cardTitle(sighting))),
    el("span.muted.capital", {}, sighting.when),
    el("span.muted", {}, `${percentOf(sighting)}% confidence`),
  );
}
