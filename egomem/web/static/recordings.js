// What the memory holds, and forgetting it.

import { post, request } from "./api.js";
import { dialog, el, length, problem, toast } from "./dom.js";
import { thumb } from "./player.js";

export function emptyView() {
  return el(
    "section.card",
    {},
    el("h1", {}, "This memory is empty"),
    el("p", {}, "In a terminal, give it a video, a folder of photos or a camera's whole card:"),
    el("p", {}, el("code", {}, "egomem ingest my_video.mp4")),
    el("p.muted", {}, "If you gave --memory to egomem serve, give the same one there. Leave this page open: footage appears as it is stored."),
  );
}

export function recordingsView({ recordings, names }, refresh) {
  function forgetButton(what, consequence, erase) {
    const onclick = () => {
      const confirm = el("button.danger", {}, "Erase for good");
      const keep = el("button", { autofocus: true, onclick: () => box.close() }, "Keep it");
      const box = dialog("small", `Forget ${what}?`, el("p", {}, consequence), el("div.row", {}, confirm, keep));
      confirm.onclick = async () => {
        confirm.disabled = keep.disabled = true;
        try {
          await erase();
          box.close();
          toast(`Erased ${what}.`);
          await refresh();
        } catch (error) {
          box.append(problem(error));
        }
      };
    };
    return el("button", { ariaLabel: `Forget ${what}`, onclick }, "Forget");
  }

  const recordingItem = (each) => {
    const facts = [each.when, length(each.duration_s), each.topic, each.start_is_guess && "the time is a guess", !each.complete && "not fully ingested"];
    return el(
      "li.item",
      {},
      each.frames > 0 && thumb(each.id, Math.min(each.duration_s / 2, 5)),
      el("div", { title: each.source }, el("strong", {}, each.file), el("p.muted.capital", {}, facts.filter(Boolean).join(" · "))),
      forgetButton(each.file, "Its pictures, sightings and transcribed speech are erased from the memory. The file itself is not touched.", () =>
        request(`recordings/${each.id}`, { method: "DELETE" }),
      ),
    );
  };
  const nameItem = ({ name, kind, photos }) =>
    el(
      "li.item",
      {},
      el("div", {}, el("strong", {}, name), el("p.muted", {}, `A ${kind}, known from ${photos} photo${photos === 1 ? "" : "s"}`)),
      forgetButton(`“${name}”`, "The name goes back to its ordinary meaning, and its photos are erased.", () => post("unteach", { name })),
    );
  return el(
    "section",
    {},
    el("h2", {}, "Recordings"),
    recordings.length ? el("ul", {}, recordings.map(recordingItem)) : emptyView(),
    names.length > 0 && [el("h2", {}, "Taught names"), el("ul", {}, names.map(nameItem))],
  );
}
