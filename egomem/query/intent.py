"""What a question asks for: a thing, an activity or a place; what about it; and within what limits."""

from dataclasses import dataclass, field, replace

from egomem.query.thing import Thing
from egomem.query.times import Period
from egomem.records import Asks, Kind, Understood, Which


@dataclass(frozen=True)
class Deed:
    """What was done with the thing that is asked for, as in "what did I put in the drawer"."""

    verb: str  # in -ing, with its particle
    preposition: str = ""
    other: Thing | None = None  # what follows the preposition, or what a tool was used on
    is_tool: bool = False

    def words(self, thing: str) -> str:
        other = f"the {self.other.words}" if self.other else ""
        parts = (other, "with", thing) if self.is_tool else (thing, self.preposition, other)
        return " ".join(filter(None, [self.verb, *parts]))


@dataclass(frozen=True)
class Intent:
    """A `scene` with no words asks where the camera was. An `activity` that has a `thing` may be either."""

    kind: Kind = "object"
    thing: Thing | None = None  # for `what`, the kind that is named
    words: str = ""  # of an activity, from its verb in -ing on; of a scene; or a taught name
    which: Which = "last"
    period: Period = field(default_factory=Period)
    place: str | None = None
    relation: "tuple[str, Intent] | None" = None  # before, after or while, and another event
    beyond: str | None = None  # the kind of question, where it is one that cannot be answered
    asks: Asks = "where"
    deed: Deed | None = None
    side: str | None = None  # before or after the deed, for where the thing lay then
    excluded_place: str | None = None
    caveats: tuple[str, ...] = ()  # about what was left out
    translation: str | None = None
    is_named: bool = True  # false for a foreign name, which the models may not know
    determiner: str | None = None  # the word before the thing's name, such as "my"
    usually: bool = False
    also: "tuple[Intent, ...]" = ()  # for the further things of a list

    @property
    def subject(self) -> str | None:
        named = self.thing or (self.deed.other if self.deed else None)
        return self.words or (named.alone if named else None)

    def understood(self) -> Understood:
        return Understood(
            kind=self.kind,
            subject=self.subject,
            which=self.which,
            after=self.period.after,
            before=self.period.before,
            place=self.place,
            relation=self._relation_words(),
            cannot_answer=self.beyond,
            asks=self.asks,
            excluded_place=self.excluded_place,
            translation=self.translation,
            determiner=self.determiner,
            usually=self.usually,
        )

    def _relation_words(self) -> str | None:
        if self.side and self.deed:
            verb, *rest = self.deed.verb.split()
            with_it = replace(self.deed, verb=verb).words(" ".join(["it", *rest]))  # "picking it up"
            return f"{self.side} {with_it if len(rest) < 2 else self.deed.words('it')}"
        if not self.relation:
            return None
        side, event = self.relation
        doing = {"object": "seeing the ", "scene": "being at the ", "activity": ""}[event.kind]
        return f"{side} {'first ' if event.which == 'first' else ''}{doing}{event.subject}"
