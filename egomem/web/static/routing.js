// Moving between views. An open dialog has a spare entry in the history, so that Back closes it and nothing else.

export const address = () => Object.fromEntries(new URLSearchParams(location.search));
export const showAgain = () => dispatchEvent(new Event("showview"));

function urlOf(query) {
  const search = new URLSearchParams(Object.entries(query).filter(([, value]) => value));
  return search.size ? `?${search}` : "./";
}

const behindDialog = () => urlOf({ ...address(), thing: null });

let spareOf = history.state?.isSpare ? behindDialog() : null; // the view's address, while the current entry is a spare one

// For what is on the screen already. A spare entry gives way, unless it has become the address of a thing.
export function remember(query) {
  if (spareOf === null || address().thing) history.pushState(null, "", urlOf(query));
  else history.replaceState(null, "", urlOf(query));
  spareOf = null;
}

// It adds no entry to the history.
export function amend(query) {
  history.replaceState(history.state, "", urlOf({ ...address(), ...query }));
  if (spareOf !== null) spareOf = behindDialog();
}

export function go(query) {
  remember(query);
  showAgain();
}

export function catchBack() {
  if (spareOf === null) {
    const url = urlOf(address());
    history.replaceState(null, "", behindDialog());
    history.pushState({ isSpare: true }, "", url);
  }
  spareOf = behindDialog();
}

// The dialog of a thing comes back with its address.
export function addressThing(box, id) {
  amend({ thing: id });
  box.addEventListener("close", () => address().thing === id && amend({ thing: null }));
}

addEventListener("popstate", () => {
  const hasLeftSpare = spareOf === behindDialog() && !history.state?.isSpare;
  spareOf = history.state?.isSpare ? behindDialog() : null;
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
