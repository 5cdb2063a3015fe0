"""The tools by which an assistant corrects the memory. The user can undo each of them."""

from typing import Annotated, Any

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import CallToolResult, ToolAnnotations
from pydantic import Field

from egomem.mcp.conversation import Conversation, explained
from egomem.memory import Memory

ADDS = ToolAnnotations(read_only_hint=False, destructive_hint=False, open_world_hint=False)

Photo = Annotated[
    str | None, Field(description="A JPEG, PNG or WebP file in base64, or where allowed its path")
]
Number = Annotated[int | None, Field(description="The number of the right picture, or null for none of them")]
AnswerId = Annotated[int | None, Field(description="From a compact answer. By default the last answer.")]


def add_corrections(server: MCPServer[Any], memory: Memory, conversation: Conversation) -> None:
    @server.tool(annotations=ADDS)
    def pick(number: Number, answer_id: AnswerId = None) -> CallToolResult:
        """Say which numbered picture of an answer shows the thing. Returns the new answer."""
        with explained():
            return conversation.told(memory.pick(conversation.offer(answer_id), number), compact=True)

    @server.tool(annotations=ADDS)
    def confirm(object_id: str, name: str | None = None) -> dict[str, Any]:
        """Say that a sighting's object is the user's. The name, or else its kind, then means that thing."""
        with explained():
            return memory.confirm(object_id, name).to_dict()

    @server.tool(annotations=ADDS)
    def name(name: str, photo: Photo = None, place_at: str | None = None) -> dict[str, Any]:
        """Name the thing in a photo, or the room that the camera was in at the ISO 8601 time `place_at`."""
        if (photo is None) == (place_at is None):
            raise ToolError("Give either a photo or `place_at`. To name a sighting's object, use `confirm`.")
        with explained():
            photos = [] if photo is None else [conversation.photo(photo)]
            memory.teach(name, photos, place=photo is None, at=place_at)
            return {"names": [each.to_dict() for each in memory.names()]}
