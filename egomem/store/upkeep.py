"""Keep the tables quick to read: merge small files, build and refresh indexes, and remove old versions."""

from collections import defaultdict
from datetime import timedelta
from typing import Any

from egomem.store.store import Store

MAX_SMALL_FILES = 64  # each commit adds one, and every read opens them all
# Bounded, so that erasing a minute or merging a few commits never rewrites more than a few hundred megabytes.
ROWS_PER_FILE = defaultdict(lambda: 2**17, frames=2**11)
ROWS_PER_STEP = defaultdict(lambda: 2**13, frames=2**7)  # held in memory while rewriting
# A few hours of footage. Below it, reading every vector is as quick as an index.
MIN_INDEXED_OBJECTS = 30_000
OBJECTS_PER_PARTITION = 4096
# An index is trained again once the objects have multiplied by this, so that a partition stays quick to scan.
RETRAINING_GROWTH = 4
MAX_UNINDEXED_OBJECTS = 15_000  # a question reads these in full, and adding them rewrites the index


def tidy_when_due(store: Store, written: str = "recordings") -> None:
    """`written` is a table that each commit of the caller changes."""
    with store.writing():
        if len(store.open_table(written).versions()) > MAX_SMALL_FILES:
            tidy(store)


def tidy(store: Store, *, erase: bool = False) -> None:
    """With `erase`, no byte of a deleted row is left, in a data file, an old version or an index."""
    with store.writing():
        refresh = not erase and _index_statistics(store).get("num_unindexed_rows", 0) > MAX_UNINDEXED_OBJECTS
        for name in store.table_names():
            table = store.open_table(name)
            if refresh and table.describe_indices():
                table.optimize.optimize_indices(num_indices_to_merge=1)
            for index in table.describe_indices() if erase else ():
                table.drop_index(index.name)
            table.optimize.compact_files(
                target_rows_per_fragment=ROWS_PER_FILE[name],
                batch_size=ROWS_PER_STEP[name],
                materialize_deletions_threshold=0.0 if erase else 0.1,
                num_threads=1,
            )
            # Readers hold no lock, and start again when a file goes from under them.
            store.open_table(name).cleanup_old_versions(timedelta(0), delete_unverified=True)
        _index(store)


def _index(store: Store) -> None:
    count = store.open_table("objects").count_rows()
    if count < MIN_INDEXED_OBJECTS:
        return
    for table in map(store.open_table, ("objects", "views", "frames")):
        # Not the offset too: every recording has the same offsets, so that index would select little.
        if not any(index.name == "recording_id_idx" for index in table.describe_indices()):
            table.create_scalar_index("recording_id", "BITMAP")
    trained = sum(each["num_partitions"] for each in _index_statistics(store).get("indices", [])[:1])
    partitions = max(1, count // OBJECTS_PER_PARTITION)
    if partitions >= RETRAINING_GROWTH * trained:
        training = {"num_partitions": partitions, "num_bits": 1, "max_iters": 10, "sample_rate": 64}
        store.open_table("objects").create_index("scene", "IVF_RQ", metric="cosine", replace=True, **training)


def _index_statistics(store: Store) -> dict[str, Any]:
    """Of the objects' vector index; empty while there is none."""
    objects = store.open_table("objects")
    is_indexed = any(index.name == "scene_idx" for index in objects.describe_indices())
    return dict(objects.stats.index_stats("scene_idx")) if is_indexed else {}
