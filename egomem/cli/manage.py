"""The commands that look after a memory."""

import typer

from egomem.cli.console import say, say_json
from egomem.cli.options import JsonOption, MemoryOption, open_memory
from egomem.cli.show import show_recordings


def list_recordings(context: typer.Context, as_json: JsonOption = False, memory: MemoryOption = None) -> None:
    """Show what is remembered."""
    recordings = open_memory(context, memory).recordings()
    if as_json:
        say_json([recording.to_dict() for recording in recordings])
    elif recordings:
        show_recordings(recordings)
    else:
        say("The memory is empty. Add footage with: egomem ingest VIDEO")
