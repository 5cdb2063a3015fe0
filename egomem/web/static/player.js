// Plays a moment from its video, or steps through all the stored frames of its recording.

import { frameUrl, get, request } from "./api.js";
import { dialog } from "./dialog.js";
import { clock, el, fill, problem } from "./dom.js";
import { drawable } from "./drawing.js";
import { stage } from "./frame.js";

// Without `range`, which has the first and the last offset to play, it opens on the frame.
export async function play(recording, at, range) {
  const body = el("div", {}, el("p.busy", {}, "Loading…"));
  const box = dialog("player", "The moment", body);
  const closed = new AbortController();
  box.addEventListener("close", () => closed.abort());
  let found;
  try {
    found = await get(`recordings/${recording}/frames`);
    if (!found.frames.length) throw new Error("None of its frames are stored yet.");
  } catch (error) {
    return fill(body, problem(error));
  }
  box.querySelector("h1").textContent = found.file;

  async function video(at, range) {
    fill(body, el("p.busy", {}, "Cutting the video…"));
    let src;
    try {
      const response = await request(`recordings/${recording}/clip?${new URLSearchParams({ at, ...range })}`, { signal: closed.signal });
      src = URL.createObjectURL(await response.blob());
    } catch (error) {
      return closed.signal.aborted || frames(at, error.message);
    }
    const onerror = () => frames(at, "This browser cannot play the video, so these are the stored frames.");
    const player = el("video", { src, controls: true, autoplay: true, muted: true, playsInline: true, onerror });
    closed.signal.addEventListener("abort", () => {
      player.removeAttribute("src");
      player.load(); // which stops it reading the clip, before that is let go
      URL.revokeObjectURL(src);
    });
    fill(body, player, el("div.row.tools", {}, el("button", { onclick: () => frames(at) }, "Step through frames")));
  }

  function frames(at, remark) {
    const fromHere = (offset) => video(offset, { first: offset - 3, last: offset + 10 });
    fill(body, stepper(recording, found, at, fromHere), remark && el("p.muted", {}, remark));
    body.querySelector(".stepper input").focus();
  }

  if (!range || found.is_photos) frames(at);
  else if (found.has_video) await video(at, range);
  else frames(at, "The video is not there, so these are the stored frames.");
}

function stepper(recording, { frames, has_video, is_photos }, at, playFrom) {
  const distances = frames.map(({ offset_s }) => Math.abs(offset_s - at));
  const slider = el("input", { type: "range", min: 0, max: frames.length - 1, ariaLabel: "Frame" });
  slider.value = distances.indexOf(distances.reduce((one, other) => Math.min(one, other)));
  const current = () => frames[slider.value].offset_s;
  const shown = stage(recording, current());
  const caption = el("p.muted.capital");
  const earlier = el("button", { ariaLabel: "Earlier frame", onclick: () => step(-1) }, "‹");
  const later = el("button", { ariaLabel: "Later frame", onclick: () => step(1) }, "›");

  function step(by) {
    slider.value = slider.valueAsNumber + by;
    const number = slider.valueAsNumber;
    shown.querySelector("img").src = frameUrl(recording, current());
    caption.textContent = `${frames[number].when} · ${is_photos ? `photo ${number + 1} of ${frames.length}` : clock(current())}`;
    earlier.disabled = number === 0;
    later.disabled = number === frames.length - 1;
  }

  slider.oninput = () => step(0);
  step(0);
  const playButton = has_video && el("button.primary", { onclick: () => playFrom(current()) }, "Play");
  return [drawable(shown, () => [recording, current()]), el("div.row.stepper", {}, earlier, slider, later, playButton), caption];
}

export function thumb(recording, at) {
  const image = el("img", { loading: "lazy", src: frameUrl(recording, at, 250), alt: `The frame at ${clock(at)}` });
  return el("button.thumb", { onclick: () => play(recording, at) }, image);
}
