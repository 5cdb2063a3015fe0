"""What a repair takes out of the tables. It stays until the user discards it, or erases anything."""

import secrets
import shutil
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path

import pyarrow as pa

from egomem.store.filters import any_of
from egomem.store.folder import Folder
from egomem.store.writer import Writer


def set_file_aside(folder: Folder, table: str, path: Path) -> None:
    """Unless it may hold rows that were deleted, which must not outlast their erasure."""
    if folder.is_erasing or table in dict(folder.deletions()):
        path.unlink(missing_ok=True)
    elif path.exists():
        path.replace(_new_path(folder, table, path.suffix))


def set_rows_aside(store: Writer, conditions: Sequence[str], tables: Collection[str]) -> None:
    """And delete them."""
    for name in store.keyed_tables(tables):
        table = store.open_table(name)
        for where in filter(table.count_rows, any_of(conditions)):
            save_aside(store, name, table.to_batches(filter=where))
    store.delete_footage(conditions, tables)


def save_aside(folder: Folder, table: str, batches: Iterable[pa.RecordBatch]) -> None:
    with pa.ipc.new_file(_new_path(folder, table, ".arrow"), folder.open_table(table).schema) as file:
        for batch in batches:
            file.write_batch(batch)


def discard_set_aside(store: Writer) -> None:
    if store.set_aside.exists():
        with store.explaining("write to"), store.lock():
            shutil.rmtree(store.set_aside)


def _new_path(folder: Folder, table: str, suffix: str) -> Path:
    folder.set_aside.mkdir(exist_ok=True)
    return folder.set_aside / f"{table}-{secrets.token_hex(4)}{suffix}"
