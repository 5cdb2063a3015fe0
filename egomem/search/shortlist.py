"""Pick the regions that may be worth a second look, from every part of the time range.

The best matches overall would all be copies of one view. So each window of time gets its own share, with the
shortest windows for the newest footage, and within a window no half minute can take all the places.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from egomem.records import Floats, Span
from egomem.search.footage import Footage, Stretch, Struck, Times, time_of
from egomem.search.views import Target, directions, likeness
from egomem.store.reader import Matches, RegionRows

FIRST_WINDOW_FRAMES = 900
WINDOW_GROWTH = 4
MATCHES_PER_WINDOW = 6000
ROWS_PER_WINDOW = 2000
CROWD_S = 30
PER_FRAME = 3
STRUCK_LIKENESS = 1.3  # low, since it only has to spare a different object in the same frames


@dataclass(frozen=True)
class Shortlist:
    spans: list[Span]
    regions: RegionRows
    screens: Floats
    times: Times


def shortlist(footage: Footage, target: Target, stretch: Stretch) -> Shortlist:
    row_ids = [np.empty(0, np.uint64)]
    for window in footage.windows(stretch, FIRST_WINDOW_FRAMES, WINDOW_GROWTH):
        for query in target.queries:
            matches = footage.reader.matches(window, query, MATCHES_PER_WINDOW)
            matches = matches[footage.holds(window, matches.spans, matches.offsets_s)]
            row_ids.append(_spread_out(matches, ROWS_PER_WINDOW // len(target.queries)))
    regions = footage.reader.take(np.unique(np.concatenate(row_ids)), footage.spans)
    for struck in footage.struck:
        regions = regions[~_is_struck(regions, footage.spans, struck)]
    screens = target.screen(regions)
    best_first = np.argsort(-screens, kind="stable")
    ranks = _ranks_in_group(regions.spans[best_first], regions.offsets_s[best_first])
    kept = best_first[ranks < PER_FRAME]
    regions = regions[kept]
    keys = zip(regions.spans.tolist(), regions.offsets_s.tolist(), strict=True)
    times = np.array([time_of(footage.spans[span].recording, offset_s) for span, offset_s in keys])
    return Shortlist(footage.spans, regions, screens[kept], times)


def _is_struck(regions: RegionRows, spans: list[Span], struck: Struck) -> NDArray[np.bool_]:
    same = np.array([span.recording.id == struck.span.recording.id for span in spans])[regions.spans]
    same &= (regions.offsets_s >= struck.span.first_s) & (regions.offsets_s <= struck.span.last_s)
    if struck.region is not None:
        same &= likeness(regions, directions(struck.region.vectors), struck.region.colours) >= STRUCK_LIKENESS
    return np.asarray(same)


def _spread_out(matches: Matches, count: int) -> NDArray[np.uint64]:
    """Each further match from the same half minute counts for less."""
    if len(matches.dots) <= count:
        return matches.row_ids
    crowding = np.log1p(_ranks_in_group(matches.spans, matches.offsets_s // CROWD_S))
    priority = matches.dots - matches.dots.std() * crowding
    return matches.row_ids[np.argsort(-priority, kind="stable")[:count]]


def _ranks_in_group(spans: NDArray[np.int64], keys: NDArray[np.float64]) -> NDArray[np.int64]:
    """For each row, how many earlier rows have the same span and key."""
    order = np.lexsort((keys, spans))
    position = np.arange(len(order))
    begins = np.ones(len(order), bool)
    begins[1:] = (np.diff(spans[order]) != 0) | (np.diff(keys[order]) != 0)
    ranks = np.empty(len(order), np.int64)
    ranks[order] = position - np.maximum.accumulate(position * begins)
    return ranks
