"""The memory folder: LanceDB tables, a stamp, and the pictures of recent answers."""

import os

# They would log advice to the terminal.
os.environ.setdefault("LANCE_LOG", "error")
os.environ.setdefault("LANCEDB_LOG", "error")
