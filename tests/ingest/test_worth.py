import numpy as np
import pytest

from egomem.ingest.worth import are_worth_describing

BEST = [(0.0, 0.0, 0.2, 0.2), (0.8, 0.8, 1.0, 1.0)]
APART = 0.4, 0.4, 0.6, 0.6


def is_worth(objectness, box=APART, side_px=100, is_glimpse=False):
    """Of a frame's third region."""
    columns = np.float32([*BEST, box]), np.float32([0, 0, objectness]), np.float32([100, 100, side_px])
    return are_worth_describing(*columns, np.array([False, False, is_glimpse]))[-1]


@pytest.mark.parametrize(
    "doubt",
    [{"box": (0.05, 0.0, 0.25, 0.2)}, {"box": (0.0, 0.0, 0.1, 0.1)}, {"side_px": 15}, {"is_glimpse": True}],
)
def test_a_doubt_leaves_out_a_faint_region_and_not_a_clear_one(doubt):
    assert (is_worth(-3), is_worth(-3, **doubt), is_worth(-2, **doubt)) == (True, False, True)


def test_a_small_thing_on_a_large_one_is_no_part_of_it():
    assert is_worth(-3, (0.0, 0.0, 0.05, 0.05))


@pytest.mark.parametrize("count", [0, 1, 2])
def test_a_frames_best_regions_are_kept_however_faint(count):
    boxes = np.float32(BEST[:count]).reshape(-1, 4)
    assert (
        are_worth_describing(boxes, np.full(count, -9), np.ones(count), np.ones(count, bool)).sum() == count
    )
