"""One numbered picture of an answer or a list, as a whole frame."""

from egomem.errors import InputError
from egomem.models.bundle import Models
from egomem.records import Offered, Period, Sighting, Span
from egomem.search.findings import Find
from egomem.search.footage import Footage
from egomem.search.scenes.places import Places
from egomem.search.sightings import sighting_of
from egomem.search.whereabouts.endings import with_surroundings
from egomem.store import Reader
from egomem.things.told import object_at


def shown_again(offered: Offered, models: Models, reader: Reader) -> Sighting:
    recording = next((each for each in reader.recordings if each.id == offered.recording_id), None)
    if recording is None or not reader.frames(Span(recording, offered.offset_s, offered.offset_s)):
        raise InputError("That picture has been forgotten since. Ask again.")
    span, footage = (
        Span(recording, offered.start_s, offered.end_s),
        Footage(reader, Period(), [recording.stored]),
    )
    exemplar = object_at(span, offered.offset_s, offered.box, reader)
    find = Find(span, offered.offset_s, offered.confidence, offered.box, exemplar=exemplar)
    return with_surroundings(
        sighting_of(find, footage, Places(reader, models), guess=False), find, footage, models
    )
