// Moving between views. An open dialog has a spare entry in the history, so that Back closes it and nothing else.

export const address = () => Object.fromEntries(new URLSearchParams(location.search));
export const showAgain = () => dispatchEvent(new Event("showview"));

let spareOf = history.state?.isSpare ? location.search : null; // the address, while the current entry is a spare one

export function go(query) {
  const search = new URLSearchParams(Object.entries(query).filter(([, value]) => value));
  const url = search.size ? `?${search}` : "./";
  if (spareOf === null) history.pushState(null, "", url);
  else history.replaceState(null, "", url);
  spareOf = null;
  showAgain();
}

export function catchBack() {
  if (spareOf === null) history.pushState({ isSpare: true }, "");
  spareOf = location.search;
}

addEventListener("popstate", () => {
  const hasLeftSpare = spareOf === location.search && !history.state?.isSpare;
  spareOf = history.state?.isSpare ? location.search : null;
  if (!hasLeftSpare) return showAgain();
  const open = [...document.querySelectorAll("dialog[open]")];
  if (!open.length) return history.back(); // its dialog was closed in another way
  open.pop().close();
  if (open.length) catchBack();
});

addEventListener("click", (event) => {
  const link = event.target.closest("a[data-route]");
  if (!link || event.metaKey || event.ctrlKey || event.shiftKey) return;
  event.preventDefault();
  go(Object.fromEntries(new URL(link.href).searchParams));
});
