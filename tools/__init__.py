"""Scripts that make files which ship with egomem."""
