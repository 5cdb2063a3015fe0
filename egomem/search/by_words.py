"""Look for a thing that is described in words."""

import numpy as np

from egomem import pictures
from egomem.language.english import singular
from egomem.language.thing import Thing
from egomem.models.bundle import Models
from egomem.models.vocabulary import caption
from egomem.records import Floats, Pixels
from egomem.search.calibration import fitted
from egomem.search.views import View, directions, scene_of, scenes
from egomem.store.reader import RegionRows

# Cosines between text vectors. A listed thing this close to the question means the same, and is no rival.
SYNONYM_COSINE = {"regions": 0.85, "scene": 0.965}
NEAR_COSINE = {"regions": 0.6, "scene": 0.9}  # or this close in both models
MAX_WORDINGS = 3
HEAD_HANDICAP = 1.5  # logits that a region loses for matching only the bare noun

CONTEXT_ZOOM = 1.5
HOPELESS_ODDS = -3.0  # a crop that scores below this is not worth a second, tighter one

COLOURS = ("red", "orange", "yellow", "green", "blue", "purple", "pink", "brown", "black", "white", "grey")
_COLOUR_CARRIERS = ("object", "bag", "bottle")  # averaged, so that the colour is what differs
COLOUR_SLACK = 1.0  # logits by which another colour may win, as on a thing with a label or in odd light
NEUTRAL_SLACK = 3.0  # white, grey and black take on the colour of the light


class WordsTarget:
    kind = "text"

    def __init__(self, thing: Thing, models: Models) -> None:
        self._models = models
        # Things that come in numbers are listed in the plural, and the models know them better that way.
        head = next((form for form in (f"{thing.head}s", f"{thing.head}es") if form in models.things), None)
        head = head if head and singular(head) == thing.head else thing.head
        captions = [caption(words) for words in dict.fromkeys([thing.with_head(head), head])]
        asked = models.regions.embed_texts(captions)
        phrase = models.scene.embed_texts(captions[:1])

        things = models.things_for_regions
        closeness = directions(things) @ directions(asked).T
        by_regions = closeness.max(axis=1) >= SYNONYM_COSINE["regions"]
        scene_closeness = models.things_for_scene @ phrase[0]
        by_scene = scene_closeness >= SYNONYM_COSINE["scene"]
        by_both = (closeness[:, 0] >= NEAR_COSINE["regions"]) & (scene_closeness >= NEAR_COSINE["scene"])
        self._region_rivals = things[~by_regions & ~by_both]
        self._scene_rivals = models.things_for_scene[~by_regions & ~by_scene & ~by_both]

        # Other names of a bare noun are as good as it; for "red mug" they would let any mug in.
        nearest = np.argsort(-closeness[:, 0])[:MAX_WORDINGS]
        others = nearest[by_regions[nearest] & (closeness[nearest, 0] < 0.999) & (len(asked) == 1)]
        self.queries = np.concatenate([asked, things[others]])[:MAX_WORDINGS]
        self._wordings = np.concatenate([phrase, models.things_for_scene[others]])
        self._handicaps = np.zeros(len(self.queries), np.float32)
        self._handicaps[1 : len(asked)] = HEAD_HANDICAP

        named = thing.modifiers.replace("gray", "grey").split()
        self._colours = [index for index, colour in enumerate(COLOURS) if colour in named]
        self._slack = NEUTRAL_SLACK if {"white", "grey", "black"} & set(named) else COLOUR_SLACK

    def logits(self, vectors: Floats) -> Floats:
        return np.asarray((vectors @ self.queries.T - self._handicaps).max(axis=1), np.float32)

    def screen(self, regions: RegionRows) -> Floats:
        """The region's logit, lowered by as much as rival words fit it better."""
        logits = self.logits(regions.vectors)
        return np.asarray(
            2 * logits - np.logaddexp(_logsumexp(regions.vectors @ self._region_rivals.T), logits)
        )

    def look(self, view: View, picture: Pixels) -> dict[str, float]:
        crops = list(scenes([pictures.crop(picture, view.box, CONTEXT_ZOOM, square=True)], self._models))
        if self._odds(crops[0]) > HOPELESS_ODDS:
            crops.append(scene_of(view, picture, self._models))
        return {
            "words": self._odds(np.mean(crops, axis=0)),
            "margin": float(
                self.logits(view.vector[None])[0] - _logsumexp(self._region_rivals @ view.vector)
            ),
            "wrong_colour": self._wrong_colour(crops[-1]),
        }

    def suits(self, scene: Floats) -> float:
        weights = fitted(self.kind).weights
        return weights["words"] * self._odds(scene) + weights["wrong_colour"] * self._wrong_colour(scene)

    def if_moved(self) -> None:
        return None

    def _odds(self, crop: Floats) -> float:
        scaled = crop * self._models.scene.logit_scale
        return float((self._wordings @ scaled).max() - _logsumexp(self._scene_rivals @ scaled))

    def _wrong_colour(self, crop: Floats) -> float:
        """Against other things a blue mug makes a fine "red mug", so colours compete among themselves."""
        if not self._colours:
            return 0.0
        logits = colour_vectors(self._models) @ crop * self._models.scene.logit_scale
        return max(0.0, float(logits.max() - logits[self._colours].max()) - self._slack)


def colour_vectors(models: Models) -> Floats:
    texts = [caption(f"{colour} {carrier}") for colour in COLOURS for carrier in _COLOUR_CARRIERS]
    vectors = models.fixed_scene_texts(texts).reshape(len(COLOURS), len(_COLOUR_CARRIERS), -1)
    return np.asarray(vectors.mean(axis=1), np.float32)


def _logsumexp(logits: Floats) -> Floats:
    peak = logits.max(axis=-1)
    return np.asarray(peak + np.log(np.exp(logits - peak[..., None]).sum(axis=-1)))
