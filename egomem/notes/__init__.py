"""What was written down or said: storing it, recalling it, and adding it to an answer."""

from egomem.notes.about import notes_about
from egomem.notes.recalling import listed, recall, write
