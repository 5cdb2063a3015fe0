// A stored frame: with the answer's box on it, or enlarged around that box.

import { frameUrl } from "./api.js";
import { el } from "./dom.js";

export function place(element, [left, top, right, bottom]) {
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
