// The question box, and the photos and videos that are chosen, dropped or pasted.

import { fill, problem, toast } from "./dom.js";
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

// A browser knows no type for the videos of many cameras, so whatever is no picture is taken for one.
const isPhoto = ({ type, name }) => type.startsWith("image/") || /\.(heic|heif|hif|avif|webp|jfif|dng|insp)$/i.test(name);

const showProblem = (error) => fill(document.querySelector("#view"), problem(error));

async function take(files) {
  const [photos, videos] = [files.filter(isPhoto), files.filter((each) => !isPhoto(each))];
  try {
    if (videos.length) upload(videos);
    if (photos.length) await askWith(photos[0]);
    if (photos.length > 1) toast(`Only ${photos[0].name} was used. The page asks with one photo at a time.`);
  } catch (error) {
    showProblem(error);
  }
}

async function askWith(file) {
  // Words that were typed for this photo say which thing in it is meant. The last question's do not.
  go({ q: question.value === address().q ? "" : question.value, photo: await keepPhoto(file) });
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
  if (chooser.files.length) askWith(chooser.files[0]).catch(showProblem);
  chooser.value = "";
};
addEventListener("paste", (event) => take([...event.clipboardData.files]));
for (const type of ["dragover", "dragleave", "drop"]) {
  addEventListener(type, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.toggle("dropping", type === "dragover");
    if (type === "drop") take([...event.dataTransfer.files]);
  });
}
addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target.matches("input, textarea")) return;
  event.preventDefault();
  question.select();
});
