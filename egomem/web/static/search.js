// The question box, and the photos and videos that are chosen, dropped or pasted.

import { fill, problem } from "./dom.js";
import { keepPhoto } from "./photos.js";
import { address, go } from "./routing.js";
import { upload } from "./uploads.js";

const [question, chooser, choose, leaveOut] = ["#question", "#photo", "#choose", "#leave-out"].map((id) => document.querySelector(id));

export function showQuestion({ q, photo, frame }) {
  question.value = q ?? "";
  choose.hidden = Boolean(photo || frame);
  leaveOut.hidden = !choose.hidden;
  question.placeholder = choose.hidden ? "Which thing in it?" : "Where are my keys?";
}

async function take(file) {
  if (!file) return;
  try {
    if (file.type.startsWith("video/")) return upload([file]);
    // Words that were typed for this photo say which thing in it is meant. The last question's do not.
    go({ q: question.value === address().q ? "" : question.value, photo: await keepPhoto(file) });
  } catch (error) {
    fill(document.querySelector("#view"), problem(error));
  }
}

document.querySelector("#search").onsubmit = (event) => {
  event.preventDefault();
  if (matchMedia("(pointer: coarse)").matches) question.blur(); // or the keyboard would cover the answer
  const { photo, frame, box } = address();
  go({ q: question.value.trim(), photo, frame, box });
};
choose.onclick = () => chooser.click();
leaveOut.onclick = () => go({ q: question.value.trim() });
chooser.onchange = () => {
  take(chooser.files[0]);
  chooser.value = "";
};
addEventListener("paste", (event) => take(event.clipboardData.files[0]));
for (const type of ["dragover", "dragleave", "drop"]) {
  addEventListener(type, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.toggle("dropping", type === "dragover");
    if (type === "drop") take(event.dataTransfer.files[0]);
  });
}
addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target.matches("input, textarea")) return;
  event.preventDefault();
  question.select();
});
