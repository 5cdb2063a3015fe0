// Plays a moment from its video, or steps through the stored frames.

import { frameUrl, get, request } from "./api.js";
import { clock, dialog, el, fill, problem } from "./dom.js";
import { drawable, stage } from "./frame.js";

const AROUND_S = 120; // of frames to step through, on each side

export const browse = (recording, at) => play(recording, { first: at - 5, at, last: at + 10 }, true);

export async function play(recording, range, framesFirst = false) {
  const body = el("div", {}, el("p.busy", {}, "Loading…"));
  const box = dialog("player", "The moment", body);
  const failed = (error) => fill(body, problem(error));
  let found;
  try {
    const around = { first: range.at - AROUND_S, last: range.at + AROUND_S };
    found = await get(`recordings/${recording}/frames`, around);
    if (!found.frames.length) found = await get(`recordings/${recording}/frames`, { first: 0, last: 1e12 });
    if (!found.frames.length) throw new Error("None of its frames are stored yet.");
  } catch (error) {
    return failed(error);
  }
  box.querySelector("h1").textContent = found.file;

  async function video(wanted) {
    fill(body, el("p.busy", {}, "Cutting the video…"));
    const response = await request(`recordings/${recording}/clip?${new URLSearchParams(wanted)}`);
    const src = URL.createObjectURL(await response.blob());
    box.addEventListener("close", () => URL.revokeObjectURL(src));
    const onerror = () => frames(wanted.at, "This browser cannot play the video, so these are the stored frames.");
    fill(
      body,
      el("video", { src, controls: true, autoplay: true, muted: true, playsInline: true, onerror }),
      el("div.row.tools", {}, el("button", { onclick: () => frames(wanted.at) }, "Step through frames")),
    );
  }

  function frames(at, remark) {
    const distances = found.frames.map(({ offset_s }) => Math.abs(offset_s - at));
    const slider = el("input", { type: "range", min: 0, max: distances.length - 1, ariaLabel: "Frame" });
    slider.value = distances.indexOf(distances.reduce((one, other) => Math.min(one, other)));
    const current = () => found.frames[slider.value].offset_s;
    const shown = stage(recording, current());
    const caption = el("p.muted.capital");
    const step = (by) => {
      slider.value = slider.valueAsNumber + by;
      shown.querySelector("img").src = frameUrl(recording, current());
      caption.textContent = `${found.frames[slider.value].when} · ${clock(current())}`;
    };
    slider.oninput = () => step(0);
    const fromHere = () => video({ first: current() - 3, at: current(), last: current() + 10 }).catch(failed);
    fill(
      body,
      drawable(shown, () => [recording, current()]),
      el(
        "div.row.stepper",
        {},
        el("button", { ariaLabel: "Earlier frame", onclick: () => step(-1) }, "‹"),
        slider,
        el("button", { ariaLabel: "Later frame", onclick: () => step(1) }, "›"),
        found.has_video && el("button.primary", { onclick: fromHere }, "Play"),
      ),
      caption,
      remark && el("p.muted", {}, remark),
    );
    step(0);
    slider.focus();
  }

  if (framesFirst) frames(range.at);
  else if (found.has_video) await video(range).catch(failed);
  else frames(range.first, "The video is not there, so these are the stored frames.");
}

export function thumb(recording, at) {
  const image = el("img", { loading: "lazy", src: frameUrl(recording, at, 250), alt: `The frame at ${clock(at)}` });
  return el("button.thumb", { onclick: () => browse(recording, at) }, image);
}
