"""Set the decision beside the plain score, on every labelled set. A step after the score has to beat it.

    python -m benchmarks.plain_score DATA SCRATCH

By the plain score, the answer is the newest object that is sure by itself, and the pictures are the best six.
Each question gets the weights that benchmarks/calibrate.py fitted without its home or photo.
"""

from collections import defaultdict
from unittest.mock import patch

import numpy as np

from benchmarks.evidence import SHARP_SETS, Example, examples_of, examples_to_fit
from benchmarks.labelled import SETS, Data
from benchmarks.verdicts import Picture, Verdict, tally
from egomem.models.calibration import fits, probabilities
from egomem.search.objects.confidence import THERE
from egomem.search.objects.decision import CLOSE, decide

FIGURES = "first", "shown", "found", "stale", "wrong_thing", "wrong_place", "denied", "false_claim"


def by_decision(example: Example) -> Verdict:
    outcome = decide(example.scored(fits()[example.way]), example.scorer).outcome(None)
    finds = *outcome.finds, *outcome.candidates
    return example.verdict(
        outcome.status, [Picture(each.span.recording.source, each.offset_s, each.box) for each in finds]
    )


def by_plain_score(example: Example) -> Verdict:
    pool, chances = example.pool, probabilities(fits()[example.way].log_odds(example.evidence))
    views = pool.last_clear_views()
    rows = np.argsort(-chances).tolist()
    sure = [row for row in rows if chances[row] >= THERE]
    rows.sort(key=lambda row: not sure or row != max(sure, key=lambda each: pool.times[views[each]]))
    sources = {key: span.recording.source for key, span in example.scorer.footage.span_of.items()}
    shown = [
        Picture(sources[recording_id], offset_s, tuple(box))
        for recording_id, offset_s, box in zip(
            pool.objects.recording_ids[rows],
            pool.views.offsets_s[views[rows]],
            pool.views.boxes_xyxy[views[rows]],
            strict=True,
        )
    ]
    return example.verdict("seen" if sure else "unsure" if chances.max() >= CLOSE else "not_seen", shown)


def report(examples: list[Example], data: Data) -> None:
    verdicts = defaultdict(list)
    for example in (each for each in examples if each.verdict):
        was_fitted_on = example.source in ("homes", *SHARP_SETS)
        with patch.dict(fits(), data.held_out(example.fold) if was_fitted_on else {}):
            verdicts[example.source, example.way].append((by_decision(example), by_plain_score(example)))
    print("| Set | Asked by | Each figure: the decision / the plain score |\n|---|---|---|")
    for (source, way), pairs in verdicts.items():
        (decided, cases), (plain, _) = map(tally, zip(*pairs, strict=True))
        shares = (
            f"{figure} {decided[figure] / cases[figure]:.2f} / {plain[figure] / cases[figure]:.2f}"
            for figure in FIGURES
            if cases[figure]
        )
        print(f"| {source} | {way} | {', '.join(shares)} |")


def main() -> None:
    arguments = Data.parser(__doc__).parse_args()
    data = Data(arguments.data, arguments.scratch)
    others = [each for name in SETS if name not in SHARP_SETS for each in examples_of(data, name)]
    report([*examples_to_fit(data), *others], data)


if __name__ == "__main__":
    main()
