// Drawing a box on a frame, to search for what is in it or to name that.

import { attempt } from "./actions.js";
import { post } from "./api.js";
import { el, fill, toast } from "./dom.js";
import { place } from "./frame.js";
import { namePlaceButton } from "./naming.js";
import { go } from "./routing.js";

const STEP = 0.02;
const TAP_PX = 6; // a finger wobbles by less
const ARROWS = { ArrowLeft: [-STEP, 0], ArrowRight: [STEP, 0], ArrowUp: [0, -STEP], ArrowDown: [0, STEP] };

const clamp = (value, low = 0, high = 1) => Math.min(high, Math.max(low, value));
const narrowestSide = ([left, top, right, bottom]) => Math.min(right - left, bottom - top);
const holds = ([left, top, right, bottom], [x, y]) => left < x && x < right && top < y && y < bottom;
const between = ([x1, y1], [x2, y2]) => [Math.min(x1, x2), Math.min(y1, y2), Math.max(x1, x2), Math.max(y1, y2)];

function moved(box, by) {
  const shift = by.map((wanted, axis) => clamp(wanted, -box[axis], 1 - box[axis + 2]));
  return box.map((edge, side) => edge + shift[side % 2]);
}

// `moment` returns the recording and the offset that the stage shows at the time.
export function drawable(shown, moment) {
  const frame = shown.querySelector(".frame");
  const chosen = el("div.chosen", { hidden: true });
  const tools = el("div.row.tools");
  const name = el("input.changes", { type: "text", maxLength: 100, placeholder: "my keys", ariaLabel: "Its name" });
  const teachButton = el("button.changes", { onclick: teach }, "Teach this name");
  const fields = () => ({ frame: moment().join("@"), box: box.map((edge) => edge.toFixed(4)).join(",") });
  const isTeaching = () => teachButton.disabled;
  let box;

  function set(next) {
    box = next;
    chosen.hidden = !box;
    if (box) place(chosen, box);
  }

  function offer() {
    const search = el("button.primary", { onclick: () => go(fields()) }, "Search for this");
    const draw = el("button.quiet", { onclick: begin }, "Drag a box to search", el("span.changes", {}, " or name"));
    fill(tools, box ? [search, name, teachButton, el("button.quiet", { onclick: clear }, "Cancel")] : [draw, namePlaceButton(moment)]);
  }

  function begin() {
    set([0.4, 0.4, 0.6, 0.6]);
    offer();
    frame.focus();
  }

  function clear() {
    name.value = "";
    set(null);
    offer();
    tools.firstChild.focus();
  }

  // Cancel is disabled meanwhile, since a name that has been sent cannot be called back.
  async function teach() {
    const words = name.value;
    teachButton.textContent = "Teaching…";
    await attempt(tools, async () => {
      await post("teach", { ...fields(), name: words });
      toast(`“${words}” now means this very thing.`);
      clear();
      tools.prepend(el("span.muted", {}, `Taught as “${words}”.`));
    });
    teachButton.textContent = "Teach this name";
  }

  name.onkeydown = (event) => event.key === "Enter" && teachButton.click();
  frame.onpointerdown = (event) => {
    if (event.button === 0 && event.isPrimary && !isTeaching()) drag(frame, event, box, set, offer);
  };
  frame.onkeydown = (event) => {
    const by = ARROWS[event.key];
    if (!box || !by || isTeaching()) return;
    event.preventDefault();
    const next = event.shiftKey ? box.map((edge, side) => (side < 2 ? edge : clamp(edge + by[side % 2]))) : moved(box, by);
    if (narrowestSide(next) > STEP / 2) set(next);
  };
  Object.assign(frame, { tabIndex: -1, role: "application", ariaLabel: "Arrow keys move the box. With Shift they resize it." });
  frame.classList.add("drawable");
  frame.append(chosen);
  offer();
  return el("div.shown", {}, shown, tools);
}

// From inside the box it moves that, and from elsewhere it draws another. A tap or a scroll leaves all as it was.
function drag(frame, down, before, set, onDone) {
  const bounds = frame.getBoundingClientRect();
  const point = ({ clientX, clientY }) => [clamp((clientX - bounds.left) / bounds.width), clamp((clientY - bounds.top) / bounds.height)];
  const from = point(down);
  let box;
  frame.setPointerCapture(down.pointerId);
  frame.onpointermove = (event) => {
    const isTap = !box && Math.hypot(event.clientX - down.clientX, event.clientY - down.clientY) < TAP_PX;
    if (event.pointerId !== down.pointerId || isTap) return;
    const to = point(event);
    box = before && holds(before, from) ? moved(before, [to[0] - from[0], to[1] - from[1]]) : between(from, to);
    set(box);
  };
  frame.onpointerup = frame.onpointercancel = (event) => {
    if (event.pointerId !== down.pointerId) return;
    frame.onpointermove = frame.onpointerup = frame.onpointercancel = null;
    if (event.type === "pointerup" && box && narrowestSide(box) >= STEP / 4) onDone();
    else set(before);
  };
}
