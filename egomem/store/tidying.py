"""Keep the tables quick to read: merge small files, build and refresh indexes, and remove old versions."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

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
MAX_UNINDEXED_OBJECTS = 15_000  # a question reads these in full, and adding them rewrites the index


def tidy_when_due(store: Writer, written: str = "recordings") -> None:
    """`written` is a table that each commit of the caller changes."""
    with store.writing():
        if len(store.open_table(written).versions()) > MAX_SMALL_FILES:
            tidy(store)


def tidy(store: Writer) -> None:
    with store.writing():
        refresh = _index_statistics(store).get("num_unindexed_rows", 0) > MAX_UNINDEXED_OBJECTS
        for name in store.table_names():
            table = store.open_table(name)
            if refresh and table.describe_indices():
                table.optimize.optimize_indices(num_indices_to_merge=1)
            _compact(table, name, deleted_share=0.1)
            remove_old_versions(store, [name])
        _index(store)


def remove_deleted_rows(store: Writer) -> None:
    """Leave no byte of them, in a data file, an old version or an index. It needs the room of one file."""
    remove_old_versions(store)
    is_small = store.open_table("objects").count_rows() < MIN_INDEXED_OBJECTS
    for name in store.table_names():
        table = store.open_table(name)
        for index in table.describe_indices() if is_small else ():
            table.drop_index(index.name)
        for holed in [each.fragment_id for each in table.get_fragments() if each.metadata.deletion_file]:
            table = store.open_table(name)
            others = [each.fragment_id for each in table.get_fragments() if each.fragment_id != holed]
            _compact(table, name, deleted_share=0.0, leaving=others)
            remove_old_versions(store, [name])
        table = store.open_table(name)
        if table.describe_indices():  # merging drops the deleted rows' entries, and trains nothing
            table.optimize.optimize_indices(num_indices_to_merge=1)
        remove_old_versions(store, [name])


def remove_old_versions(store: Writer, names: Sequence[str] = ()) -> None:
    """By count and not by age, since clocks go back. A reader starts again if a file goes from under it."""
    for name in names or store.table_names():
        store.open_table(name).cleanup_old_versions(retain_versions=1, delete_unverified=True)


def _compact(table: Any, name: str, deleted_share: float, leaving: Sequence[int] = ()) -> None:
    table.optimize.compact_files(
        target_rows_per_fragment=ROWS_PER_FILE[name],
        batch_size=ROWS_PER_STEP[name],
        materialize_deletions_threshold=deleted_share,
        excluded_fragment_ids=list(leaving),
        num_threads=1,
    )


def _index(store: Writer) -> None:
    count = store.open_table("objects").count_rows()
    if count < MIN_INDEXED_OBJECTS:
        return
    for table in map(store.open_table, ("objects", "views", "frames", "members")):
        # Not the offset too: every recording has the same offsets, so that index would select little.
        if not any(index.name == "recording_id_idx" for index in table.describe_indices()):
            table.create_scalar_index("recording_id", "BITMAP")
    trained = sum(each["num_partitions"] for each in _index_statistics(store).get("indices", [])[:1])
    partitions = max(1, count // OBJECTS_PER_PARTITION)
    if partitions >= RETRAINING_GROWTH * trained:
        training = {"num_partitions": partitions, "num_bits": 1, "max_iters": 10, "sample_rate": 64}
        store.open_table("objects").create_index("scene", "IVF_RQ", metric="cosine", replace=True, **training)


def _index_statistics(store: Writer) -> dict[str, Any]:
    """Of the objects' vector index; empty while there is none."""
    objects = store.open_table("objects")
    is_indexed = any(index.name == "scene_idx" for index in objects.describe_indices())
    return dict(objects.stats.index_stats("scene_idx")) if is_indexed else {}
