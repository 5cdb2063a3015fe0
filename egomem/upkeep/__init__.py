"""Look after a memory: forgetting, retention, exclusions, backups and repair."""

from egomem.upkeep.backup import back_up, restore
from egomem.upkeep.exclusions import Excluder, checked_places, face_blur, pause
from egomem.upkeep.forgetting import forget
from egomem.upkeep.health import health_of
from egomem.upkeep.recordings import moment, recordings_named, retime
from egomem.upkeep.retention import apply_retention
