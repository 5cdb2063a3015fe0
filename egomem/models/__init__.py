"""Pictures and text to vectors."""

import os

# Read by these libraries when they are first imported, which only happens below this package.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
