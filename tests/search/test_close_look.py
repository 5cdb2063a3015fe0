"""A question looks again at the views on which its answer rests."""

import numpy as np

from egomem.search.objects.decision import MAX_LOOKS
from tests import standin
from tests.footage import write_video


def test_a_thing_that_looks_otherwise_from_close_by_is_less_sure(memory, tmp_path, monkeypatch):
    memory.ingest(write_video(tmp_path / "a.mp4", 4, [("red", 0, 4)]))
    plain = memory.ask("red").sightings[0]
    green = standin.text_vector("green", standin.SCENE_DIMS)
    monkeypatch.setattr(standin.Scene, "_pooled", lambda scene, tile, boxes: np.tile(green, (len(boxes), 1)))
    doubted = memory.ask("red").sightings[0]
    assert doubted.object_id == plain.object_id and 1 - doubted.confidence > 10 * (1 - plain.confidence)


def test_only_a_few_of_many_candidates_get_a_look(memory, tmp_path, monkeypatch):
    row = [("red", 0, 3, (x, y, x + 0.1, y + 0.2)) for x in (0.1, 0.3, 0.5, 0.7) for y in (0.1, 0.4, 0.7)]
    memory.ingest(write_video(tmp_path / "a.mp4", 3, row))
    looks, pooled = [], standin.Scene._pooled
    monkeypatch.setattr(standin.Scene, "_pooled", lambda *arguments: looks.append(1) or pooled(*arguments))
    assert memory.ask("red").status == "seen" and 0 < len(looks) <= MAX_LOOKS
