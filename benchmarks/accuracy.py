"""Score egomem and whole-frame search on the labelled data.

python -m benchmarks.accuracy DATA SCRATCH [--only footage belongings photos instances]
"""

from collections import defaultdict
from datetime import UTC, datetime

import numpy as np
from PIL import Image
from sklearn.metrics import average_precision_score

from benchmarks import evidence, whole_frame
from benchmarks.labelled import SLACK_S, Case, Clips, Data
from egomem.search.footage import Stretch

FRESH_S = 5.0
Moment = tuple[str, float]  # a file's name and an offset
Figures = dict[str, list[float]]


def judge(case: Case, status: str, moments: list[Moment]) -> dict[str, bool]:
    if case["accept_s"] is None:
        return {"false_claim": status == "seen", "said_not_seen": status == "not_seen"}
    first_s, last_s = case["accept_s"]
    right = [
        name == case["video"] and first_s - SLACK_S <= at_s <= last_s + SLACK_S for name, at_s in moments
    ]
    found = status == "seen" and right[0]
    return {
        "found": found,
        **({"found_small": found} if case["size"] == "small" else {}),
        "fresh": found and moments[0][1] >= last_s - FRESH_S,
        "in_top_3": any(right[:3]),
        "wrong_place": status == "seen" and not found,
    }


def group_of(case: Case) -> str:
    return "photo" if "reference" in case else "whole_memory" if case.get("whole_memory") else "text"


def egomem_answer(data: Data, clips: Clips, case: Case) -> tuple[str, list[Moment]]:
    photo = None
    if "reference" in case:
        photo = data.scratch / "reference.png"
        Image.fromarray(clips.reference(case)).save(photo)
    stretch = clips.stretch(case)
    after, before = (
        datetime.fromtimestamp(at, UTC) if np.isfinite(at) else None for at in vars(stretch).values()
    )
    answer = clips.memory.ask(case.get("question"), image=photo, after=after, before=before)
    return answer.status, [(each.source.name, each.offset_s) for each in answer.sightings]


def score_clips(data: Data, name: str) -> tuple[Figures, Figures]:
    clips = data.clips(name)
    clips.memory._models = lambda device: data.models
    ours, theirs = defaultdict(list), defaultdict(list)
    for group in dict.fromkeys(map(group_of, clips.cases)):
        cases = [case for case in clips.cases if group_of(case) == group]
        best = [whole_frame.ranked(data, clips, case)[:3] for case in cases]
        moments = [[(match.recording.source.name, match.offset_s) for match in matches] for matches in best]
        verdicts = [judge(case, "seen", each) for case, each in zip(cases, moments, strict=True)]
        threshold = whole_frame.best_threshold(
            *(
                [
                    matches[0].cosine
                    for matches, verdict in zip(best, verdicts, strict=True)
                    if verdict.get(key)
                ]
                for key in ("found", "false_claim")
            )
        )
        for case, matches, each in zip(cases, best, moments, strict=True):
            baseline = "seen" if matches[0].cosine >= threshold else "not_seen", each
            for figures, answer in (ours, egomem_answer(data, clips, case)), (theirs, baseline):
                for figure, held in judge(case, *answer).items():
                    figures[f"{group}.{figure}"].append(held)
    return ours, theirs


def score_photos(data: Data, name: str) -> tuple[Figures, Figures]:
    """Average precision for each class. For small objects, photos of large ones are left out."""
    scenes = np.stack(
        [each[2] for each in whole_frame.scene_vectors(data, data.album(name, data.photos), Stretch())]
    )
    ours, theirs = defaultdict(list), defaultdict(list)
    for thing, order, views in evidence.photo_rankings(data):
        scores = -100.0 - np.argsort(order)
        scores[list(views)] = [view.log_odds for view in views.values()]
        shares = evidence.largest_shares(data, thing)
        for figures, ranking in (ours, scores), (theirs, scenes @ whole_frame.text_vector(data, thing)):
            for figure, kept in ("mAP", shares >= 0), ("mAP_small", shares < evidence.SMALL):
                if (shares[kept] > 0).any():
                    figures[figure].append(average_precision_score(shares[kept] > 0, ranking[kept]))
    return ours, theirs


def score_instances(data: Data, name: str) -> tuple[Figures, Figures]:
    things = [path.parent for path in data.instances]
    memory = data.album("instances-640", data.instances)
    scenes = np.stack([each[2] for each in whole_frame.scene_vectors(data, memory, Stretch())])
    nearest = (scenes @ scenes.T - 2 * np.eye(len(scenes))).argmax(axis=1)
    ours = [
        things[max(views, key=lambda number: views[number].log_odds)] == things[asked]
        for asked, views in evidence.instance_views(data)
    ]
    theirs = [things[found] == thing for found, thing in zip(nearest, things, strict=True)]
    return {"right_first": ours}, {"right_first": theirs}


def main() -> None:
    scorers = {
        "footage": score_clips,
        "belongings": score_clips,
        "photos": score_photos,
        "instances": score_instances,
    }
    parser = Data.parser(__doc__)
    parser.add_argument("--only", nargs="+", choices=list(scorers), default=list(scorers))
    arguments = parser.parse_args()
    data = Data(arguments.data, arguments.scratch)
    print("| Data | Figure | Cases | egomem | Whole frames |\n|---|---|---|---|---|")
    for name in arguments.only:
        ours, theirs = scorers[name](data, name)
        for figure in sorted(ours):
            means = f"{np.mean(ours[figure]):.2f} | {np.mean(theirs[figure]):.2f}"
            print(f"| {name} | {figure} | {len(ours[figure])} | {means} |", flush=True)


if __name__ == "__main__":
    main()
