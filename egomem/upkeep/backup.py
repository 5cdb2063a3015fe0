"""A memory as one ZIP file, whose checksums tell whether it came back whole."""

import os
import shutil
import zipfile
import zlib
from contextlib import suppress
from pathlib import Path

from egomem.errors import InputError, StoreError
from egomem.models.catalog import names_for
from egomem.store import DamageError, Store, damage_in, purge
from egomem.system.files import is_new_or_empty, staged, sync, sync_names
from egomem.system.progress import Progress

_KEPT = "memory.json", "spare", "tables", "repairing"
_STAMPS = {"memory.json", "spare/memory.json"}
MAX_FILES = 10**6


def back_up(store: Store, target: Path, progress: Progress) -> None:
    """Writers wait meanwhile, and questions do not."""
    if store.stamp() is None:
        raise StoreError(f"{store.path}: there is no memory to back up. Name its folder with --memory.")
    if os.path.lexists(target) or target.resolve().is_relative_to(store.path.resolve()):
        raise InputError(
            f"{target}: that file exists, or lies inside the memory. Give the backup another name."
        )
    with store.holding_still("back up"):
        if store.is_erasing:  # it is finished first, so that no forgotten byte is copied
            store.recordings()
            purge(store)
        if damage_in(store):
            progress.message(
                f"{store.path} is damaged, and so is this backup. Keep your older backups, and see: "
                "egomem doctor"
            )
        unfinished = target.with_name(f"{target.name}.unfinished")  # in plain sight, in case of a kill
        try:
            _write(store.path, unfinished, progress)
            unfinished.replace(target)
            sync_names(target.parent)
        except OSError as error:
            raise InputError(
                f"{target}: cannot write the backup ({error.strerror}). Name a folder with room."
            ) from error
        finally:
            with suppress(OSError):
                unfinished.unlink()


def _write(memory: Path, target: Path, progress: Progress) -> None:
    paths = (path for name in _KEPT for path in (memory / name, *(memory / name).rglob("*")))
    files = [path for path in paths if path.is_file()]
    target.touch(mode=0o600)
    with target.open("wb") as file:
        with (
            zipfile.ZipFile(file, "w", strict_timestamps=False) as archive,
            progress.task("Backing up", sum(path.stat().st_size for path in files), "bytes") as report,
        ):
            for path in files:
                archive.write(path, path.relative_to(memory))
                report(file.tell())
        file.flush()
        sync(file.fileno())


def restore(store: Store, source: Path, progress: Progress) -> None:
    """The memory appears whole or not at all."""
    if not is_new_or_empty(store.path):
        raise InputError(
            f"{store.path}: a restore overwrites nothing. Name a new or empty folder with --memory."
        )
    try:
        with staged(store.path) as unpacked:
            _unpack(source, unpacked, progress)
            restored = Store(unpacked, names_for)
            restored.update_stamp()  # one of its two copies may have been missing
            is_damaged = bool(damage_in(restored))
        store.create()  # which makes the folder private
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError) as error:
        raise InputError(f"{source}: this is no backup, or it is damaged. Nothing was restored.") from error
    except OSError as error:
        raise InputError(
            f"{error.filename or source}: cannot restore ({error.strerror}). Nothing was changed."
        ) from error
    if is_damaged:
        raise DamageError(store.path, "it is restored, but the memory was damaged when it was backed up")


def _unpack(source: Path, folder: Path, progress: Progress) -> None:
    with zipfile.ZipFile(source) as archive:
        members = [each for each in archive.infolist() if each.filename.split("/")[0] in _KEPT]
        if _STAMPS.isdisjoint(archive.namelist()) or len(members) > MAX_FILES:
            raise zipfile.BadZipFile
        total, done = sum(each.file_size for each in members), 0
        if total > shutil.disk_usage(folder).free:
            raise InputError(
                f"{source}: it needs {total / 1e9:.1f} GB. Free that, or name another disk with --memory."
            )
        with progress.task("Restoring", total, "bytes") as report:
            for member in members:
                with Path(archive.extract(member, folder)).open("ab") as file:
                    sync(file.fileno())
                report(done := done + member.file_size)
