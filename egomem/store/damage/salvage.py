"""Make one damaged table readable again, in place, with every row that any of its files still holds."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import lance
import pyarrow as pa
from lance.file import LanceFileReader

from egomem.store import schema
from egomem.store.damage.scanning import attempt, unreadable_fragments
from egomem.store.folder import LANCE_OPTIONS, LATEST_VERSION, Folder
from egomem.store.tidying import ROWS_PER_STEP

# What makes two rows the same one. A row may be in several files, since merging them leaves the old ones.
_KEYS = {
    "recordings": ["id"],
    "frames": ["recording_id", "offset_s"],
    "objects": ["recording_id", "id"],
    "views": ["recording_id", "offset_s"],
    "detections": schema.DETECTIONS.names,
    "notes": ["recording_id", "offset_s", "time", "text"],
    "names": ["key", "name", "webp", "scene"],
    "rejections": ["recording_id", "offset_s", "key", "box"],
    "members": ["recording_id", "object_id"],
    "steps": ["episode", "number"],
}


def listed_rows(folder: Folder, name: str) -> int | None:
    """How many the table says that it has, if it can say."""
    with attempt():
        return sum(each.metadata.num_rows for each in folder.open_table(name).get_fragments())
    return None


def salvage(folder: Folder, name: str) -> None:
    table = _newest_readable_version(folder, name)
    for index in table.describe_indices():
        table.drop_index(index.name)
    if unreadable := unreadable_fragments(table, name):
        dropping = lance.LanceOperation.Delete([], unreadable, "false")
        lance.LanceDataset.commit(table.uri, dropping, read_version=table.version, **LANCE_OPTIONS)
        table = folder.open_table(name)
    listed = {file.path for fragment in table.get_fragments() for file in fragment.data_files()}
    loose = [path for path in folder.table_path(name).glob("data/*.lance") if path.name not in listed]
    known = set(_keys(table.to_table(_KEYS[name]), name))
    for path in sorted(loose, key=lambda path: -path.stat().st_mtime_ns):
        for rows in _readable_rows(path, name):
            keys = _keys(rows, name)
            is_new = [key not in known for key in keys]
            if any(is_new):
                # An empty table may have other columns yet, such as the objects' before any model has run.
                folder.open_table(name).insert(rows.filter(is_new), mode="append" if known else "overwrite")
                known.update(keys)
        path.unlink()  # so that a repair needs the room of one file


def _newest_readable_version(folder: Folder, name: str) -> Any:
    path = folder.table_path(name)
    (path / LATEST_VERSION).unlink(missing_ok=True)
    for newest in sorted(path.glob("_versions/*.manifest")):  # their names count down
        with attempt():
            return folder.open_table(name)
        newest.unlink()
    lance.write_dataset(schema.TABLES[name].empty_table(), path, **LANCE_OPTIONS)
    return folder.open_table(name)


def _readable_rows(path: Path, name: str) -> Iterator[pa.Table]:
    """In pieces, so that a fault in the middle of a file costs only its own."""
    total, step = 0, ROWS_PER_STEP[name]
    with attempt():
        reader = LanceFileReader(str(path))
        total = reader.num_rows()
    for first in range(0, total, step):
        with attempt() as reading:
            rows = reader.read_range(first, min(step, total - first)).to_table()
        # Some files hold only a column that was changed or added later.
        if not reading.failed and set(_KEYS[name]) <= set(rows.column_names):
            yield rows


def _keys(rows: pa.Table, name: str) -> list[int]:
    columns = (rows[column].to_pylist() for column in _KEYS[name])
    return [hash(repr(row)) for row in zip(*columns, strict=True)]
