"""The released names, signatures and dataclasses of the library."""

from contextlib import contextmanager
from dataclasses import MISSING, fields
from inspect import Parameter, signature

import pytest

import egomem
from egomem import Memory, Progress

EXPORTED = [
    "Answer",
    "EgomemError",
    "IngestError",
    "IngestReport",
    "InputError",
    "Memory",
    "ModelError",
    "Note",
    "Pose",
    "Progress",
    "Recording",
    "Sighting",
    "StoreError",
]


BASE_OF_ERROR = {
    "EgomemError": Exception,
    "InputError": egomem.EgomemError,
    "ModelError": egomem.EgomemError,
    "StoreError": egomem.EgomemError,
    "IngestError": egomem.InputError,
}


# As in a `def`, less `self` and the types.
SIGNATURES = {
    "Memory.__init__": "path=None, *, model=None, device='auto', progress=None",
    "Memory.ingest": (
        "paths, *, start=None, tz=None, local_header=False, speed=None, gpx=None, poses=None, up=None, "
        "topics=(), speech=False, detector=None, quality='balanced', again=False, dry_run=False, "
        "by_folder=False"
    ),
    "Memory.watch": (
        "folder, *, tz=None, local_header=False, speech=False, detector=None, quality='balanced', settle_s=20"
    ),
    "Memory.observe": (
        "frame, *, time=None, pose=None, gps=None, camera='camera', action=None, reward=None, done=None, "
        "state=None"
    ),
    "Memory.feed": "camera='camera', *, quality='balanced', queue=8",
    "Memory.follow": "camera, *, quality='balanced'",
    "Memory.ask": (
        "question=None, *, image=None, box=None, after=None, before=None, all=False, near=None, radius=None, "
        "explain=None, recording=None, limit=None, kind=None"
    ),
    "Memory.pick": "answer, number",
    "Memory.understand": "question",
    "Memory.warm_up": "",
    "Memory.things": "place=None, after=None, before=None",
    "Memory.confirm": "object_id, name=None, *, replace=False",
    "Memory.corrections": "",
    "Memory.undo": "correction_id=None",
    "Memory.reject": "answer, sighting=Ellipsis, *, undo=False",
    "Memory.clip": "sighting, path",
    "Memory.timeline": "day=None, *, digest=True",
    "Memory.note": "text, *, at=None, importance=5, kind='observation'",
    "Memory.notes": "*, kind=None, after=None, before=None, limit=None",
    "Memory.recall": "question, *, kind=None, limit=5",
    "Memory.teach": "name, photos=(), *, box=None, place=False, at=None, recording=None",
    "Memory.names": "",
    "Memory.replay": "n, seed=None",
    "Memory.action_values": "frame=None, k=11, *, state=None",
    "Memory.novelty": "frame=None, k=10, *, state=None, camera='camera'",
    "Memory.export": "folder, per_class=None",
    "Memory.recordings": "",
    "Memory.retime": "recording, *, start=None, shift=None, tz=None",
    "Memory.forget": (
        "recording=None, *, after=None, before=None, older_than=None, note=None, name=None, kind=None, "
        "confirm=None"
    ),
    "Memory.retain": "*, days=None, gigabytes=None, thin_after=None",
    "Memory.pause": "length=None",
    "Memory.resume": "",
    "Memory.backup": "path",
    "Memory.restore": "path",
    "Memory.health": "*, repair=False, discard=False",
    "Progress.message": "text",
    "Progress.task": "label, total, unit",
    "IngestError.__init__": "report",
    "Answer.to_dict": "",
    "Sighting.to_dict": "",
    "Note.to_dict": "",
    "Note.is_spoken_in": "span",
    "Recording.to_dict": "",
    "Recording.is_erased": "offset_s, until_s=None",
    "Recording.kept_around": "at_s, first_s, last_s",
    "Recording.work_s": "offset_s",
    "Recording.elapsed_s": "offset_s",
    "Recording.time_at": "offset_s",
    "Recording.offset_after": "elapsed_s",
    "Recording.with_private": "gaps_s",
    "Recording.with_holes": "",
    "Recording.with_pass": "name, until_s",
    "Recording.without_extra_passes": "",
}

