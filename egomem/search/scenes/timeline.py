"""One day of a memory."""

from collections.abc import Callable
from datetime import date, datetime, time, timedelta, tzinfo

from egomem.models.bundle import Models
from egomem.records import TICK_S, Period, RecordingRow, Timeline
from egomem.search.coverage import gaps_in
from egomem.search.footage import Footage
from egomem.search.scenes.episodes import episodes, with_real_end
from egomem.search.scenes.places import Places
from egomem.store import Reader


def timeline(day: date | None, zone: tzinfo, models: Callable[[], Models], reader: Reader) -> Timeline:
    notes = reader.notes()
    days = {note.time.astimezone(zone).date() for note in notes}
    days |= {
        each for recording in reader.recordings if recording.frames for each in _days(recording, zone, reader)
    }
    days |= {gap.start.astimezone(zone).date() for gap in gaps_in(reader.recordings, Period())}
    day = day or max(days, default=datetime.now(zone).date())
    day = day.date() if isinstance(day, datetime) else day
    found, gaps = [], []
    if day in days:
        footage = Footage(reader, whole_day(day, zone))
        if footage.spans:
            places = Places(reader, models())
            found = [with_real_end(each, footage, places) for each in episodes(footage, places)]
        gaps = gaps_in(reader.recordings, footage.period)
    that_day = [note for note in reversed(notes) if note.time.astimezone(zone).date() == day]
    return Timeline(day, tuple(found), tuple(that_day), tuple(sorted(days)), tuple(gaps))


def whole_day(day: date, zone: tzinfo) -> Period:
    midnight = datetime.combine(day, time(), zone)
    return Period(midnight.timestamp(), (midnight + timedelta(days=1)).timestamp() - TICK_S, zone)


def _days(recording: RecordingRow, zone: tzinfo, reader: Reader) -> set[date]:
    ends_s = [0.0, recording.stored_until_s or 0.0]
    days = {recording.time_at(each).astimezone(zone).date() for each in ends_s}
    if len(days) == 1:
        return days
    frames = reader.frames(recording.stored)
    return {recording.time_at(frame.offset_s).astimezone(zone).date() for frame in frames}
