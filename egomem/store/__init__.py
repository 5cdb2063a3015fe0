"""The memory's folder and its tables. Other packages use only what is named here.

store = Store(path, names_for)
recordings = store.read(lambda reader: reader.recordings)
store.add_note(note, vector)
"""

import os

# Read when Lance is first imported. It would log advice to the terminal.
os.environ.setdefault("LANCE_LOG", "error")
os.environ.setdefault("LANCEDB_LOG", "error")

from egomem.store.damage.health import damage_in, find_damage
from egomem.store.damage.repair import repair_damage
from egomem.store.damage.set_aside import discard_set_aside
from egomem.store.erasing import erase, erase_excluded, purge, thin
from egomem.store.folder import DamageError, Folder
from egomem.store.reader import Reader
from egomem.store.store import Store
from egomem.store.tidying import tidy, tidy_when_due
from egomem.store.writer import Change
