"""Make sightings without a memory."""

from dataclasses import replace
from datetime import timedelta
from pathlib import Path

from PIL import Image

from egomem import Sighting
from tests.footage import START
from tests.standin import COLOURS, GREY


def sighting_at(offset_s, **changes):
    time = START + timedelta(seconds=offset_s)
    plain = Sighting(
        recording_id="0123456789ab",
        source=Path("walk.mp4"),
        offset_s=offset_s,
        time=time,
        start_s=offset_s,
        end_s=offset_s,
        confidence=0.9,
        box=(0.2, 0.2, 0.4, 0.4),
        image=Path("frame.jpg"),
        place=None,
        gps=None,
        pose=None,
        time_is_guess=False,
        since=time,
        until=time,
        object_id=f"{offset_s:08}ffffffff",
    )
    return replace(plain, **changes)


def pictured(folder, colour, offset_s, **changes):
    """Its frame is grey, and its close-up is all of that colour."""
    image, closeup = folder / f"{colour}.jpg", folder / f"{colour}-closeup.jpg"
    Image.new("RGB", (320, 180), GREY).save(image)
    Image.new("RGB", (60, 60), COLOURS[colour]).save(closeup)
    return sighting_at(offset_s, image=image, closeup=closeup, **changes)
