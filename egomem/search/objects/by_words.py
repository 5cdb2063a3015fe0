"""The evidence that an object is the thing that some words describe."""

import numpy as np

from egomem.models.bundle import Models
from egomem.models.calibration import Evidence, Way, log_sum_exp, probabilities
from egomem.models.colour import COLOUR_NAMES, signatures_named
from egomem.models.regions import thresholds
from egomem.models.scene.thresholds import CONTRADICTED
from egomem.models.synonyms import Closeness
from egomem.models.vocabulary import caption
from egomem.query.english import singular
from egomem.query.thing import Thing
from egomem.records import Floats, Looks, Objects
from egomem.things.likeness import Likeness

MAX_WORDINGS = 3
RULED_OUT, CONTRADICTS_STEEPLY = 10.0, 1.5  # in log-odds, and enough for a plain view; for each logit
RIVALS_TEMPERATURE = 2.0  # so that several rivals count, and not only the best

_COLOUR_CARRIERS = ("object", "bag", "bottle")  # averaged, so that the colour is what differs
ENOUGH_COLOUR = 0.7  # overlap with a plain patch, which is that of a box half filled with the colour


class WordsTarget:
    way: Way = "words"

    def __init__(self, thing: Thing, models: Models) -> None:
        self._models = models
        names_a_kind = not (thing.modifiers or thing.rest or thing.detail)
        # Things that come in numbers are listed in the plural, and the models know them better that way.
        head = next((form for form in (f"{thing.head}s", f"{thing.head}es") if form in models.things), None)
        head = head if head and singular(head) == thing.head else thing.head
        asked, phrases = models.embed_captions(list(dict.fromkeys([thing.described(head), head])))

        closeness = Closeness.of(asked, phrases, models)
        # A computer mouse is a mouse, and a frying pan a pan.
        is_a_sort = np.array([each.endswith(f" {head}") for each in models.things]) & names_a_kind
        is_other_name = closeness.reaches("other_name").any(axis=0) | is_a_sort
        is_rival = ~is_other_name & ~closeness.reaches("related")[0]
        self._scene_rivals = models.things_for_scene[is_rival]

        # Other names of a bare noun are as good as it; for "red mug" they would let any mug in.
        cosines = closeness.by_regions[0]
        nearest = np.argsort(-cosines - is_other_name)[:MAX_WORDINGS]
        others = nearest[is_other_name[nearest] & (cosines[nearest] < 0.999) & (len(asked) == 1)]
        self._region_wordings = np.concatenate([asked, models.things_for_regions[others]])[:MAX_WORDINGS]
        self._scene_wordings = np.concatenate([phrases[:1], models.things_for_scene[others]])
        self._handicaps = np.zeros(len(self._region_wordings), np.float32)
        self._handicaps[1 : len(asked)] = thresholds.HEAD_HANDICAP

        self._bare, self._marked = phrases[-1], phrases[0] if thing.is_marked_out else None
        self._negated = models.embed_captions([thing.as_it_is_not(head)])[1][0] if thing.negated else None

        named = thing.modifiers.replace("gray", "grey").split()
        self._colours = [colour for colour in COLOUR_NAMES if colour in named]

    def query(self, around: Objects) -> Floats:
        """Without what all captions share, which would pick the objects that suit any words."""
        return np.asarray(self._scene_wordings[0] - self._scene_rivals.mean(axis=0), np.float32)

    def logits(self, regions: Floats) -> Floats:
        """By the region model."""
        scores = self._models.regions.scores(regions, self._region_wordings) - self._handicaps
        return np.asarray(scores.max(axis=1), np.float32)

    def lead(self, looks: Looks | Objects) -> Floats:
        """How far the scene model puts these words ahead of the listed things."""
        return self._by_scene(looks.scenes) - self._rivals(looks.scenes)

    def evidence(self, objects: Objects, likeness: Likeness) -> Evidence:
        return {
            "scene": self._by_scene(objects.scenes),
            "rivals": self._rivals(objects.scenes),
            "usual": np.repeat(
                self._by_scene(likeness.usual_scene[None]), len(objects)
            ),  # some words suit all
            "region": self.logits(objects.regions),
            **self._colour_evidence(objects),
        }

    def against(self, objects: Objects) -> Floats:
        """In log-odds: for suiting what the thing is said not to be, or not what is said to mark it out.

        Both go by the lead over the bare name, since any box suits "the box that says cables" well.
        """
        doubt = np.zeros(len(objects), np.float32)
        if self._negated is not None:
            doubt += probabilities(self._models.scene_scores(objects.scenes, self._negated - self._bare))
        if self._marked is not None:
            lead = self._models.scene_scores(objects.scenes, self._marked - self._bare)
            doubt += probabilities(CONTRADICTS_STEEPLY * (CONTRADICTED - lead))
        return np.asarray(RULED_OUT * doubt, np.float32)

    def _by_scene(self, scenes: Floats) -> Floats:
        return np.asarray(self._models.scene_scores(scenes, self._scene_wordings).max(axis=1))

    def _rivals(self, scenes: Floats) -> Floats:
        logits = self._models.scene_scores(scenes, self._scene_rivals)
        return RIVALS_TEMPERATURE * log_sum_exp(logits / RIVALS_TEMPERATURE)

    def _colour_evidence(self, objects: Objects) -> Evidence:
        """Against other things a blue mug makes a fine "red mug", so a colour is judged by itself too."""
        if not self._colours:
            nothing = np.zeros(len(objects), np.float32)
            return {"colour_name": nothing, "colour_pixels": nothing}
        logits = self._models.scene_scores(objects.scenes, colour_vectors(self._models))
        named = [COLOUR_NAMES.index(colour) for colour in self._colours]
        overlap = (objects.colours @ signatures_named(self._colours).T).max(axis=1)
        return {
            "colour_name": logits[:, named].max(axis=1) - log_sum_exp(logits),
            "colour_pixels": np.minimum(overlap - ENOUGH_COLOUR, 0),
        }


def colour_vectors(models: Models) -> Floats:
    texts = [caption(f"{colour} {carrier}") for colour in COLOUR_NAMES for carrier in _COLOUR_CARRIERS]
    vectors = models.fixed_scene_texts(texts).reshape(len(COLOUR_NAMES), len(_COLOUR_CARRIERS), -1)
    return np.asarray(vectors.mean(axis=1), np.float32)
