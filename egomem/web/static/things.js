// The first screen: a grid of the things that the memory has seen.

import { actionButton } from "./actions.js";
import { showSighting } from "./answer.js";
import { get, pictureUrl, post } from "./api.js";
import { dialog } from "./dialog.js";
import { el, fill, problem, toast } from "./dom.js";
import { address, addressThing, showAgain } from "./routing.js";

const FRESH_MS = 60_000;
const EXAMPLES = ["Where are my keys?", "Where was my phone yesterday evening?", "When was I last in the kitchen?"];
const TAGS = { inside: "Put away", in_hand: "In a hand" };

let kept = { lists: new Map() };

// It returns at once and fills in later, so that a question need not wait for the list.
export function thingsView(contents, place) {
  const body = el("div", {}, el("p.busy", { role: "status" }, "Looking for your things…"));
  const hasFootage = contents.has_frames;
  if (hasFootage) listing(contents, place).catch(problem).then((built) => fill(body, built));
  const heading = el("h1", {}, "Things, as last seen");
  return el("section.things", {}, hasFootage && [heading, body], invitation(contents));
}

// A list takes seconds to make. Footage that is still arriving renews it only once a minute.
function fetchList({ footage, told, erasures }, place) {
  const key = JSON.stringify([footage, told, erasures]);
  if (key !== kept.key || Date.now() - kept.time > FRESH_MS) kept = { key, time: Date.now(), lists: new Map() };
  const { lists } = kept;
  if (!lists.has(place)) lists.set(place, get("things", { place }));
  lists.get(place).catch(() => lists.delete(place));
  return lists.get(place);
}

async function listing(contents, place) {
  const all = await fetchList(contents, "");
  const placeOf = ({ sightings: [{ place }] }) => place;
  // Where the whole list was cut short, a room may have more.
  const { things, is_full } = place && all.is_full ? await fetchList(contents, place) : all;
  const shown = things.filter((each) => !place || placeOf(each) === place);
  const timeOf = ({ sightings: [{ time }] }) => Date.parse(time);
  const handled = shown.filter(({ sightings: [thing] }) => thing.handled).sort((one, other) => timeOf(other) - timeOf(one));
  const others = shown.filter((each) => !handled.includes(each));
  const grid = (listed) => el("ol.grid", {}, listed.map((each) => el("li", {}, thingCard(each))));
  const rooms = [...new Set([...all.things.map(placeOf), place].filter(Boolean))].sort();
  const named = things.find(({ sightings: [{ object_id }] }) => object_id === address().thing);
  if (named && !document.querySelector("dialog[open]")) open(named);
  return [
    rooms.length > 0 && el("div.row.rooms", {}, [undefined, ...rooms].map((room) => roomLink(room, room === place))),
    handled.length > 0 && [el("h2", {}, "What you handled"), grid(handled), others.length > 0 && el("h2", {}, "Other things")],
    grid(others),
    !shown.length && el("p.muted", {}, `Nothing ${place ? "there " : ""}was seen clearly enough to list it. A question may still find it.`),
    is_full && el("p.muted", {}, "There are more. Choose a room, or ask for one."),
  ];
}

function routeLink(query, text) {
  const link = el("a", { href: `?${new URLSearchParams(query)}` }, text);
  link.dataset.route = "";
  return link;
}

function roomLink(place, isCurrent) {
  const link = routeLink(place ? { place } : {}, place ?? "Everywhere");
  link.classList.add("capital");
  link.ariaCurrent = isCurrent ? "true" : null;
  return link;
}

const closeupOf = (thing) => pictureUrl(`things/${thing.object_id}/closeup`);

function thingCard(answer) {
  const [thing] = answer.sightings;
  const tag = TAGS[thing.ending] ?? (thing.taught ? "Yours" : thing.handled && "Handled");
  return el(
    "button",
    { onclick: () => open(answer) },
    el("img", { src: closeupOf(thing), alt: "", loading: "lazy" }),
    thing.name ? el("strong.capital", {}, thing.name) : el("strong.muted", {}, "Name it"),
    thing.place && el("span.muted.capital", {}, thing.place),
    el("span.muted.capital", {}, thing.when),
    tag && el("span.tag", {}, tag),
  );
}

function open(answer) {
  const [thing] = answer.sightings;
  thing.closeup = closeupOf(thing);
  const notMine = actionButton("Not mine", () => reject(thing, false));
  const caveats = el("ul.muted", {}, answer.caveats.map((line) => el("li", {}, line)));
  const box = dialog("thing", thing.name || "A thing without a name", el("section.answer.seen", {}, showSighting(el("div.main"), answer, 0, notMine), caveats));
  box.querySelector("h1").classList.add("capital");
  addressThing(box, thing.object_id);
}

async function reject(thing, undo) {
  await post(`things/${thing.object_id}/reject`, { undo });
  if (undo) toast("That is taken back.");
  else toast(`${thing.name ? `“${thing.name}”` : "That thing"} is left out from now on.`, actionButton("Undo", () => reject(thing, true)));
  showAgain();
}

function invitation({ names }) {
  const taught = names.filter(({ kind }) => kind === "thing").map(({ name }) => name);
  return el(
    "div.card",
    {},
    el("strong", {}, "What are you looking for?"),
    el("p.muted", {}, "Ask in words, or drop or paste a photo of the thing. Nothing leaves this computer."),
    el("div.row.examples", {}, [...taught, ...EXAMPLES].map((q) => routeLink({ q }, q))),
  );
}
