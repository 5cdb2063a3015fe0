"""What a question asks for: a thing, an activity or a place; what about it; and within what limits."""

from dataclasses import dataclass, field

from egomem.query.thing import Thing
from egomem.records import Asks, Kind, Period, Understood, Which


@dataclass(frozen=True)
class Intent:
    """A `scene` with no words asks where the camera was. An `activity` that has a `thing` may be either."""

    kind: Kind = "object"
    thing: Thing | None = None
    words: str = ""  # of an activity, from its verb in -ing on; of a scene; or a taught name
    which: Which = "last"
    period: Period = field(default_factory=Period)
    place: str | None = None
    relation: "tuple[str, Intent] | None" = None  # before, after or while, and another event
    cannot_answer: str | None = None  # the kind of question, where it is one that cannot be answered
    asks: Asks = "where"
    action: str = ""  # the activity whose moment answers a "what", such as "putting something in the drawer"
    excluded_place: str | None = None
    caveats: tuple[str, ...] = ()  # about what was left out
    translation: str | None = None
    is_named: bool = True  # false for a foreign name, which the models may not know
    determiner: str | None = None  # the word before the thing's name, such as "my"
    as_typed: Thing | None = None  # where `thing` has a mended spelling
    usually: bool = False
    handled: bool = False  # it asks for what was in the hand; `thing` is then a landmark
    also: "tuple[Intent, ...]" = ()  # for the further things of a list
    limit: int | None = None  # of sightings and candidates together, where the caller has set one

    @property
    def subject(self) -> str | None:
        return self.words or (self.thing.alone if self.thing else None)

    def understood(self) -> Understood:
        return Understood(
            kind=self.kind,
            subject=self.subject,
            which=self.which,
            after=self.period.after,
            before=self.period.before,
            place=self.place,
            relation=self._relation_words(),
            cannot_answer=self.cannot_answer,
            asks=self.asks,
            excluded_place=self.excluded_place,
            translation=self.translation,
            determiner=self.determiner,
            usually=self.usually,
            handled=self.handled,
        )

    def _relation_words(self) -> str | None:
        if not self.relation:
            return None
        side, event = self.relation
        doing = {"object": "seeing the ", "scene": "being at the ", "activity": ""}[event.kind]
        return f"{side} {'first ' if event.which == 'first' else ''}{doing}{event.subject}"
