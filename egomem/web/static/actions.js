// Controls that change the memory. They have the class "changes", by which a read-only device hides them.

import { el, problem, toast } from "./dom.js";

// The controls in `area` are disabled while `work` runs. A failure is told there, or in a toast if the area has gone.
export async function attempt(area, work) {
  const controls = [...area.querySelectorAll(":is(button, input, textarea):enabled")];
  const focused = document.activeElement;
  area.querySelector(".problem")?.remove();
  for (const each of controls) each.disabled = true;
  try {
    await work();
  } catch (error) {
    if (area.isConnected) area.append(problem(error));
    else toast(error.message);
  }
  for (const each of controls) each.disabled = false;
  if (controls.includes(focused)) focused.focus();
}

// It acts once for a double click, whose second half may already land on the next answer's button.
export function actionButton(text, work) {
  const button = el("button.changes", {}, text);
  button.onclick = async (event) => {
    if (event.detail > 1) return;
    button.disabled = true;
    await work().catch((error) => toast(error.message));
    button.disabled = false;
  };
  return button;
}
