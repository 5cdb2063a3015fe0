// A stored frame: with the answer's box on it, enlarged around that box, or for drawing a box of one's own.

import { frameUrl, go, tell } from "./api.js";
import { el, fill, problem, toast } from "./dom.js";
import { namePlaceButton } from "./naming.js";

const STEP = 0.02;
const clamp = (value) => Math.min(1, Math.max(0, value));

function place(element, [left, top, right, bottom]) {
  const percent = (value) => `${100 * value}%`;
  Object.assign(element.style, { left: percent(left), top: percent(top), width: percent(right - left), height: percent(bottom - top) });
  return element;
}

export function stage(recording, at, box, side) {
  const image = el("img", { src: frameUrl(recording, at, side), alt: side ? "" : "The stored frame", draggable: false });
  const frame = el("div.frame", {}, image, box && place(el("div.box"), box));
  image.addEventListener("load", () => frame.style.setProperty("--ratio", image.naturalWidth / image.naturalHeight));
  return el("div.stage", {}, frame);
}

export function zoomed(image, [left, top, right, bottom]) {
  const canvas = el("canvas.zoom", { width: 540, height: 405, role: "img", ariaLabel: "The boxed thing, enlarged" });
  image.addEventListener("load", () => {
    const [width, height] = [image.naturalWidth, image.naturalHeight];
    const wanted = 1.8 * Math.max((right - left) * width, ((bottom - top) * height * 4) / 3, 40);
    const wide = Math.min(wanted, width, (height * 4) / 3);
    const corner = (low, high, size, extent) => Math.min(size - extent, Math.max(0, ((low + high) * size - extent) / 2));
    const context = canvas.getContext("2d");
    context.imageSmoothingQuality = "high";
    const [x, y] = [corner(left, right, width, wide), corner(top, bottom, height, wide * 0.75)];
    context.drawImage(image, x, y, wide, wide * 0.75, 0, 0, canvas.width, canvas.height);
  }, { once: true });
  return canvas;
}

// `moment` returns the recording and the offset that the stage shows at the time.
export function drawable(shown, moment) {
  const frame = shown.querySelector(".frame");
  const chosen = el("div.chosen", { hidden: true });
  const tools = el("div.row.tools");
  let box, anchor;

  function set(next) {
    box = next;
    chosen.hidden = !box;
    if (box) place(chosen, box);
  }

  function offer() {
    if (!box) {
      const begin = () => {
        set([0.4, 0.4, 0.6, 0.6]);
        offer();
        frame.focus();
      };
      fill(tools, el("button.quiet", { onclick: begin }, "Drag a box around anything to search for it or name it"), namePlaceButton(moment));
      return;
    }
    const fields = () => ({ frame: moment().join("@"), box: box.map((edge) => edge.toFixed(4)).join(",") });
    const name = el("input", { type: "text", maxLength: 100, placeholder: "my keys", ariaLabel: "Its name" });
    const teach = el("button", {}, "Teach this name");
    teach.onclick = async () => {
      teach.disabled = true;
      try {
        await tell("teach", { ...fields(), name: name.value });
        toast(`“${name.value}” now means this very thing.`);
        clear();
        tools.prepend(el("span.muted", {}, `Taught as “${name.value}”.`));
      } catch (error) {
        teach.disabled = false;
        tools.querySelector(".problem")?.remove();
        tools.append(problem(error));
      }
    };
    name.onkeydown = (event) => event.key === "Enter" && teach.click();
    fill(
      tools,
      el("button.primary", { onclick: () => go(fields()) }, "Search for this"),
      name,
      teach,
      el("button.quiet", { onclick: clear }, "Cancel"),
    );
  }

  function clear() {
    set(null);
    offer();
  }

  function point(event) {
    const { left, top, width, height } = frame.getBoundingClientRect();
    return [clamp((event.clientX - left) / width), clamp((event.clientY - top) / height)];
  }

  frame.onpointerdown = (event) => {
    if (event.button || (event.pointerType === "touch" && !box)) return; // a finger scrolls, until a box is asked for
    anchor = point(event);
    frame.setPointerCapture(event.pointerId);
  };
  frame.onpointermove = (event) => {
    if (!anchor) return;
    const [x, y] = point(event);
    set([Math.min(x, anchor[0]), Math.min(y, anchor[1]), Math.max(x, anchor[0]), Math.max(y, anchor[1])]);
  };
  frame.onpointerup = frame.onpointercancel = () => {
    anchor = null;
    if (box && Math.min(box[2] - box[0], box[3] - box[1]) < STEP / 4) set(null);
    offer();
  };
  frame.onkeydown = (event) => {
    const move = { ArrowLeft: [-STEP, 0], ArrowRight: [STEP, 0], ArrowUp: [0, -STEP], ArrowDown: [0, STEP] }[event.key];
    if (!box || !move) return;
    event.preventDefault();
    const next = box.map((edge, side) => clamp(edge + (event.shiftKey && side < 2 ? 0 : move[side % 2])));
    if (Math.min(next[2] - next[0], next[3] - next[1]) > STEP / 2) set(next);
  };
  Object.assign(frame, { tabIndex: -1, role: "application", ariaLabel: "Arrow keys move the box. With Shift they resize it." });
  frame.classList.add("drawable");
  frame.append(chosen);
  offer();
  return el("div.shown", {}, shown, tools);
}
