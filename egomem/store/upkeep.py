"""Keep the tables quick to read: merge small files, build and refresh indexes, and remove old versions."""

import warnings
from collections import defaultdict
from datetime import timedelta

from lancedb.index import Bitmap, IvfRq

from egomem.store.reader import vector_partitions
from egomem.store.writer import Writer

MAX_SMALL_FILES = 64  # each commit adds one, and every read opens them all
# Bounded, so that erasing a minute or merging a few commits never rewrites more than a few hundred megabytes.
ROWS_PER_FILE = defaultdict(lambda: 2**17, frames=2**11)
ROWS_PER_STEP = defaultdict(lambda: 2**13, frames=2**7)  # held in memory while rewriting
# A few hours of footage. Below it, reading every vector is as quick as an index.
MIN_INDEXED_OBJECTS = 30_000
OBJECTS_PER_PARTITION = 4096
# An index is trained again once the objects have multiplied by this, so that a partition stays quick to scan.
RETRAINING_GROWTH = 4


def tidy_when_due(writer: Writer, written: str = "recordings") -> None:
    """`written` is a table that each commit of the caller changes."""
    with writer.writing():
        if len(writer.table(written).list_versions()) > MAX_SMALL_FILES:
            tidy(writer)


def tidy(writer: Writer, *, erase: bool = False) -> None:
    """With `erase`, no byte of a deleted row is left, in a data file, an old version or an index."""
    with writer.writing(), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "optimize.cleanup_older_than=0")
        for name in writer.table_names():
            table = writer.table(name)
            for index in table.list_indices() if erase else ():
                table.drop_index(index.name)
            options = {
                "target_rows_per_fragment": ROWS_PER_FILE[name],
                "batch_size": ROWS_PER_STEP[name],
                "num_threads": 1,
            }
            # Readers hold no lock, and start again when a file goes from under them.
            table.optimize(
                cleanup_older_than=timedelta(0),
                delete_unverified=True,
                compaction_options=options | ({"materialize_deletions_threshold": 0.0} if erase else {}),
            )
        _index(writer)


def _index(writer: Writer) -> None:
    objects = writer.table("objects")
    count = objects.count_rows()
    if count < MIN_INDEXED_OBJECTS:
        return
    for table in objects, writer.table("views"), writer.table("frames"):
        # Not the offset too: every recording has the same offsets, so that index would select little.
        if not any("recording_id" in index.columns for index in table.list_indices()):
            table.create_index("recording_id", config=Bitmap())
    partitions = max(1, count // OBJECTS_PER_PARTITION)
    if partitions >= RETRAINING_GROWTH * vector_partitions(objects.to_lance()):
        config = IvfRq("cosine", num_partitions=partitions, num_bits=1, max_iterations=10, sample_rate=64)
        objects.create_index("scene", config=config, replace=True)
