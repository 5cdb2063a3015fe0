"""Write what the real models make of the sample walk, so that the deciding code can be tested without them.

    python -m benchmarks.sample_evidence MEMORY

Run it again when the evidence changes. New weights do not need it.
"""

import argparse
import json
from pathlib import Path
from typing import Any

import numpy as np

from egomem import Memory, pictures
from egomem.query.thing import thing_named
from egomem.records import Period
from egomem.search.footage import Footage
from egomem.search.objects.by_words import WordsTarget
from egomem.search.objects.judging import look_at
from egomem.search.objects.pool import gather
from egomem.search.objects.scoring import Scorer
from egomem.store import Reader

ROOT = Path(__file__).parents[1]
QUESTIONS = "keys", "red mug", "wallet", "phone", "green mug", "umbrella"
CANDIDATES = 14
ON_THE_THING = 0.5  # overlap


def table_for(words: str, memory: Memory, frames: dict[float, Any]) -> dict[str, Any]:
    models, footage = memory._work.models(), Footage(Reader(memory._store), Period())
    target = WordsTarget(thing_named(words), models)
    scorer = Scorer(footage, target, models)
    pool, _ = gather(scorer, footage, Period())
    pool = pool.with_views(pool.rows < CANDIDATES)
    views = pool.last_clear_views()
    look = look_at(pool, target, footage, models)
    offsets_s, boxes = pool.views.offsets_s[views], pool.views.boxes_xyxy[views]
    # As few numbers as keep every likeness between them.
    axes, lengths, _ = np.linalg.svd(pool.vectors, full_matrices=False)
    columns = {
        **scorer.evidence(pool.objects),
        "offset_s": offsets_s,
        "judge": list(map(look, views)),
        "vectors": axes * lengths,
    }
    shows = [_shown_by(box, frames[at_s]) for at_s, box in zip(offsets_s, boxes, strict=True)]
    return {name: np.float64(each).round(2).tolist() for name, each in columns.items()} | {"shows": shows}


def _shown_by(box: np.ndarray, things: dict[str, Any]) -> str:
    for name, thing in things.items():
        if pictures.overlaps(box[None], np.float32([thing["box"]]))[0, 0] >= ON_THE_THING:
            return name
    return ""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("memory", type=Path, help="a folder for the walk alone")
    memory = Memory(parser.parse_args().memory)
    memory.ingest(ROOT / "sample_data/walk.mp4")
    truth = json.loads((ROOT / "sample_data/truth.json").read_text())
    frames = {each["offset_s"]: each["objects"] for each in truth["frames"]}
    lines = [f"{json.dumps(words)}: {json.dumps(table_for(words, memory, frames))}" for words in QUESTIONS]
    (ROOT / "tests/fixtures/walk_evidence.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    main()
