// What the server is doing by itself, and whether this device may change anything.

import { get } from "./api.js";
import { el, fill, problem, progress } from "./dom.js";

let shown;

export const isReadOnly = () => document.body.dataset.access === "read";

// A poll that fails leaves the access as it was. Until the first has ended, no control that changes anything is shown.
export async function showStatus() {
  const status = await get("status").catch(() => ({ read_only: isReadOnly(), watching: [], ingesting: null, problems: [] }));
  if (JSON.stringify(status) === shown) return;
  shown = JSON.stringify(status);
  const { read_only, watching, ingesting, problems } = status;
  document.body.dataset.access = read_only ? "read" : "write";
  fill(
    document.querySelector("#status"),
    ingesting && progress(ingesting.label, ingesting.share),
    problems.map((message) => problem({ message })),
  );
  fill(
    document.querySelector("footer"),
    watching.length > 0 && el("p", {}, `Watching ${watching.join(", ")} for new footage.`),
    read_only && el("p", {}, "This device can ask and look, but not change anything."),
  );
}
