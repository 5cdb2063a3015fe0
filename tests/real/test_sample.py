import json
import os
import shutil
import subprocess
import sys
from dataclasses import replace
from datetime import datetime, timedelta

import numpy as np
import pytest
from PIL import Image, ImageOps

from egomem import Memory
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


@pytest.mark.parametrize("name", ["red mug", "blue mug", "wallet", "glasses", "phone"])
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

def refuse(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo", "socket.sendto"):
        print("network:", event)
        raise OSError(event)

sys.addaudithook(refuse)
"""


def assert_no_network(script, tmp_path):
    """Returns what the script printed."""
    command, trace = [sys.executable, "-c", WATCHED + script], tmp_path / "trace"
    if sys.platform == "linux" and os.access("/usr/bin/strace", os.X_OK):  # sees compiled libraries too
        command = [
            "strace",
            "-f",
            "--seccomp-bpf",
            "-e",
            "trace=connect,sendto,sendmsg,sendmmsg",
            "-o",
            trace,
            *command,
        ]
    printed = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True).stdout
    assert "network:" not in printed and (not trace.exists() or "AF_INET" not in trace.read_text())
    return printed


def test_once_the_models_are_cached_there_is_no_network_and_no_torch(walked, tmp_path):
    script = f"""
from egomem import Memory
memory, photo = Memory(device="cpu"), {str(SAMPLE / "red_mug.jpg")!r}
memory.ingest(photo)
memory.note("washed the mug")
answers = memory.ask("mug").status, memory.ask(image=photo).status, len(memory.recall("mug"))
print(*answers, "torch" in sys.modules)
"""
    assert assert_no_network(script, tmp_path) == "seen seen 1 False\n"


def test_rooms_history_and_surroundings(walked):
    assert [each.place for each in walked.timeline().episodes][:3] == ["kitchen", "living room", "hallway"]
    assert [each.place for each in walked.ask("keys", all=True).sightings] == ["hallway", "kitchen"]
    assert_last_view(there := walked.ask("my keys in the kitchen"), "keys", until_s=20)
    earlier = walked.ask("where were my keys before I was in the living room")
    assert (earlier.status, earlier.sightings[0].box) == ("unsure", there.sightings[0].box)
    glasses = walked.ask("glasses").sightings[0]
    assert (glasses.on, glasses.next_to, glasses.in_hand) == ("desk", "laptop", False)


def test_of_two_mugs_the_later_one_is_the_answer(walked):
    assert_last_view(walked.ask("where is my mug"), "blue mug")


def test_a_taught_name_means_that_very_mug(walked, tmp_path):
    memory = Memory(shutil.copytree(walked.path, tmp_path / "copy"))
    memory.teach("my mug", SAMPLE / "red_mug.jpg")
    assert_last_view(memory.ask("where is my mug"), "red mug")


def test_wordings_of_one_question_get_one_answer(walked):
    wordings = "key", "WHERE ARE MY KEYS", "could you please tell me where i left my keys thanks"
    first, *others = (walked.ask(words).sightings for words in wordings)
    assert others == [first, first]


def test_a_question_about_a_colour_is_answered_by_the_picture(walked):
    answer = walked.ask("what colour was the mug in the kitchen")
    assert answer.status == "unsure"
    assert_last_view(replace(answer, status="seen"), "red mug", until_s=20)


def test_a_description_counts_whole(walked):
    assert_last_view(walked.ask("the mug that is not blue"), "red mug")
    assert_last_view(walked.ask("where are my kyes"), "keys")
    assert_last_view(walked.ask("my iPhone"), "phone")
    assert walked.ask("the mug that has a cat on it").status != "seen"


def test_a_screenshot_means_the_thing_in_its_photo(walked):
    screen = Image.new("RGB", (540, 1170), "white")
    with Image.open(SAMPLE / "red_mug.jpg") as photo:
        screen.paste(ImageOps.fit(photo, (500, 500)), (20, 160))
    assert_last_view(walked.ask(image=screen), "red mug")


def test_a_short_name_finds_its_longer_one(walked):
    assert walked.ask("where is the remote").status == walked.ask("wo ist die Fernbedienung").status == "seen"


def test_not_it_takes_the_whole_mug_and_a_pick_holds(walked, tmp_path):
    memory = Memory(shutil.copytree(walked.path, tmp_path / "copy"), device="cpu")
    memory._work._models = walked._work._models
    blue = memory.ask("where is my mug")
    memory.pick(replace(blue, sightings=blue.sightings[:1], candidates=()), None)
    again = memory.ask("where is my mug")
    assert {each.place for each in again.sightings if each.confidence >= 0.5} <= {"kitchen"}
    assert_last_view(memory.pick(again, 1), "red mug")
