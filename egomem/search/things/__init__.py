"""Where everything is, without a question: `naming` -> `inventory` -> `listing`."""

from egomem.search.things.listing import list_things

__all__ = ["list_things"]
