// Building elements. Strings always become text, never markup.

export function el(tag, properties = {}, ...children) {
  const [name, ...classes] = tag.split(".");
  const element = document.createElement(name);
  element.classList.add(...classes);
  Object.assign(element, properties);
  return fill(element, ...children);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(Boolean));
  return element;
}

let toastTimer;

// One with a button stays longer, so that the button can be reached.
export function toast(text, button) {
  const line = fill(document.querySelector("#toast"), text, button);
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => fill(line), button ? 20_000 : 6000);
}

export const problem = (error) => el("p.problem", { role: "alert" }, error.message);

// Without a share, it shows only that something is going on.
export function progress(label, share) {
  const isKnown = share != null;
  return el("label.progress.muted", {}, el("span", {}, isKnown ? `${label}, ${Math.floor(100 * share)}%` : `${label}…`), el("progress", isKnown ? { value: share } : {}));
}

export function clock(seconds) {
  const [hours, minutes, rest] = [seconds / 3600, (seconds / 60) % 60, seconds % 60].map(Math.floor);
  const padded = (number) => String(number).padStart(2, "0");
  return hours ? `${hours}:${padded(minutes)}:${padded(rest)}` : `${minutes}:${padded(rest)}`;
}

export function length(seconds) {
  const minutes = Math.round(seconds / 60);
  if (seconds < 90) return `${Math.round(seconds)} s`;
  return minutes < 60 ? `${minutes} min` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}
