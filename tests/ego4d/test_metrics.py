"""Each figure here was worked out by hand from the benchmark's definitions."""

import pytest

from egomem.ego4d.annotations import read_annotations
from egomem.ego4d.metrics import average_precision, temporal_iou
from egomem.ego4d.mq import MomentQueries
from egomem.ego4d.nlq import LanguageQueries
from egomem.ego4d.vq2d import VisualQueries
from tests.ego4d.formats import frame_box, moment, query_set, question, write


def test_iou_and_interpolated_precision():
    assert [temporal_iou((0, 4), other) for other in [(2, 6), (4, 5), (1, 1), (0, 4)]] == [1 / 3, 0, 0, 1]
    # Right, wrong, wrong, right, right, of 4: the precisions 1, 2/4 and 3/5, of which 2/4 is raised to 3/5.
    scored = [(0.5, True), (0.9, True), (0.8, False), (0.7, False), (0.6, True)]
    assert average_precision(scored, 4) == pytest.approx((1 + 0.6 + 0.6) / 4)
    assert average_precision([], 4) == 0


def test_recall(tmp_path):
    queries = [question("a", 0, 10), question("b", 0, 10), question("c", 0, 10), question("d", 5, 5)]
    annotations = read_annotations(write(tmp_path / "a.json", {"clip": {"language_queries": queries}}), "nlq")
    miss = [(50, 60)]
    # An IoU of 0.4 first; of exactly 0.5 fifth; of 1 second; and a true window without length.
    windows = [[(0, 4), *miss * 4], [*miss * 4, (0, 5)], [*miss, (0, 10), *miss * 3], [(0, 10)] * 5]
    assert LanguageQueries().metrics(annotations, [[{"predicted_times": each} for each in windows]]) == {
        "R@1 IoU=0.3": 25,
        "R@1 IoU=0.5": 0,
        "R@5 IoU=0.3": 75,
        "R@5 IoU=0.5": 25,
    }


def test_the_visual_metrics(tmp_path):
    def track(frames):
        return [frame_box(frame, (0, 0, 0.1, 0.1), (100, 100)) for frame in frames]

    def response(frames, right, score):
        return {
            "bboxes": [{"fno": each, "x1": 0, "y1": 0, "x2": right, "y2": 10} for each in frames],
            "score": score,
        }

    sets = {
        key: query_set(99, track([50])[0], track(range(frames)))
        for key, frames in zip("123", (4, 4, 2), strict=True)
    }
    annotations = read_annotations(write(tmp_path / "a.json", {"clip": {"query_sets": sets}}), "vq2d")
    responses = {
        "1": response([3], 10, 0.5),  # one frame of four: both IoUs are just 0.25, and one frame is recovered
        "2": response(range(4), 1, 0.7),  # all frames, but a tenth of the box
        "3": response([8, 9], 10, 0.9),  # another time
    }
    assert VisualQueries().metrics(annotations, [[{"query_sets": responses}]]) == {
        "tAP25": 44.44,  # wrong, right, right: (2/3 + 2/3) / 3
        "stAP25": 11.11,  # wrong, wrong, right: 1/3 / 3
        "recovery": 10,
        "success": 66.67,
    }


def test_mean_average_precision(tmp_path):
    labels = [
        moment("cook", 0, 10),
        moment("cook", 20, 30),
        moment("read", 0, 10),
        moment("other", 0, 9, False),
    ]
    path = write(tmp_path / "a.json", {"clip": {"labels": labels}, "unlabelled": {"labels": []}})
    found = [("cook", (0, 10), 0.9), ("cook", (0, 9), 0.8), ("cook", (20, 23), 0.7), ("read", (40, 50), 0.9)]
    predictions = [dict(zip(("label", "segment", "score"), each, strict=True)) for each in found]
    annotations = read_annotations(path, "mq")
    metrics = list(MomentQueries([]).metrics(annotations, [predictions, []]).values())
    # The second window repeats the first. The third has an IoU of 0.3: cook is (1 + 2/3) / 2, and then 1/2.
    assert metrics[:6] == [35, 41.67, 41.67, 41.67, 25, 25]
    # Only the first true window is overlapped by more than 0.3, at any rank.
    assert metrics[6:] == [33.33] * 9
    # A prediction for a clip without labels is wrong, so cook's precisions are halved.
    first = {"label": "cook", "segment": (0, 10), "score": 1}
    assert MomentQueries([]).metrics(annotations, [predictions, [first]])["mAP@0.5"] == 12.5
