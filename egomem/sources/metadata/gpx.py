"""A GPX log, from a watch or a phone, for cameras that have no GPS."""

from datetime import UTC
from pathlib import Path

import gpxpy.gpx

from egomem.errors import InputError
from egomem.sources.metadata.text import read_text
from egomem.sources.metadata.track import Fix, Track, position


def read_gpx(path: Path) -> Track:
    """Its times are seconds since 1970."""
    try:
        log = gpxpy.parse(read_text(path).lstrip())
    except (gpxpy.gpx.GPXException, ValueError) as error:
        raise InputError(
            f"{path}: this is not a GPX file, or it is damaged. Export the track again."
        ) from error
    points = [*log.walk(only_points=True), *(point for route in log.routes for point in route.points)]
    fixes = []
    for point in points:
        if point.time:
            time = point.time.replace(tzinfo=point.time.tzinfo or UTC)
            fixes.append(Fix(time.timestamp(), position(point.latitude, point.longitude)))
    track = Track(fixes)
    if not track:
        raise InputError(f"{path}: its points have no times. Export the recorded track, not a planned route.")
    return track