# In positional order. `...` is a default that is made afresh for each value.
DATACLASSES = {
    "Answer": (
        "status, sightings, coverage, later_guess=None, understood=..., subjects=(), notes=(), caveats=(), "
        "calibrated=True, rejected=0, key='', candidates=(), reply=None, explanation=None, sheet=None, "
        "also=(), usual=None"
    ),
    "Sighting": (
        "recording_id, source, offset_s, time, start_s, end_s, confidence, box, image, place, gps, pose, "
        "time_is_guess, since, until, on=None, next_to=None, in_hand=False, label=None, object_id=None, "
        "closeup=None, ending=None, inside=None, gone_by=None, handled=False, with_someone=False, "
        "thing_id=None, track=()"
    ),
    "Recording": (
        "id, source, start, start_from, duration_s, size, gps=None, pace=(), parts=(), file_bytes=0, "
        "stored_until_s=None, frames=0, complete=False, erased_s=(), topic=None, run=None, live=False, "
        "passes_s=(), private_s=(), ingested=None"
    ),
    "IngestReport": (
        "added=(), known=(), failures=(), left_out=0, expired=..., notes=0, detections=0, thinned=0"
    ),
    "Note": (
        "id, text, time, kind='observation', importance=5, recalled=None, recording_id=None, offset_s=None, "
        "end_s=None"
    ),
    "Pose": "frame, x, y, z, yaw",
}


def written(name, default):
    return name if default is Parameter.empty else f"{name}={default!r}"


def test_the_exported_names_remain():
    assert set(EXPORTED) <= set(egomem.__all__)
    assert [name for name in EXPORTED if not isinstance(getattr(egomem, name), type)] == []


@pytest.mark.parametrize(("name", "base"), BASE_OF_ERROR.items())
def test_an_error_is_still_caught_as_its_base(name, base):
    assert issubclass(getattr(egomem, name), base)


@pytest.mark.parametrize(("method", "released"), SIGNATURES.items(), ids=list(SIGNATURES))
def test_a_method_still_takes_its_arguments(method, released):
    owner, name = method.split(".")
    _, *parameters = signature(getattr(getattr(egomem, owner), name)).parameters.values()
    by_position, _, by_keyword = released.partition("*")
    by_position = [each for each in by_position.split(", ") if each]
    by_keyword = [each for each in by_keyword.split(", ") if each]

    def of_kind(kind):
        return [written(each.name, each.default) for each in parameters if each.kind == kind]

    # A required argument may become optional.
    now_by_position = [
        now if "=" in then else now.partition("=")[0]
        for now, then in zip(of_kind(Parameter.POSITIONAL_OR_KEYWORD), by_position, strict=False)
    ]
    assert now_by_position == by_position
    assert [each for each in of_kind(Parameter.KEYWORD_ONLY) if each in by_keyword] == by_keyword
    assert {each.name for each in parameters if each.default is Parameter.empty} <= set(by_position)


@pytest.mark.parametrize(("name", "released"), DATACLASSES.items(), ids=list(DATACLASSES))
def test_a_dataclass_keeps_its_fields_in_order(name, released):
    def as_written(field):
        if field.default_factory is not MISSING:
            return f"{field.name}=..."
        return field.name if field.default is MISSING else written(field.name, field.default)

    then = released.split(", ")
    all_fields = fields(getattr(egomem, name))
    assert [as_written(each) for each in all_fields if not each.kw_only][: len(then)] == then
    assert {as_written(each) for each in all_fields if "=" not in as_written(each)} <= set(then)


def test_a_partly_failed_ingest_carries_its_report(memory, files):
    with pytest.raises(egomem.IngestError) as raised:
        memory.ingest(["walk.mp4", "missing.mp4"])
    assert (len(raised.value.report.added), len(raised.value.report.failures)) == (1, 1)


def test_a_subclass_of_progress_is_told_and_the_library_prints_nothing(memory, files, capsys):
    units, amounts, messages = [], [], []

    class Listening(Progress):
        def message(self, text):
            messages.append(text)

        @contextmanager
        def task(self, label, total, unit):
            units.append(unit)
            yield amounts.append

    listening = Memory(memory.path, progress=Listening())
    listening.ingest("walk.mp4")
    listening.ingest("walk.mp4", poses="poses.csv")  # too late for poses, which it says
    assert "seconds" in units
    assert set(units) <= {"bytes", "seconds", "steps"}
    assert amounts and messages
    assert capsys.readouterr() == ("", "")
