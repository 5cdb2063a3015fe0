import lance
import pytest

from tests.footage import START, scene, write_video

FAR = (0.7, 0.6, 0.76, 0.7)


def red_objects(memory):
    rows = lance.dataset(memory.path / "tables/objects.lance").to_table().to_pylist()
    return sorted((row for row in rows if row["region"][0] > 1), key=lambda row: (row["since_s"], row["box"]))


def test_views_of_one_thing_are_one_object_across_batches_and_absences(memory, tmp_path):
    memory.ingest(write_video(tmp_path / "a.mp4", 60, [("red", 2, 20), ("red", 45, 50)], fps=1, gop=1))
    (only,) = red_objects(memory)
    views = lance.dataset(memory.path / "tables/views.lance").to_table().to_pylist()
    offsets_s = [row["offset_s"] for row in views if only["id"] in row["objects"]]
    assert offsets_s == [*range(2, 21), *range(45, 51)]


def test_two_alike_things_in_one_frame_are_two_objects(memory, tmp_path):
    memory.ingest(write_video(tmp_path / "a.mp4", 4, [("red", 0, 4), ("red", 0, 4, (0.6, 0.2, 0.9, 0.8))]))
    assert len(red_objects(memory)) == 2


def test_the_exemplar_is_not_the_first_view_if_the_edge_cuts_that(memory, tmp_path):
    memory.ingest(write_video(tmp_path / "a.mp4", 6, [("red", 1, 1, (0, 0.25, 0.2, 0.75)), ("red", 2, 4)]))
    (only,) = red_objects(memory)
    assert (only["since_s"], only["offset_s"]) == (1, 2)


def test_a_thing_is_described_again_from_much_nearer(memory, tmp_path):
    memory.ingest(write_video(tmp_path / "a.mp4", 40, [("red", 0, 20, FAR), ("red", 30, 35)], fps=1, gop=1))
    assert [row["side_px"] for row in red_objects(memory)] == pytest.approx([18, 85], abs=4)


def test_observed_frames_join_the_objects_of_earlier_ones(memory):
    for at_s in range(3):
        memory.observe(scene(at_s, [("red", 0, 9)]), time=START.timestamp() + at_s)
    assert len(red_objects(memory)) == 1


def test_a_live_camera_goes_on_seeing_a_thing_whose_exemplar_was_forgotten(memory):
    for at_s, squares in enumerate([[], [("red", 0, 9)], []]):
        memory.observe(scene(at_s, squares), time=START.timestamp() + at_s)
    memory.forget(after=START.timestamp() + 0.5, before=START.timestamp() + 1.5)
    assert red_objects(memory) == []
    memory.observe(scene(3, [("red", 0, 9)]), time=START.timestamp() + 3)
    assert memory.ask("red square").sightings[0].offset_s == 3
