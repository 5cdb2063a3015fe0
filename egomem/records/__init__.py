"""The values that cross module borders."""

from egomem.records.answers import (
    Answer,
    Coverage,
    Episode,
    Kind,
    Reference,
    Sighting,
    Status,
    Subject,
    Timeline,
    Understood,
    Which,
)
from egomem.records.footage import (
    COLOUR_DIMS,
    DESCRIBE,
    EVERYTHING_S,
    REGION_DIMS,
    REGROUP,
    Box,
    Detection,
    Floats,
    Frame,
    Keyframe,
    LatLon,
    Moment,
    Pixels,
    Pose,
    Recording,
    Regions,
    Span,
)
from egomem.records.objects import Batch, Columns, Exemplars, FrameViews, Ids, Objects, Scenery, Seconds
from egomem.records.upkeep import Erasure, Health, IngestReport, ModelNames, Retention
from egomem.records.words import NOTE_DIMS, Name, Note, NoteKind, Recalled
