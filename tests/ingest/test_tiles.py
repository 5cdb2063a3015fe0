"""Which parts of a frame the scene model is shown, and what it pools from them."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from egomem import pictures
from egomem.ingest.tiles import WHOLE, Boxed, Tile, clarity, more_tiles
from egomem.models.scene.model import patch_weights
from tests.footage import write_video
from tests.standin import Scene

FRAME = np.zeros((720, 1280, 3), np.uint8)
corners = st.floats(0, 1, width=32)
boxes = st.tuples(corners, corners, corners, corners).map(
    lambda each: (*np.minimum(each[:2], each[2:]), *np.maximum(each[:2], each[2:]))
)


def boxed(*boxes_xyxy, pixels=FRAME):
    return Boxed(pixels, np.array(boxes_xyxy, np.float32), np.arange(len(boxes_xyxy)))


def test_small_things_that_lie_together_share_one_close_tile():
    frame = boxed((0.70, 0.70, 0.74, 0.76), (0.76, 0.72, 0.80, 0.78))
    (tile,) = more_tiles([frame], 2, [Tile(0, WHOLE)], budget=1)
    assert pictures.areas(tile.box_xyxy) < 0.1
    assert (clarity(frame.boxes_xyxy, tile.box_xyxy[None]) > 0.3).all()


def test_a_large_thing_that_the_whole_frames_have_shown_needs_no_tile():
    frames = [boxed((0.2, 0.2, 0.7, 0.8))] * 2
    assert more_tiles(frames, 1, [Tile(0, WHOLE), Tile(1, WHOLE)], budget=5) == []


@given(st.lists(boxes, min_size=1, max_size=8), st.integers(1, 900), st.integers(1, 900), st.integers(0, 3))
def test_every_object_is_in_some_tile_whatever_the_budget(boxes_xyxy, width, height, budget):
    frame = boxed(*boxes_xyxy, pixels=np.zeros((height, width, 3), np.uint8))
    chosen = more_tiles([frame], len(boxes_xyxy), [], budget)
    assert clarity(frame.boxes_xyxy, np.stack([each.box_xyxy for each in chosen])).any(axis=0).all()
    assert len(chosen) <= budget + 1


def test_a_patch_counts_by_the_square_of_the_share_that_is_covered():
    (weights,) = patch_weights(np.array([[0.25, 0.5, 1, 1]], np.float32), 2)
    assert weights == pytest.approx([0, 0, 0.2, 0.8])


def test_a_model_without_a_pooling_head_is_shown_a_crop_of_each_thing(memory, tmp_path, monkeypatch):
    def by_crops(scene, tiles, boxes_xyxy):
        wholes = zip(scene.embed_pictures(tiles), boxes_xyxy, strict=True)
        return [(whole, np.tile(whole, (len(boxes), 1))) for whole, boxes in wholes]

    monkeypatch.setattr(Scene, "pools", False)
    monkeypatch.setattr(Scene, "embed_tiles", by_crops)
    squares = [("red", 1, 3), ("blue", 2, 5, (0.6, 0.3, 0.8, 0.7))]
    memory.ingest(write_video(tmp_path / "a.mp4", 8, squares))
    for colour, last_s in ("red", 3), ("blue", 5):
        answer = memory.ask(f"{colour} square")
        assert (answer.status, answer.sightings[0].offset_s) == ("seen", last_s)
