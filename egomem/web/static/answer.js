// An answer: the verdict, the sighting that is being looked at, and the others in a strip.

import { get, go, post, request } from "./api.js";
import { clock, el, fill, toast } from "./dom.js";
import { drawable, stage, zoomed } from "./frame.js";
import { pathPlot } from "./path.js";
import { play } from "./player.js";

const BADGES = { seen: "Seen", unsure: "Not sure", not_seen: "Not seen" };
const EXAMPLES = ["Where are my keys?", "Where was my phone yesterday evening?", "When was I last in the kitchen?"];

export function welcome({ names }) {
  const taught = names.filter(({ kind }) => kind === "thing").map(({ name }) => name);
  const links = [...taught, ...EXAMPLES].map((q) => el("a", { href: `?${new URLSearchParams({ q })}` }, q));
  for (const link of links) link.dataset.route = "";
  return el(
    "section.card",
    {},
    el("h1", {}, "What are you looking for?"),
    el("p.muted", {}, "Ask in words, or drop or paste a photo of the thing. Nothing leaves this computer."),
    el("div.row.examples", {}, links),
  );
}

export function noteCard(note) {
  const caption = `${note.recording_id ? "Heard" : note.kind} ${note.when}`;
  return el(note.leads ? "div.note.leads" : "div.note", {}, el("p.muted.capital", {}, caption), note.text);
}

export async function answerView(query, photo, askAgain) {
  const answer = await post("ask", { q: query.q, every: query.all, frame: query.frame, box: query.box, photo });
  const main = el("div.main");
  const cards = answer.sightings.map((sighting, number) => stripCard(sighting, () => select(number)));

  function select(number) {
    cards.forEach((card, each) => (card.ariaPressed = each === number));
    const reject = async () => {
      await post(`answers/${answer.id}/reject`, { number });
      toast("That sighting will be passed over from now on.");
      await askAgain();
    };
    main.classList.toggle("guess", answer.sightings[number].is_later_guess);
    fill(main, verdict(answer, number), details(answer.sightings[number], () => reject().catch((error) => toast(error.message))));
  }

  if (cards.length) select(0);
  else fill(main, el("div.card", {}, verdict(answer), el("p.muted", {}, "Try other words for it, or a photo.")));
  const history = () => go({ ...query, all: "1" }, photo);
  const restore = () => request(`answers/${answer.id}/restore`, { method: "POST" }).then(askAgain, (error) => toast(error.message));
  const stripTitle = answer.status !== "seen" ? "Best guesses" : answer.which === "all" ? answer.headline.replace(/:$/, "") : "Sightings";
  return el(
    `section.answer.${answer.status}`,
    { ariaLive: "polite" },
    answer.notes.filter((note) => note.leads).map(noteCard),
    main,
    (cards.length > 1 || (cards.length > 0 && answer.which === "all")) &&
      el("div.others", {}, el("h2", {}, stripTitle), el("ol.strip", {}, cards.map((card) => el("li", {}, card)))),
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

function verdict(answer, number) {
  const sighting = answer.sightings[number];
  let [badge, title, line] = [BADGES[answer.status], answer.headline, null];
  if (sighting) {
    line = `${sighting.box ? sighting.when : sighting.lasted}, ${sighting.ago}`;
    if (answer.status !== "seen") line = `Perhaps ${[sighting.where, line].filter(Boolean).join(", ")}`;
    else if (sighting.where) title = sighting.where;
    else [title, line] = [sighting.when, sighting.ago];
    if (sighting.is_later_guess) badge = "Perhaps seen later";
    else if (answer.status === "seen") badge = number ? "Seen earlier" : answer.which === "first" ? "First seen" : "Last seen";
  }
  const source = `api/answers/${answer.id}/subject`;
  return el(
    "div.verdict",
    {},
    el(
      "div",
      {},
      el("span.badge", {}, badge),
      el("h1", {}, title.replace(/^Not seen: | The best guesses:$/, "")),
      line && el("p.capital", {}, line),
    ),
    answer.has_subject &&
      el("figure.subject", {}, el("img", { src: source, alt: "Your photo, with the part that was used boxed" }), el("figcaption.muted", {}, "Looked for")),
  );
}

function details(sighting, reject) {
  const { recording_id: recording, offset_s: at, box } = sighting;
  const shown = stage(recording, at, box);
  const percent = Math.min(99, Math.round(100 * sighting.confidence));
  const gauge = el("div");
  gauge.style.width = `${percent}%`;
  const [first, last] = box ? [at - 5, at + 4] : [sighting.start_s - 3, sighting.end_s + 2];
  const facts = el(
    "div.facts",
    {},
    box && zoomed(shown.querySelector("img"), box),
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
      el("button", { onclick: reject }, "Not it"),
    ),
  );
  if (sighting.pose || sighting.gps) {
    get(`recordings/${recording}/path`, { at }).then((path) => facts.append(pathPlot(path)), (error) => toast(error.message));
  }
  return [drawable(shown, () => [recording, at]), facts];
}

function stripCard(sighting, onclick) {
  const where = sighting.is_later_guess ? "Perhaps, later" : (sighting.place ?? sighting.file);
  return el(
    sighting.is_later_guess ? "button.guess" : "button",
    { onclick },
    stage(sighting.recording_id, sighting.offset_s, sighting.box, 380),
    el("span.capital", {}, el("strong", {}, where)),
    el("span.muted.capital", {}, sighting.when),
  );
}
