// Sending videos to the memory, and showing how far each has come.

import { actionButton } from "./actions.js";
import { NO_ANSWER, get, post, refusal, remove } from "./api.js";
import { el, fill, problem, progress, toast } from "./dom.js";
import { unreadable } from "./photos.js";
import { isReadOnly } from "./status.js";

export const MAX_VIDEO_GB = 32;
const [sending, ingesting] = ["#sending", "#ingesting"].map((id) => document.querySelector(id));
const awaited = new Set(); // the ids of those whose end has yet to be told
let queue = Promise.resolve();
let shown;

export function videoButton() {
  const chooser = el("input", { type: "file", accept: "video/*,.mkv,.mts,.m2ts,.insv,.360", multiple: true });
  chooser.onchange = () => {
    upload([...chooser.files]);
    chooser.value = ""; // so that the same file can be tried again
  };
  return el("button.primary.changes", { onclick: () => chooser.click() }, "Add a video");
}

export function upload(files) {
  if (isReadOnly()) throw new Error("This device cannot add a video. To ask with a picture, choose a photo.");
  for (const file of files) {
    const row = el("div", {}, progress(`Waiting to send ${file.name}`));
    sending.append(row);
    queue = queue.then(() => sendShown(file, row));
  }
}

async function sendShown(file, row) {
  const stop = new AbortController();
  const bar = el("div");
  const report = (share) => fill(bar, progress(`Sending ${file.name}`, share));
  report(0);
  fill(row, el("div.row.spread", {}, bar, el("button.quiet", { onclick: () => stop.abort() }, "Stop")));
  try {
    awaited.add((await send(file, report, stop.signal)).id);
    await showUploads();
    row.remove();
  } catch (error) {
    if (stop.signal.aborted) row.remove();
    else row.replaceWith(failure(error.message));
  }
}

// Unlike fetch, XMLHttpRequest tells how much has been sent.
async function send(file, report, signal) {
  if (file.size > MAX_VIDEO_GB * 1e9) {
    throw new Error(`${file.name}: the video is over the limit of ${MAX_VIDEO_GB} GB. Cut it into parts, or put it into a watched folder.`);
  }
  await get("videos/room", { name: file.name, size: file.size });
  const request = new XMLHttpRequest();
  request.open("POST", `api/videos?${new URLSearchParams({ name: file.name, modified_s: Math.max(0, file.lastModified / 1000) })}`);
  request.upload.onprogress = ({ loaded, total }) => report(total ? loaded / total : null);
  signal.throwIfAborted();
  signal.onabort = () => request.abort();
  await new Promise((resolve) => {
    request.onloadend = resolve;
    request.send(file);
  });
  if (request.status === 202) return JSON.parse(request.responseText);
  if (request.status) throw refusal(request.getResponseHeader("content-type"), request.responseText);
  const isReadable = await file.slice(0, 1).arrayBuffer().then((bytes) => bytes.byteLength > 0, () => false);
  throw isReadable ? new Error(`${file.name} was not sent. ${NO_ANSWER}`) : unreadable(file);
}

function failure(message, onDismiss, otherButton) {
  const dismiss = () => {
    row.remove();
    onDismiss?.();
  };
  const row = el("div.row.spread", {}, problem({ message }), otherButton, el("button.quiet", { onclick: dismiss }, "Dismiss"));
  return row;
}

export async function showUploads() {
  const uploads = await get("videos").catch(() => null);
  if (!uploads) return;
  for (const { id, state, message } of uploads) {
    if (state === "working") awaited.add(id);
    else if (awaited.delete(id) && state === "done") toast(message);
  }
  if (JSON.stringify(uploads) === shown) return;
  shown = JSON.stringify(uploads);
  const row = ({ id, name, state, message }) => {
    if (state === "working") return progress(`Remembering ${name}`);
    const again = actionButton("Add it again", () => post(`videos/${id}/again`).then(showUploads));
    return failure(message, () => remove(`videos/${id}`).catch((error) => toast(error.message)), state === "forgotten" && again);
  };
  fill(ingesting, uploads.filter(({ state }) => state !== "done").map(row));
}

addEventListener("beforeunload", (event) => {
  if (sending.querySelector("progress")) event.preventDefault();
});
