"""What `egomem doctor` reports."""

import os
import shutil
from contextlib import suppress

from egomem.errors import StoreError
from egomem.models.cache import cache_folder, is_prepared
from egomem.models.catalog import needed_by
from egomem.models.devices import choose_device
from egomem.records import Health, Retention
from egomem.store import Reader, Store, discard_set_aside, find_damage, repair_damage
from egomem.system.files import size_of


def health_of(store: Store, device: str, with_repair: bool, discard: bool) -> Health:
    if discard:
        discard_set_aside(store)
    repairs = repair_damage(store) if with_repair else []
    problems = find_damage(store)
    models, retention, recordings = store.new_models, Retention(), []
    with suppress(StoreError), store.explaining("read"):  # which is one of the problems
        models, retention = store.models, store.retention()
        recordings = Reader(store).recordings  # which does not migrate it
    on_the_same_disk = next(each for each in (store.path, *store.path.parents) if each.exists())
    return Health(
        path=store.path,
        models={name: is_prepared(name) for name in needed_by(models)},
        device=choose_device(device),
        recordings=len(recordings),
        pending=sum(not each.complete for each in recordings),
        sources_offline=sum(not (each.live or os.path.exists(each.source)) for each in recordings),  # noqa: PTH110
        memory_bytes=size_of(store.path),
        models_bytes=size_of(cache_folder()),
        free_bytes=shutil.disk_usage(on_the_same_disk).free,
        retention=retention,
        problems=tuple(problems),
        repairs=tuple(repairs),
    )
