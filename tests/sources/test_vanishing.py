"""A card that is pulled during an ingest must not leave a recording that passes for complete."""

import errno
import io
import os
import shutil
from datetime import UTC, timedelta
from pathlib import Path

import pytest
from PIL import Image

from egomem import IngestError, InputError
from egomem.ingest import pipeline
from egomem.sources.base import Sampling
from egomem.sources.metadata.hints import Hints
from egomem.sources.photos import album
from egomem.sources.survey import survey
from tests.bags import Messages
from tests.footage import START, scene, write_video

SECONDS = 40


def write_photos(folder, dated=True):
    folder.mkdir()
    for at in range(SECONDS):
        name = f"{START + timedelta(seconds=at):%Y%m%d_%H%M%S}" if dated else at
        Image.fromarray(scene(at, [("red", 35, 35)], (160 + at, 90))).save(folder / f"{name}.jpg")


def write_bag(folder, storage):
    ros, zero_s = Messages(), START.timestamp()
    ros.write(
        folder, [("/cam", zero_s + at, ros.image(zero_s + at, scene(at))) for at in range(SECONDS)], storage
    )


CARDS = {
    "mp4": lambda card: write_video(card / "a.mp4", SECONDS),
    "ts": lambda card: write_video(card / "a.ts", SECONDS),
    "photos": write_photos,
    "mcap": lambda card: write_bag(card, "MCAP"),
    "db3": lambda card: write_bag(card, "SQLITE3"),
}


def cut_every_file(card):
    for path in card.iterdir():
        os.truncate(path, path.stat().st_size // 3)


@pytest.mark.parametrize("pull", [shutil.rmtree, cut_every_file])
@pytest.mark.parametrize("kind", CARDS)
def test_a_source_that_vanishes_says_so(tmp_path, kind, pull):
    CARDS[kind](card := tmp_path / "card")
    (source,) = survey([card], Hints(UTC), []).sources
    frames = source.frames(Sampling(160))
    next(frames)
    pull(card)
    with pytest.raises(InputError, match=r"card.*vanished.*same command again"):
        list(frames)


def test_a_read_error_is_not_the_end_of_a_video(tmp_path, monkeypatch):
    path = write_video(tmp_path / "a.mp4", 200)
    (source,) = survey([path], Hints(UTC), []).sources
    is_pulled = False

    class Card(io.FileIO):
        def read(self, size=-1):
            if is_pulled:
                raise OSError(errno.EIO, os.strerror(errno.EIO))
            return super().read(size)

    monkeypatch.setattr(Path, "open", lambda path, mode: Card(path))
    frames = source.frames(Sampling(160))
    next(frames)
    is_pulled = True
    with pytest.raises(InputError, match=r"a\.mp4: it vanished"):
        list(frames)


@pytest.mark.parametrize("lost", [(), (0, 30), (0, 39)])
@pytest.mark.parametrize("dated", [True, False])
def test_photos_are_resumed_even_if_some_never_come_back(memory, tmp_path, monkeypatch, dated, lost):
    write_photos(card := tmp_path / "card", dated)
    photos, read_photo = sorted(card.iterdir(), key=lambda path: int(path.stem)), album.read_photo

    def pull_the_card(path, sampling):
        if path == photos[30]:
            card.rename(tmp_path / "away")
        return read_photo(path, sampling)

    with monkeypatch.context() as patched, pytest.raises(IngestError, match="vanished"):
        patched.setattr(album, "read_photo", pull_the_card)
        patched.setattr(pipeline, "COMMIT_EVERY_S", 0)
        memory.ingest(card, speed=1)
    assert [each.complete for each in memory.recordings()] == [False]
    (tmp_path / "away").rename(card)
    for number in lost:
        photos[number].unlink()
    memory.ingest(card, speed=1)
    assert [(each.complete, each.frames) for each in memory.recordings()] == [(True, SECONDS - bool(lost))]
    assert memory.ask("red square").sightings[0].offset_s == 35


def test_a_video_that_grows_has_not_vanished(tmp_path):
    whole = write_video(path := tmp_path / "a.ts", SECONDS).read_bytes()
    path.write_bytes(whole[: len(whole) // 2])
    (source,) = survey([path], Hints(UTC), []).sources
    path.write_bytes(whole)
    assert len(list(source.frames(Sampling(160)))) == SECONDS
