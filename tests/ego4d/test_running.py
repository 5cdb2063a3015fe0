"""The three tasks from the command line, with the stand-in models."""

import ast
import json
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import egomem
from egomem import InputError, Memory
from egomem.ego4d.annotations import read_annotations
from tests.ego4d.formats import check_submission, frame_box, moment, query_set, question, write
from tests.footage import SQUARE, write_video
from tests.serving import command

RED_S = (2, 6), (20, 24)


@pytest.fixture
def run(memory, tmp_path):
    """Returns the report and the submission, which has been checked."""
    write_video(
        tmp_path / "clips/one.mp4", 30, [*(("red", *each) for each in RED_S), ("blue", 10, 14)], tags={}
    )
    write_video(tmp_path / "clips/deeper/two.mp4", 8, [("green", 1, 3)], tags={})
    (tmp_path / "clips/broken.mp4").write_text("no video")

    def run(task, annotations_by_clip, *options, **top):
        path, out = write(tmp_path / "a.json", annotations_by_clip, **top), tmp_path / "out/a.json"
        result = command("ego4d", task, path, tmp_path / "clips", "--out", out, "--json", *options)
        return json.loads(result.stdout) | {"said": result.stderr}, check_submission(task, path, out)

    return run


def test_every_question_is_answered_and_missing_clips_are_named(run, memory):
    odd = [question(None, 0, 0), question("???", 0, 1), question("Gdzie są moje klucze?", 0, 1)]
    report, _ = run(
        "nlq",
        {
            "one": {"language_queries": [question("Where is the blue square?", 10, 14), *odd]},
            "two": {"language_queries": [question("Where was the green square?", 1, 3)]},
            **{uid: {"language_queries": [question("Where is it?", 400, 401)]} for uid in ("gone", "broken")},
        },
    )
    assert (report["queries"], report["missing_clips"]) == (7, ["broken", "gone"])
    assert report["metrics"]["R@1 IoU=0.5"] == round(100 * 2 / 7, 2) and "2 of 4 clips" in report["said"]
    assert memory.recordings() == []


def test_a_visual_query_looks_only_before_its_frame(run):
    first, second = ([frame_box(each, SQUARE) for each in range(5 * a, 5 * b + 1)] for a, b in RED_S)
    sets = {
        "1": query_set(90, second[5], first),
        "2": query_set(149, second[5], second),
        "3": {"is_valid": False, "visual_crop": {}, "query_frame": -1},
    }
    report, _ = run("vq2d", {"one": {"query_sets": sets}}, version="2.0")
    assert report["metrics"] == {"tAP25": 100, "stAP25": 100, "recovery": 100, "success": 100}
    cut = {"1": query_set(13, second[5], []), "2": query_set(1, second[5], [])}
    report, submission = run("vq2d", {"one": {"query_sets": cut}, "gone": {"query_sets": cut}})
    assert report["metrics"] == {}
    assert submission["results"]["videos"][0]["clips"][0]["predictions"][0]["query_sets"]["1"]["score"] > 0.5


def test_each_clip_is_asked_for_every_label(run, tmp_path):
    red, green = "hold_/_move_red_things_(e.g._blue)", '"look_at_green"'
    labelled = {
        "one": {"labels": [moment(red, *each) for each in RED_S]},
        "two": {"labels": [moment(green, 1, 3)]},
    }
    report, submission = run("mq", labelled)
    assert report["metrics"]["mAP@0.3"] == 100
    assert {each["label"] for each in submission["detect_results"]["two"]} == {red, green}
    with pytest.raises(InputError, match="--labels"):
        run("mq", {"one": {}})
    assert run("mq", {"one": {}}, "--labels", write(tmp_path / "val.json", labelled))[0]["queries"] == 2


def test_a_stopped_run_goes_on_from_its_last_clip(run, monkeypatch, tmp_path):
    annotations = {uid: {"language_queries": [question("red square", 2, 6)]} for uid in ("one", "two")}
    ingest, ingested = Memory.ingest, []

    def fail_once_at_the_second(memory, path):
        ingested.append(path.stem)
        if ingested == ["one", "two"]:
            raise egomem.StoreError("The disk is full.")
        return ingest(memory, path)

    monkeypatch.setattr(Memory, "ingest", fail_once_at_the_second)
    with pytest.raises(egomem.StoreError):
        run("nlq", annotations)
    run("nlq", annotations)
    assert ingested == ["one", "two", "two"]
    assert sorted(each.name for each in (tmp_path / "out").iterdir()) == ["a.json", "ego4d-memory"]


def test_mistakes_are_explained_before_anything_is_ingested(run, tmp_path):
    nlq = write(tmp_path / "nlq.json", {"one": {"language_queries": [question("keys", 0, 1)]}})
    (tmp_path / "cut.json").write_text(nlq.read_text()[:40])
    (tmp_path / "other.json").write_text('{"videos": [{"video_uid": "a"}]}')
    for task, annotations, clips, out, message in (
        ("vq2d", "nlq.json", "clips", "new.json", "are for nlq, not vq2d"),
        ("mq", "nlq.json", "clips", "new.json", "are for nlq, not mq"),
        ("vq3d", "nlq.json", "clips", "new.json", "no task 'vq3d'"),
        ("nlq", "cut.json", "clips", "new.json", "cut off"),
        ("nlq", "other.json", "clips", "new.json", r"at videos\.0\.clips"),
        ("nlq", "none.json", "clips", "new.json", "cannot read it"),
        ("nlq", "nlq.json", "nowhere", "new.json", "such as one.mp4"),
        ("nlq", "nlq.json", "clips", "nlq.json", "holds no predictions"),
    ):
        with pytest.raises(InputError, match=message):
            command("ego4d", task, tmp_path / annotations, tmp_path / clips, "--out", tmp_path / out)
    assert not (tmp_path / "ego4d-memory").exists()


KEYS = st.sampled_from(["videos", "clips", "annotations", "video_uid", "clip_uid", "labels", "query_sets"])
VALUES = st.none() | st.floats() | st.text(max_size=3)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.recursive(VALUES, lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner)))
def test_any_json_gives_annotations_or_an_error_that_names_the_file(tmp_path, contents):
    (path := tmp_path / "a.json").write_text(json.dumps(contents))
    try:
        assert read_annotations(path, "mq").videos == contents["videos"] or contents["videos"]
    except InputError as error:
        assert str(error).startswith(str(path))


def test_only_the_public_api_is_used():
    files = Path(egomem.__file__).with_name("ego4d").glob("*.py")
    imports = [
        node
        for file in files
        for node in ast.walk(ast.parse(file.read_text()))
        if isinstance(node, ast.ImportFrom)
    ]
    own = [node for node in imports if node.module.startswith("egomem") and "ego4d" not in node.module]
    assert {node.module for node in own} == {"egomem"}
    assert {name.name for node in own for name in node.names} <= set(egomem.__all__)


def test_a_limit_in_a_question_that_rules_everything_out_still_leaves_a_guess(run):
    queries = [
        question(f"Where was the blue square {limit}?", 10, 14) for limit in ("in the garage", "in 2001")
    ]
    assert run("nlq", {"one": {"language_queries": queries}})[0]["metrics"]["R@5 IoU=0.5"] == 100
