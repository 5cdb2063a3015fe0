// The question box, and the photos and videos that are chosen, dropped or pasted.

import { fill, problem, toast } from "./dom.js";
import { keepPhoto } from "./photos.js";
import { address, go } from "./routing.js";
import { upload } from "./uploads.js";

const [question, chooser, choose, withPhoto] = ["#question", "#photo", "#choose", "#with-photo"].map((id) => document.querySelector(id));

export function showQuestion({ q, photo, frame }) {
  question.value = q ?? "";
  choose.hidden = Boolean(photo || frame);
  withPhoto.hidden = !choose.hidden;
}

export const offerAnotherPhoto = () => (choose.hidden = false);

// A browser knows no type for the videos of many cameras, so whatever is no picture is taken for one.
const isPhoto = ({ type, name }) => type.startsWith("image/") || /\.(jpe?g|png|heic|heif|hif|avif|webp|jfif|dng|insp)$/i.test(name);

const showProblem = (error) => fill(document.querySelector("#view"), problem(error));

async function take(files) {
  const [photos, videos] = [files.filter(isPhoto), files.filter((each) => !isPhoto(each))];
  if (document.querySelector("dialog[open] form")) return; // a new view would throw away what is being typed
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
  go({ q: question.value.trim() });
};
choose.onclick = () => chooser.click();
withPhoto.onclick = () => {
  const { photo, frame, box } = address();
  go({ q: question.value.trim(), photo, frame, box });
};
chooser.onchange = () => {
  if (chooser.files.length) askWith(chooser.files[0]).catch(showProblem);
  chooser.value = "";
};
addEventListener("paste", ({ target, clipboardData }) => {
  // Text that is copied from a document often comes with a picture of itself.
  const isText = ["text/html", "text/plain"].every((type) => clipboardData.types.includes(type));
  const isForAField = target === question ? isText : target.matches?.("input, textarea");
  if (!isForAField) take([...clipboardData.files]);
});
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
