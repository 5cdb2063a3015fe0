"""The choices of `--quality`. docs/measurements.md has the measurements behind them."""

from dataclasses import dataclass

from egomem.errors import InputError
from egomem.models.regions import thresholds
from egomem.sources.base import Sampling


@dataclass(frozen=True)
class Quality:
    sampling: Sampling
    tokens: int  # patches that the region model sees
    regions: int  # kept per frame
    scene_every: int  # frames; a room changes more slowly than the things in view
    tiled: bool = False  # also look at each half of the frame, enlarged


QUALITIES = {
    "fast": Quality(Sampling(long_side_px=800), tokens=thresholds.FAST_TOKENS, regions=32, scene_every=4),
    "balanced": Quality(
        Sampling(long_side_px=1280), tokens=thresholds.BALANCED_TOKENS, regions=96, scene_every=2
    ),
    "thorough": Quality(
        Sampling(long_side_px=1920, sharpest=True),
        tokens=thresholds.THOROUGH_TOKENS,
        regions=192,
        scene_every=1,
        tiled=True,
    ),
}


def quality_named(name: str) -> Quality:
    if name not in QUALITIES:
        raise InputError(f"There is no quality {name!r}. Use one of: {', '.join(QUALITIES)}.")
    return QUALITIES[name]
