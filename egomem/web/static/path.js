// The camera's path, with the place that a sighting was seen from.

import { el } from "./dom.js";

const [WIDTH, HEIGHT, MARGIN] = [270, 180, 28];

function svg(name, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
  element.append(...children.filter(Boolean));
  return element;
}

export function pathPlot({ points, mark, yaw, label }) {
  if (points.length === 0) return "";
  const [[west, east], [south, north]] = [0, 1].map((axis) => {
    const values = [...points, mark].map((point) => point[axis]);
    return [Math.min(...values), Math.max(...values)];
  });
  const scale = Math.min((WIDTH - 2 * MARGIN) / Math.max(east - west, 1), (HEIGHT - 2 * MARGIN) / Math.max(north - south, 1));
  const onPage = ([x, y]) => [WIDTH / 2 + (x - (west + east) / 2) * scale, HEIGHT / 2 - (y - (south + north) / 2) * scale];
  const [[x, y], [startX, startY]] = [onPage(mark), onPage(points[0])];
  const metres = 10 ** Math.floor(Math.log10(130 / scale));
  const plot = svg(
    "svg",
    { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": "The camera's path" },
    svg("polyline", { class: "trail", points: points.map(onPage).join(" ") }),
    svg("circle", { class: "start", cx: startX, cy: startY, r: 3.5 }),
    yaw !== null && svg("path", { class: "view", d: "M0 0L24-13A27 27 0 0 1 24 13Z", transform: `translate(${x} ${y}) rotate(${(-yaw * 180) / Math.PI})` }),
    svg("circle", { class: "mark", cx: x, cy: y, r: 6.5 }),
    svg("path", { class: "trail", d: `M10 ${HEIGHT - 10}h${metres * scale}` }),
    svg("text", { x: 15 + metres * scale, y: HEIGHT - 6 }, metres < 1000 ? `${metres} m` : `${metres / 1000} km`),
  );
  return el("figure.path", {}, plot, el("figcaption.muted", {}, `Seen from ${label}`));
}
