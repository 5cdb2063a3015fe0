"""The memory folder: LanceDB tables, a stamp, and the pictures of recent answers."""

import os

os.environ.setdefault("LANCE_LOG", "error")  # it would log routine notices to the terminal
