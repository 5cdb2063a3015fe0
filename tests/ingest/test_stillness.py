from datetime import timedelta

import numpy as np

from egomem.ingest.stillness import worth_keeping
from egomem.records import Frame
from tests.footage import START, write_video


def kept_offsets(draw, seconds):
    random = np.random.default_rng(0)
    desk = random.integers(60, 200, (18, 32, 3)).repeat(40, axis=0).repeat(40, axis=1)

    def frames():
        for at_s in range(seconds):
            pixels = desk + random.integers(-10, 11, (720, 1280, 1))  # a sensor's noise
            draw(pixels, at_s)
            yield Frame(at_s, pixels.astype(np.uint8))

    return [each.frame.offset_s for each in worth_keeping(frames(), float)]


def test_a_small_dull_thing_put_down_and_taken_away_is_noticed():
    def draw(pixels, at_s):
        pixels[303:319, 505:521] -= 30 * (5 <= at_s < 9)

    assert kept_offsets(draw, 14) == [0, 4, 5, 8, 9, 13]


def test_a_long_still_run_keeps_a_frame_every_half_minute():
    assert kept_offsets(lambda pixels, at_s: None, 35) == [0, 30, 34]


def test_a_thing_in_a_still_picture_is_last_seen_when_it_goes(memory, tmp_path):
    (recording,) = memory.ingest(write_video(tmp_path / "a.mp4", 100, [("red", 10, 80)], moving=False)).added
    assert recording.frames < 10
    (sighting,) = memory.ask("red square").sightings
    assert (sighting.start_s, sighting.offset_s) == (10, 80)
    assert memory.ask("red square", before=START + timedelta(seconds=60)).sightings[0].offset_s >= 30
