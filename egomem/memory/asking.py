"""Questions about a memory's footage."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import date, datetime
from pathlib import Path

from egomem.clock import local_zone
from egomem.errors import InputError, StoreError
from egomem.memory.arguments import PathLike, Time, as_paths, time_range
from egomem.memory.base import Base, one_blas_thread, return_freed_memory
from egomem.models.vocabulary import place_names
from egomem.query.intent import Intent, understand
from egomem.query.times import Period, parse_day
from egomem.records import Answer, Sighting, Timeline

LEAD_S, TAIL_S, MAX_LEAD_S = 4.0, 3.0, 60.0  # of a clip, around its sighting


class Asking(Base):
    def ask(
        self,
        question: str | None = None,
        *,
        image: PathLike | Iterable[PathLike] | None = None,
        box: Sequence[float] | None = None,
        after: Time | None = None,
        before: Time | None = None,
        all: bool = False,
        near: Sequence[float] | None = None,
        radius: float | None = None,
    ) -> Answer:
        """When and where a thing, an activity or a place was last seen, or with `all` each time.

        `image` is one or more photos of a thing. `box` marks it in the first photo, as left, top, right,
        bottom, in fractions or pixels of the upright photo. Words beside a photo say which thing in it is
        meant. `near` is an x and a y, and keeps to frames that were taken within `radius` metres of there.
        """
        from egomem.search.answer import Query, answer
        from egomem.search.nearby import Near
        from egomem.sources.photos.reference import read_references

        photos = [] if image is None else as_paths(image)
        intent = self._understood(question or "", with_photo=bool(photos))
        period = intent.period & Period(*time_range(after, before))
        intent = replace(intent, period=period, which="all" if all else intent.which)
        query = Query(intent, read_references(photos, box), Near.of(near, radius))

        if not self._read(
            lambda reader: any(each.frames for each in reader.recordings) or reader.rows("notes", ["id"])
        ):
            raise StoreError(f"{self.path}: the memory is empty. Add footage with: egomem ingest VIDEO")
        self._backfill(period.after, period.before)
        with one_blas_thread():
            answered = self._read(
                lambda reader: answer(query, reader, lambda: self._models("cpu"), self._embed_sentence)
            )
        return_freed_memory()
        return answered

    def warm_up(self) -> None:
        """Load the models now, so that the first question does not wait for them."""
        from egomem.search.answer import warm_up

        warm_up(models := self._models("cpu"))
        models.preload(text=True)
        models.preload(text=False)
        self._backfill()

    def reject(self, answer: Answer, sighting: Sighting | None) -> None:
        """Say that a sighting was not the thing, so that later questions about it pass over that one.

        None takes back all that were rejected for the thing.
        """
        from egomem.store.taught import drop_rejections, rejection_row

        if not answer.key:
            raise InputError("That answer did not look for anything, so nothing in it can be rejected.")
        if sighting is None:
            drop_rejections(self._writer(), answer.key)
        elif any(each.id == sighting.recording_id for each in self.recordings()):
            self._writer().add("rejections", [rejection_row(answer.key, sighting)])

    def timeline(self, day: date | str | None = None) -> Timeline:
        """One day as episodes and notes. By default it is the last day that has any."""
        from egomem.search.scenes.timeline import timeline

        zone = local_zone()
        wanted = parse_day(day, datetime.now(zone)) if isinstance(day, str) else day
        with one_blas_thread():
            return self._read(lambda reader: timeline(wanted, zone, reader, lambda: self._models("cpu")))

    def clip(self, sighting: Sighting, path: PathLike) -> Path:
        """Save a sighting as an MP4, from its video, or from the stored frames when that is gone."""
        from egomem.player import Player

        player, target = Player(self._folder, sighting.recording_id), as_paths(path)[0].expanduser()
        first_s = (
            sighting.start_s
            if sighting.box is None
            else max(sighting.start_s, sighting.offset_s - MAX_LEAD_S)
        )
        player.cut(first_s - LEAD_S, sighting.offset_s, sighting.end_s + TAIL_S, target)
        if not player.has_video:
            self._progress.message(
                f"There is no video at {sighting.source}, so the clip shows the stored frames."
            )
        return target

    def _understood(self, question: str, *, with_photo: bool) -> Intent:
        from egomem.store.taught import read_names

        names = self._read(read_names).values()
        places = [*place_names(), *(each.name for each in names if each.kind == "place")]
        now = datetime.now(local_zone())
        return understand(question, now, places, [each.name for each in names], with_photo=with_photo)
