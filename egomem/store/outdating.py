"""Give up the vectors that other models made, so that they are made again from the stored pictures.

Pictures, views and all that the user has said stay. This needs no model, and ingest/describing_again.py does
the rest. The stamp changes last, so every step here must be safe to repeat.
"""

from dataclasses import asdict, replace

from egomem.records import ModelNames, RecordingRow
from egomem.store import schema
from egomem.store.reader import Reader
from egomem.store.tidying import remove_old_versions
from egomem.store.writer import Writer


def outdate(store: Writer, models: ModelNames) -> None:
    """From then on the memory is one of `models`."""
    store.answers.delete_all()
    store.update(store.stored(), _undescribed)
    store.open_table("objects").insert(schema.OBJECTS.empty_table(), mode="overwrite")
    remove_old_versions(store, ["objects"])
    examples = Reader(store).all_examples
    store.set_vectors([replace(each, looks=None, is_stale=each.kind == "place") for each in examples])
    store.update_stamp(models=asdict(models))


def _undescribed(recording: RecordingRow) -> RecordingRow:
    everything_s = ((0.0, recording.stored.last_s),) if recording.frames else ()
    return replace(recording, undescribed_s=everything_s, has_orphans=False)
