// Shows the view that the address names, and keeps it up to date.

import { answerView } from "./answer.js";
import { contents, get, loadContents, NO_ANSWER } from "./api.js";
import { correctionsView } from "./corrections.js";
import { el, fill, problem } from "./dom.js";
import { focusTheView } from "./focus.js";
import { emptyView, recordingsView } from "./recordings.js";
import { address } from "./routing.js";
import { offerAnotherPhoto, showQuestion } from "./search.js";
import { showStatus } from "./status.js";
import { thingsView } from "./things.js";
import { timelineView } from "./timeline.js";
import { showUploads } from "./uploads.js";

const POLL_MS = 4000;
const view = document.querySelector("#view");
let turn;

const isQuestion = ({ q, frame, photo }) => Boolean(q || frame || photo);

async function build(query, signal) {
  if ((await loadContents()).is_empty) return emptyView();
  if (query.view === "timeline") return timelineView(query.day);
  if (query.view === "recordings") return recordingsView(contents);
  if (query.view === "corrections") return correctionsView();
  return isQuestion(query) ? answerView(query, signal) : thingsView(contents, query.place);
}

// Aborting the last view's question lets the server drop it.
async function refresh() {
  turn?.abort();
  const mine = (turn = new AbortController());
  const built = await build(address(), mine.signal).catch(problem);
  if (mine !== turn) return;
  fill(view, built);
  if (built.matches?.(".problem")) offerAnotherPhoto();
}

async function replaceView(dialogs) {
  for (const open of document.querySelectorAll(dialogs)) open.close();
  fill(view, el("p.busy", { role: "status" }, isQuestion(address()) ? "Looking…" : "Loading…"));
  await refresh();
}

async function show() {
  const query = address();
  for (const link of document.querySelectorAll("nav a")) {
    link.ariaCurrent = link.dataset.view === (query.view ?? (isQuestion(query) ? null : "things")) ? "page" : null;
  }
  showQuestion(query);
  focusTheView();
  document.title = query.q ? `${query.q} · egomem` : "egomem";
  await replaceView("dialog");
}

// An answer stays as it is, and so does anything that is being used, unless something has been forgotten.
async function showChanges() {
  const latest = await get("contents").catch(() => null);
  if (!latest) return;
  if (contents && latest.erasures > contents.erasures) replaceView("dialog.player, dialog:has(img)");
  else if (view.querySelector(".problem")?.textContent === NO_ANSWER) refresh();
  else if (JSON.stringify(latest) !== JSON.stringify(contents) && !isInUse()) refresh();
}

const isInUse = () => document.querySelector("dialog[open]") || view.querySelector(".answer, .busy");

async function poll() {
  if (!document.hidden) await Promise.all([showChanges(), showStatus(), showUploads()]);
}

async function keepPolling() {
  await poll();
  setTimeout(keepPolling, POLL_MS);
}

addEventListener("showview", show);
document.addEventListener("visibilitychange", poll);

const start = new URL(location);
start.searchParams.delete("token"); // it is in the cookie now
history.replaceState(history.state, "", start);
setTimeout(keepPolling, POLL_MS);
await Promise.all([showStatus(), showUploads(), show()]);
