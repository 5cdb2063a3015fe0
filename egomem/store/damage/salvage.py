"""Make one damaged table readable again, in place, with every row that any of its files still holds."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import lance
import pyarrow as pa
from lance.file import LanceFileReader

from egomem.store import schema
from egomem.store.damage.scanning import attempt, check_rows, unreadable_fragments
from egomem.store.damage.set_aside import set_file_aside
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
    # One that was undone and then said again differs only by its id, which format 2 did not have.
    key = list(dict.fromkeys([*_KEYS[name], *({"id"} & set(table.schema.names))]))
    known = set(_keys(table.to_table(key), key))
    for path in sorted(loose, key=lambda path: -path.stat().st_mtime_ns):
        is_whole = True
        for rows in _pieces_of(path, name):
            if rows is None:
                is_whole = False
            elif set(key) <= set(rows.column_names):  # some files hold only a column that was changed later
                _add_new(folder, name, rows, _keys(rows, key), known)
        if is_whole:
            path.unlink()  # so that a repair needs the room of one file
        else:
            set_file_aside(folder, name, path)


def _add_new(folder: Folder, name: str, rows: pa.Table, keys: list[int], known: set[int]) -> None:
    is_new = [each not in known for each in keys]
    if any(is_new):
        # An empty table may have other columns yet, such as the objects' before any model has run.
        folder.open_table(name).insert(rows.filter(is_new), mode="append" if known else "overwrite")
        known.update(keys)


def _newest_readable_version(folder: Folder, name: str) -> Any:
    path = folder.table_path(name)
    (path / LATEST_VERSION).unlink(missing_ok=True)
    for newest in sorted(path.glob("_versions/*.manifest")):  # their names count down
        with attempt():
            return folder.open_table(name)
        newest.unlink()
    lance.write_dataset(schema.TABLES[name].empty_table(), path, **LANCE_OPTIONS)
    return folder.open_table(name)


def _pieces_of(path: Path, name: str) -> Iterator[pa.Table | None]:
    """None for one that cannot be read. So a fault in the middle of a file costs only its own piece."""
    total, step = 0, ROWS_PER_STEP[name]
    with attempt() as opening:
        reader = LanceFileReader(str(path))
        total = reader.num_rows()
    if opening.failed:
        yield None
    for first in range(0, total, step):
        with attempt() as reading:
            rows = reader.read_range(first, min(step, total - first)).to_table()
            check_rows(name, rows)
        yield None if reading.failed else rows


def _keys(rows: pa.Table, key: list[str]) -> list[int]:
    columns = (rows[column].to_pylist() for column in key)
    return [hash(repr(row)) for row in zip(*columns, strict=True)]
