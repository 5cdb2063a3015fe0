"""The choices of `--quality`. docs/measurements.md has the measurements behind them."""

from dataclasses import dataclass, replace

from egomem.errors import InputError
from egomem.models.regions import thresholds
from egomem.records import RecordingRow
from egomem.sources.base import Sampling

STILL_TILES = 6  # times as many as a video's frame gets


@dataclass(frozen=True)
class Quality:
    sampling: Sampling
    tokens: int  # patches that the region model sees
    regions: int  # kept per frame
    scene_every: int  # frames; a room changes more slowly than the things in view
    tiles: float  # that the scene model sees of a frame for its objects, on average and at most
    halves: bool = False  # the region model also looks at each half of the frame, enlarged

    def of(self, recording: RecordingRow) -> "Quality":
        """A video shows a thing again and again. A photo is its only chance, and so gets a closer look."""
        if not recording.is_photos:
            return self
        return replace(
            self, tokens=max(self.tokens, thresholds.CAREFUL_TOKENS), tiles=STILL_TILES * self.tiles
        )


QUALITIES = {
    "fast": Quality(
        Sampling(long_side_px=800), tokens=thresholds.FAST_TOKENS, regions=32, scene_every=4, tiles=0.5
    ),
    "balanced": Quality(
        Sampling(long_side_px=1280), tokens=thresholds.BALANCED_TOKENS, regions=96, scene_every=2, tiles=1.5
    ),
    "thorough": Quality(
        Sampling(long_side_px=1920, sharpest=True),
        tokens=thresholds.THOROUGH_TOKENS,
        regions=192,
        scene_every=1,
        tiles=4,
        halves=True,
    ),
}


def quality_named(name: str) -> Quality:
    if name not in QUALITIES:
        raise InputError(f"There is no quality {name!r}. Use one of: {', '.join(QUALITIES)}.")
    return QUALITIES[name]
