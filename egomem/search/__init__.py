"""Answers out: `answer` -> `strategy` -> `objects/` or `scenes/` -> `sightings`."""

from egomem.search.answer import Query, ask, first_pictures, intent_of, warm_up
from egomem.search.confirming import confirm, disown, reject, take_back_last
from egomem.search.digest import with_digest
from egomem.search.findings import Find
from egomem.search.nearby import Near
from egomem.search.scenes.excluding import checked_places, place_judge
from egomem.search.scenes.timeline import timeline
from egomem.search.teaching import teach, teach_moment
from egomem.search.things import list_things
from egomem.search.things.listing import every_view
from egomem.search.thinning import thinned
