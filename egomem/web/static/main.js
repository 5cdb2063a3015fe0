// Shows the view that the address names, and takes questions and photos.

import { answerView } from "./answer.js";
import { get, go } from "./api.js";
import { el, fill, problem } from "./dom.js";
import { emptyView, recordingsView } from "./recordings.js";
import { thingsView } from "./things.js";
import { timelineView } from "./timeline.js";

const POLL_MS = 4000;
const MAX_PHOTO_MB = 49;
const [view, question, chooser] = ["#view", "#question", "#photo"].map((id) => document.querySelector(id));
let contents;
let turn;

const address = () => Object.fromEntries(new URLSearchParams(location.search));
const isQuestion = ({ q, frame }) => Boolean(q || frame || history.state?.photo);

async function build(query, signal) {
  contents = await get("contents");
  if (!contents.recordings.length && !contents.last_note && !contents.names.length) return emptyView();
  if (query.view === "timeline") return timelineView(query.day);
  if (query.view === "recordings") return recordingsView(contents, refresh);
  return isQuestion(query) ? answerView(query, history.state?.photo, signal) : thingsView(contents, query.place);
}

// Aborting the last view's question lets the server drop it.
async function refresh() {
  turn?.abort();
  const mine = (turn = new AbortController());
  const built = await build(address(), mine.signal).catch(problem);
  if (mine === turn) fill(view, built);
}

async function show() {
  const query = address();
  for (const open of document.querySelectorAll("dialog")) open.close();
  for (const link of document.querySelectorAll("nav a")) {
    link.ariaCurrent = link.dataset.view === (query.view ?? (isQuestion(query) ? null : "things")) ? "page" : null;
  }
  question.value = query.q ?? "";
  document.title = query.q ? `${query.q} · egomem` : "egomem";
  fill(view, el("p.busy", { role: "status" }, isQuestion(query) ? "Looking…" : "Loading…"));
  await refresh();
}

// An answer stays as it is, and so does anything that is being used.
async function poll() {
  const inUse = () => document.querySelector("dialog") || view.querySelector(".answer, .busy, :focus-visible, select:focus");
  if (!document.hidden && !inUse()) {
    const latest = await get("contents").catch(() => contents);
    if (JSON.stringify(latest) !== JSON.stringify(contents) && !inUse()) await refresh();
  }
  setTimeout(poll, POLL_MS);
}

function askWith(photo) {
  if (!photo) return;
  if (photo.size > MAX_PHOTO_MB * 1e6) {
    fill(view, problem(new Error(`${photo.name}: the photo is over the limit of ${MAX_PHOTO_MB} MB. Scale it down.`)));
    return;
  }
  // Words that were typed for this photo say which thing in it is meant. The last question's do not.
  go({ q: question.value === address().q ? "" : question.value }, photo);
}

document.querySelector("#search").onsubmit = (event) => {
  event.preventDefault();
  go({ q: question.value.trim() });
};
document.querySelector("#choose").onclick = () => chooser.click();
chooser.onchange = () => {
  askWith(chooser.files[0]);
  chooser.value = "";
};
addEventListener("paste", (event) => askWith(event.clipboardData.files[0]));
for (const type of ["dragover", "dragleave", "drop"]) {
  addEventListener(type, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.toggle("dropping", type === "dragover");
    if (type === "drop") askWith(event.dataTransfer.files[0]);
  });
}
addEventListener("click", (event) => {
  const link = event.target.closest("a[data-route]");
  if (!link || event.metaKey || event.ctrlKey || event.shiftKey) return;
  event.preventDefault();
  go(Object.fromEntries(new URL(link.href).searchParams));
});
addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target.matches("input")) return;
  event.preventDefault();
  question.select();
});
addEventListener("popstate", show);

const start = new URL(location);
start.searchParams.delete("token"); // it is in the cookie now
history.replaceState(history.state, "", start);
await show();
setTimeout(poll, POLL_MS);
