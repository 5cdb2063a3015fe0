import os
import signal
import subprocess
import sys
import time
from datetime import timedelta
from itertools import islice, pairwise

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from egomem import InputError, Pose, StoreError
from egomem.sources.live.stream import public_name
from tests.conftest import ROOT
from tests.footage import START, scene
from tests.rtsp import PASSWORD, Camera

RED = scene(0, [("red", 0, 0)])


def test_an_observed_frame_can_be_asked_about_at_once(memory):
    memory.observe(RED, time=START, pose=Pose("map", 1, 2, 0, 0.5))
    memory.observe(
        Image.fromarray(scene(1)), time=START.timestamp() + 1, pose={"frame": "map", "x": 9, "y": 9}
    )
    answer = memory.ask("red square")
    assert (answer.sightings[0].time, answer.sightings[0].pose) == (START, Pose("map", 1, 2, 0, 0.5))
    assert answer.coverage.complete and [each.frames for each in memory.recordings()] == [2]
    assert memory.health().problems == ()


def test_observing_goes_on_after_a_clock_jump_and_after_forgetting(memory):
    first = memory.observe(RED, time=START)
    assert memory.observe(RED, time=START - timedelta(hours=1)).id != first.id
    memory.forget(before=START)
    memory.observe(RED, time=START + timedelta(hours=1))
    assert [each.start for each in memory.recordings()] == [START + timedelta(hours=1)]


@pytest.mark.parametrize(
    ("frame", "options"),
    [
        (RED / 255, {}),
        (RED.transpose(2, 0, 1), {}),
        (None, {}),
        (RED[:0], {}),
        (RED, {"pose": {"x": 1}}),
        (RED, {"pose": Pose("map", np.nan, 0, 0, 0)}),
        (RED, {"time": 12.5}),
    ],
)
def test_a_bad_observation_is_refused(memory, frame, options):
    with pytest.raises(InputError):
        memory.observe(frame, **options)
    assert not memory.path.exists()


@pytest.fixture
def camera():
    with Camera() as camera:
        yield camera
        camera.hang_up.set()
        camera.shutdown()


def wait_until_seen(memory, colour):
    for _ in range(300):
        try:
            if (answer := memory.ask(f"{colour} square")).status == "seen":
                return answer.sightings[0]
        except StoreError:  # nothing is stored yet
            pass
        time.sleep(0.2)
    pytest.fail(f"the {colour} square was never remembered")


def test_a_stream_is_followed_through_a_dropout_and_its_password_stays_secret(memory, camera):
    camera.colour = "red"
    command = [sys.executable, "-m", "tests.standin", "watch", camera.url]
    with subprocess.Popen(
        command, cwd=ROOT, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ) as watch:
        try:
            wait_until_seen(memory, "red")
            camera.hang_up.set()
            while camera.plays < 2 and watch.poll() is None:
                time.sleep(0.1)
            camera.colour = "green"
            assert (
                str(wait_until_seen(memory, "green").source) == f"live:127.0.0.1:{camera.server_address[1]}"
            )
        finally:
            watch.send_signal(signal.SIGINT)
        printed = watch.communicate()[0]
    assert watch.returncode == 0 and "Reconnecting" in printed and PASSWORD not in printed
    assert not any(
        PASSWORD.encode() in path.read_bytes() for path in memory.path.rglob("*") if path.is_file()
    )


def test_slow_models_drop_frames_rather_than_queue_them(memory, camera, monkeypatch):
    monkeypatch.setitem(os.environ, "STANDIN_DELAY_S", "2")
    *_, recording = islice(memory.follow(camera.url), 3)
    offsets_s = [each.offset_s for each in memory.player(recording.id).frames()]
    assert len(offsets_s) == 3 and all(later - earlier > 1.5 for earlier, later in pairwise(offsets_s))


@pytest.mark.parametrize("command", ["watch", "ingest"])
def test_a_refusal_does_not_show_the_password(egomem, camera, command):
    result = egomem(command, camera.url.replace(PASSWORD, "wr0ng"))
    assert (result.returncode, result.stderr.count("\n")) == (2, 1) and "wr0ng" not in result.stderr


def test_a_webcam_is_read_through_opencv(memory, monkeypatch):
    class Webcam:
        def __init__(self, number):
            assert number == 2

        def read(self):
            time.sleep(0.05)
            return True, RED[..., ::-1].copy()

        def release(self):
            pass

    monkeypatch.setattr(cv2, "VideoCapture", Webcam)
    assert str(next(memory.follow("/dev/video2")).source) == "live:webcam2"
    assert memory.ask("red square").status == "seen"


@given(
    st.text("ab1:/@?#%", max_size=8), st.sampled_from(["u:{}@cam", "u:{}@cam:554/a", "cam/pw={}", "cam?k={}"])
)
def test_no_part_of_a_password_is_in_a_cameras_name(password, form):
    assert public_name("rtsp://" + form.format(password)) in ("cam", "cam:554", "stream")
