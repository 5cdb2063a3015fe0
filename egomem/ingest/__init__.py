"""Frames in, objects out: `run` -> `pipeline` -> `detection` -> `grouping` -> `describing` -> the store."""

from egomem.ingest.describing_again import describe_again, describe_orphans
from egomem.ingest.feed import Feed
from egomem.ingest.live import Cameras
from egomem.ingest.privacy import Privacy
from egomem.ingest.quality import quality_named
from egomem.ingest.run import Run, hints_from
from egomem.ingest.speech_and_detector import Passes
from egomem.ingest.watch import settled_files
