// Keeping the keyboard's place while the view is built anew.

const view = document.querySelector("#view");
let wanted; // the control that had the focus, or the view itself

const isLike = (one, other) => one.tagName === other.tagName && one.ariaLabel === other.ariaLabel && one.textContent === other.textContent;

// After an action the new view is read from its top, so that a second Enter does not repeat the action.
export function focusTheView() {
  if (wanted) wanted = view;
}

addEventListener("focusin", ({ target }) => {
  if (target !== view && !target.closest("dialog")) wanted = view.contains(target) ? target : null;
});

// Parts of a view come in later, so the view holds the focus until the control's successor is there.
new MutationObserver(() => {
  if (!wanted || ![document.body, view].includes(document.activeElement)) return;
  const successor = [...view.querySelectorAll("a, button, select, summary")].find((each) => isLike(each, wanted));
  (successor ?? view).focus({ preventScroll: true });
}).observe(view, { childList: true, subtree: true });
