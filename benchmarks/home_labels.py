"""The labels of one home, the questions that follow from them, and what counts as a right answer.

A home is a folder of short clips with a labels.json, which holds:

    things   by key, a `name`, and whether it is a `single` physical object
    absent   names of things that no clip shows
    clips    oldest first: `file`, `start`, the keys that `maybe` show and that are `held`, and `boxes`,
             which has for each key a list of tracks, each a box for every second
"""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import groupby, pairwise
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks.cutting import cut_out
from egomem import pictures
from egomem.records import Box, Sighting, Status
from egomem.search.findings import MAX_PICTURES

WHOLE_FRAME = 0, 0, 1, 1
DRAWN_AT_S = 2  # the other boxes of a track were carried over from this one
PHOTO_AT_S = DRAWN_AT_S - 0.01  # so that rounding cannot skip that frame
LONGER_THAN_A_CLIP = timedelta(seconds=10)
MIN_OVERLAP = 0.15  # low, because those boxes are rough
QUESTIONS_PER_THING = 3
MIN_ABSENT_CLIPS = 10
ANOTHER_OCCASION = timedelta(hours=2)


@dataclass(frozen=True)
class Question:
    thing: str
    clips: range  # that it is asked of
    last_clip: int | None  # the last of them with the thing, if any has it


class Home:
    def __init__(self, folder: Path) -> None:
        labels = json.loads((folder / "labels.json").read_text())
        self.folder = folder
        self.clips = labels["clips"]
        self.absent = labels["absent"]
        self.things = list(labels["things"])
        self.singles = [key for key, about in labels["things"].items() if about["single"]]
        self.names = {key: about["name"] for key, about in labels["things"].items()}
        self.names |= {name: name for name in self.absent}
        self.starts = [datetime.fromisoformat(clip["start"]) for clip in self.clips]
        self._numbers = {clip["file"]: number for number, clip in enumerate(self.clips)}

    def questions_in_words(self) -> Iterator[Question]:
        for name in self.absent:
            yield Question(name, range(len(self.clips)), None)
        for thing in self.things:
            yield from self._while_out_of_view(thing, 0)
            for clips in self._runs_without(thing):
                if clips.start == 0 and len(clips) >= MIN_ABSENT_CLIPS:
                    yield Question(thing, clips, None)

    def questions_by_photo(self) -> Iterator[Question]:
        """The photo is the thing's first view, so the clips of that occasion are left out."""
        for thing in self.singles:
            yield from self._while_out_of_view(thing, self.first_occasion(thing).clips.stop)
            longest = max(self._runs_without(thing), key=len, default=range(0))
            if len(longest) >= MIN_ABSENT_CLIPS:
                yield Question(thing, longest, None)

    def first_occasion(self, thing: str) -> Question:
        """Asked of all the clips until two hours after its first."""
        sightings = self._clips_with(thing)
        clips = range(sum(start <= self.starts[sightings[0]] + ANOTHER_OCCASION for start in self.starts))
        return Question(thing, clips, max(each for each in sightings if each in clips))

    def list_verdicts(self, listed: list[Sighting]) -> Iterator[dict[str, bool]]:
        """For each labelled thing."""
        for thing in self.things:
            clips = [self._numbers[each.source.name] for each in listed if self.surely_shows(thing, each)]
            twice = {"twice": len(clips) > 1} if clips and thing in self.singles else {}
            yield {"listed": bool(clips), "latest": self._clips_with(thing)[-1] in clips} | twice

    def first_view(self, thing: str) -> tuple[Path, Box]:
        clip = self.clips[self._clips_with(thing)[0]]
        return self.folder / clip["file"], tuple(clip["boxes"][thing][0][DRAWN_AT_S])

    def photo_of(self, thing: str, box: Box | None = None) -> Image.Image:
        """Its first view, or another box of that frame."""
        video, own_box = self.first_view(thing)
        return cut_out(video, PHOTO_AT_S, box or own_box)

    def times_of(self, question: Question) -> tuple[datetime, datetime]:
        first, last = self.starts[question.clips[0]], self.starts[question.clips[-1]]
        return first - timedelta(seconds=1), last + LONGER_THAN_A_CLIP

    def verdict(self, question: Question, status: Status, shown: list[Sighting]) -> dict[str, bool]:
        if question.last_clip is None:
            return {"false_claim": status == "seen", "said_not_seen": status == "not_seen"}
        is_right = [
            self.shows(question.thing, each) and self._numbers[each.source.name] >= question.last_clip
            for each in shown[:MAX_PICTURES]
        ]
        claims_the_thing = status == "seen" and self.shows(question.thing, shown[0])
        return {
            "found": claims_the_thing and is_right[0],
            "stale": claims_the_thing and not is_right[0],
            "wrong_thing": status == "seen" and not claims_the_thing,
            "denied": status == "not_seen",
            "first": any(is_right[:1]),
            "shown": any(is_right),
        }

    def labels_of(self, thing: str) -> Callable[[str, float, Box], float]:
        """How much a box at an offset of a file overlaps the thing. NaN if the clip only maybe shows it."""

        def overlap(file: str, offset_s: float, box: Box) -> float:
            clip = self.clips[self._numbers[file]]
            if thing in clip["maybe"]:
                return np.nan
            if thing not in clip["boxes"]:
                return 0.0
            tracks = np.float32(clip["boxes"][thing])
            second = min(round(offset_s), tracks.shape[1] - 1)
            labelled = tracks[:, [second, DRAWN_AT_S]].reshape(-1, 4)
            return float(pictures.overlaps(labelled, np.float32([box])).max())

        return overlap

    def shows(self, thing: str, sighting: Sighting) -> bool:
        """In a clip that only maybe shows the thing, no box can be called wrong."""
        overlap = self.labels_of(thing)(sighting.source.name, sighting.offset_s, sighting.box or (0, 0, 0, 0))
        return not overlap < MIN_OVERLAP

    def surely_shows(self, thing: str, sighting: Sighting) -> bool:
        return thing in self.clips[self._numbers[sighting.source.name]]["boxes"] and self.shows(
            thing, sighting
        )

    def _while_out_of_view(self, thing: str, first_clip: int) -> Iterator[Question]:
        """Asked at the ends of its longest absences, so that other footage follows the right answer."""
        sightings = [number for number in self._clips_with(thing) if number >= first_clip]
        absences = [range(seen + 1, again) for seen, again in pairwise([*sightings, len(self.clips)])]
        longest_first = sorted(filter(None, absences), key=len, reverse=True)
        for absence in longest_first[:QUESTIONS_PER_THING]:
            yield Question(thing, range(first_clip, absence.stop), absence.start - 1)

    def _clips_with(self, thing: str) -> list[int]:
        return [number for number, clip in enumerate(self.clips) if thing in clip["boxes"]]

    def _runs_without(self, thing: str) -> Iterator[range]:
        """Of clips that surely do not show it."""
        may_show = [thing in clip["boxes"] or thing in clip["maybe"] for clip in self.clips]
        for is_shown, run in groupby(range(len(self.clips)), may_show.__getitem__):
            numbers = list(run)
            if not is_shown:
                yield range(numbers[0], numbers[-1] + 1)
