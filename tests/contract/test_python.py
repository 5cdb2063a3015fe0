"""The names and the calls of the library."""

import re
from contextlib import contextmanager
from inspect import signature

import pytest

import egomem
from egomem import Memory, Progress
from tests.conftest import ROOT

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


def documented_calls():
    """Each call in the reference's table of methods, with the names of its arguments."""
    table = (ROOT / "docs/reference.md").read_text("utf-8").partition("| `Memory` | Returns |")[2]
    first_cells = re.findall(r"^\| (.+?) \|", table.partition("\n\n")[0], re.M)
    return re.findall(r"`(\w+)\((.*?)\)`", " ".join(first_cells))


def test_the_exported_names_remain():
    assert set(EXPORTED) <= set(egomem.__all__)
    assert [name for name in EXPORTED if not isinstance(getattr(egomem, name), type)] == []


@pytest.mark.parametrize(("name", "base"), BASE_OF_ERROR.items())
def test_an_error_is_still_caught_as_its_base(name, base):
    assert issubclass(getattr(egomem, name), base)


def test_the_references_table_of_methods_is_read():
    assert len(documented_calls()) > 30


@pytest.mark.parametrize(("name", "written"), documented_calls(), ids=lambda each: each[:14])
def test_a_method_can_be_called_as_the_reference_writes_it(name, written):
    arguments = [each for each in written.split(", ") if each]
    by_position = [each for each in arguments if "=" not in each]
    by_keyword = dict(each.split("=") for each in arguments if "=" in each)
    method = signature(getattr(Memory, "__init__" if name == "Memory" else name))
    bound = method.bind("self", *by_position, **by_keyword).arguments
    assert [bound[each] for each in by_position] == by_position
    for keyword, default in by_keyword.items():
        assert default in ("", repr(method.parameters[keyword].default))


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
