"""The memory folder: LanceDB tables, a stamp, and the pictures of recent answers."""

import os

# They would log advice, and errors that egomem explains itself, to the terminal.
os.environ.setdefault("LANCE_LOG", "off")
os.environ.setdefault("LANCEDB_LOG", "off")
