"""Where everything is, without a question: `inventory` chooses the things, and `describing` their places."""

from egomem.search.listing.describing import list_things

__all__ = ["list_things"]
