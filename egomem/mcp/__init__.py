"""The memory as tools for an assistant."""

from egomem.mcp.server import make_server, which_memory

__all__ = ["make_server", "which_memory"]
