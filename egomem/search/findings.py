"""What a search finds, before any picture is drawn."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from egomem.models.calibration import SEEN
from egomem.records import Box, Kind, Objects, Span, Status, Subject, Which

MAX_SIGHTINGS = 3
MAX_PICTURES = 6  # sightings and candidates together: what a person takes in at a glance
SIGHTING_GAP_S = 10.0  # views further apart are separate sightings
MAX_OCCURRENCES = 200
FILLER = 0.2  # a find below this confidence only fills a limit up, and is no reason to say "not sure"


@dataclass(frozen=True)
class Find:
    span: Span
    offset_s: float  # of the frame to show
    confidence: float
    box: Box | None = None
    label: str | None = None
    place: str | None = None  # where that is known already
    exemplar: Objects | None = field(default=None, compare=False)  # one row: its clearest view
    trail: Mapping[float, Box] = field(default_factory=dict, compare=False)  # its box at each offset
    thing_id: int | None = field(default=None, compare=False)

    @property
    def time(self) -> float:
        return self.span.recording.timestamp_at(self.offset_s)

    @property
    def began(self) -> float:
        return self.span.recording.timestamp_at(self.span.first_s)


@dataclass(frozen=True)
class Outcome:
    status: Status
    finds: list[Find] = field(default_factory=list)
    later_guess: Find | None = None
    searched_all: bool = True
    candidates: list[Find] = field(default_factory=list)  # other things that might be meant, best first
    kind: Kind = "object"
    key: str = ""  # under which rejected sightings are filed
    name: str = ""  # what a pick would teach
    subjects: Sequence[Subject] = ()
    taught: bool = False
    caveat: str | None = None
    calibrated: bool = True
    history: list[Find] = field(default_factory=list)  # all that is known of the answer's thing

    @property
    def confidence(self) -> float:
        return max((each.confidence for each in (*self.finds, *self.candidates)), default=0.0)

    def cut_to(self, limit: int) -> "Outcome":
        """With that many finds and candidates together."""
        finds = self.finds[:limit]
        return replace(self, finds=finds, candidates=self.candidates[: limit - len(finds)])


def chosen(newest_first: list[Find], which: Which, limit: int | None = None) -> Outcome:
    """Decide for an activity, a place or a detector's class, from all its occurrences, doubtful ones too.

    With a limit, those that are not in the answer become its candidates.
    """
    outcome = _decided([find for find in newest_first if find.confidence >= FILLER], which)
    if limit is None:
        return outcome
    others = (find for find in newest_first if find not in outcome.finds)
    return replace(outcome, candidates=sorted(others, key=lambda find: -find.confidence))


def _decided(newest_first: list[Find], which: Which) -> Outcome:
    sure = [find for find in newest_first if find.confidence >= SEEN]
    if not sure:
        guesses = sorted(newest_first, key=lambda find: -find.confidence)[:MAX_SIGHTINGS]
        return Outcome("unsure" if guesses else "not_seen", guesses)
    if which == "first":
        return Outcome("seen", sure[-1:])
    if which == "all":
        return Outcome("seen", sure[:MAX_OCCURRENCES], searched_all=len(sure) <= MAX_OCCURRENCES)
    later = max(newest_first[: newest_first.index(sure[0])], key=lambda find: find.confidence, default=None)
    return Outcome("seen", sure[:MAX_SIGHTINGS], later)
