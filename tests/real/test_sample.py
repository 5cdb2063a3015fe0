import json
import os
import subprocess
import sys
from datetime import datetime, timedelta

import numpy as np
import pytest

from egomem.pictures import overlaps
from tests.conftest import ROOT

SAMPLE = ROOT / "sample_data"
TRUTH = json.loads((SAMPLE / "truth.json").read_text())
START = datetime.fromisoformat(TRUTH["start"])


def overlap(first, second):
    return overlaps(np.array([first]), np.array([second]))[0, 0]


def assert_last_view(answer, name, until_s=99):
    assert answer.status == "seen"
    sighting = answer.sightings[0]
    in_view = {each["offset_s"]: each["objects"][name] for each in TRUTH["frames"] if name in each["objects"]}
    last_s = max(offset_s for offset_s in in_view if offset_s <= until_s)
    assert last_s - 2 <= sighting.offset_s <= last_s
    assert sighting.time == START + timedelta(seconds=sighting.offset_s)
    assert overlap(sighting.box, in_view[sighting.offset_s]["box"]) > 0.5


def test_the_keys_are_in_the_hallway_and_were_in_the_kitchen(walked):
    answer = walked.ask("where are my keys")
    assert_last_view(answer, "keys")
    assert [sighting.place for sighting in answer.sightings] == ["hallway", "kitchen"]
    assert_last_view(
        walked.ask("where are my keys", before=START + timedelta(seconds=20)), "keys", until_s=20
    )


@pytest.mark.parametrize("name", ["red mug", "blue mug", "wallet", "glasses"])
def test_things_are_found_by_name(walked, name):
    assert_last_view(walked.ask(f"where is my {name}"), name)


@pytest.mark.parametrize("photo", TRUTH["references"])
def test_each_photo_finds_its_own_object(walked, photo):
    answer = walked.ask(image=SAMPLE / photo)
    assert_last_view(answer, TRUTH["references"][photo]["object"])
    assert overlap(answer.subjects[0].box, TRUTH["references"][photo]["box"]) > 0.7


def test_the_umbrella_is_not_seen(walked):
    assert walked.ask("umbrella").status == "not_seen"


def test_a_mug_of_another_colour_is_not_claimed(walked):
    assert walked.ask("green mug").status != "seen"


WATCHED = """
import sys
from egomem import Memory

def refuse(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo", "socket.sendto"):
        print("network:", event)
        raise OSError(event)

sys.addaudithook(refuse)
memory = Memory(sys.argv[1], device="cpu")
memory.ingest(sys.argv[2])
print(memory.ask("mug").status, memory.ask(image=sys.argv[2]).status, "torch" in sys.modules)
"""


def test_once_the_models_are_cached_there_is_no_network_and_no_torch(walked, tmp_path):
    command = [sys.executable, "-c", WATCHED, tmp_path / "memory", SAMPLE / "red_mug.jpg"]
    trace = tmp_path / "trace"
    if sys.platform == "linux" and os.access("/usr/bin/strace", os.X_OK):  # sees compiled libraries too
        command = ["strace", "-f", "--seccomp-bpf", "-e", "trace=socket,connect", "-o", trace, *command]
    assert subprocess.run(command, capture_output=True, text=True, check=True).stdout == "seen seen False\n"
    assert not trace.exists() or "AF_INET" not in trace.read_text()


def test_wordings_of_one_question_get_one_answer(walked):
    wordings = "key", "WHERE ARE MY KEYS", "could you please tell me where i left my keys thanks"
    first, *others = (walked.ask(words).sightings for words in wordings)
    assert others == [first, first]
