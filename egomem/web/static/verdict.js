// The badge and the words above an answer's picture.

import { el } from "./dom.js";

const ENDINGS = { in_hand: "Last seen in a hand", inside: "Put away" };

// `number` is that of the sighting that is being looked at, if any is.
export function verdict(answer, number) {
  const { title, line, isSentence } = words(answer, number);
  const photo = () => el("img", { src: `api/answers/${answer.id}/subject`, alt: "Your photo, with the part that was used boxed" });
  return el(
    "div.verdict",
    {},
    el(
      "div",
      {},
      el("span.badge", {}, badge(answer, number)),
      el(isSentence ? "h1.sentence" : "h1", {}, title),
      line && el("p.capital", {}, line),
      number === 0 && answer.warnings.map((warning) => el("p.warning", {}, warning)),
    ),
    answer.has_subject && el("figure.subject", {}, photo(), el("figcaption.muted", {}, "Your photo")),
  );
}

function badge(answer, number) {
  const sighting = answer.sightings[number];
  if (sighting?.role === "later_guess") return "Perhaps seen later";
  if (sighting?.role === "candidate") return "Only a guess";
  if (answer.status === "not_seen") return "Not seen";
  if (answer.status === "unsure") return answer.cannot_answer ? "Cannot tell" : "Not sure";
  if (answer.has_relation || !sighting) return "Seen";
  if (answer.which === "first") return number ? "Also seen" : "First seen";
  return number ? "Seen earlier" : (ENDINGS[sighting.ending] ?? "Last seen");
}

function words(answer, number) {
  const sighting = answer.sightings[number];
  const headline = { title: answer.headline.replace(/^Not seen: | The best guesses:$/, ""), isSentence: true };
  if (!sighting) return headline;
  const time = `${sighting.box ? sighting.when : sighting.lasted}, ${sighting.ago}`;
  const moment = [sighting.where, time].filter(Boolean).join(", ");
  if (answer.status === "not_seen") return { ...headline, line: `This is probably something else: ${moment}` };
  if (answer.status === "unsure") return { ...headline, line: `Perhaps ${moment}` };
  // The headline tells what became of the thing, which its place and time alone would not.
  if (number === 0 && answer.which !== "all" && answer.kind === "object") return headline;
  if (sighting.is_guess) return { title: `Perhaps ${sighting.where || "this one"}`, line: time };
  return sighting.where ? { title: sighting.where, line: time } : { title: sighting.when, line: sighting.ago };
}
