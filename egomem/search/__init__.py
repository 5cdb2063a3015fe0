"""Answers out: `answer` -> `strategy` -> `objects/` or `scenes/` -> `sightings`."""

from egomem.search.answer import Query, ask, intent_of, warm_up
from egomem.search.digest import with_digest
from egomem.search.findings import Find
from egomem.search.listing import list_things
from egomem.search.listing.describing import LISTED_FRAMES, every_view
from egomem.search.nearby import Near
from egomem.search.player import Player
from egomem.search.scenes.timeline import timeline, whole_day
from egomem.search.sheet import sheet_of_things
from egomem.search.showing import shown_again
from egomem.search.teaching import taught_from, teach_moment, teach_place, teach_thing
from egomem.sources.photos.reference import own_copy
