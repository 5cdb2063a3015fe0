import asyncio
import base64
import json
import os
import sys

from mcp import Client, StdioServerParameters

from egomem import Pose
from tests.conftest import ROOT
from tests.docs import examples
from tests.footage import START, scene, write_video


def talk(conversation):
    """With the arguments that the manual gives."""
    arguments = json.loads(examples("agents.md", "json")[0])["mcpServers"]["egomem"]["args"]

    async def run():
        server = StdioServerParameters(
            command=sys.executable, args=["-m", "tests.standin", *arguments], cwd=ROOT, env=dict(os.environ)
        )
        async with Client(server) as client:
            await conversation(client)

    asyncio.run(run())


def test_an_assistant_can_ask_and_note_but_not_erase(memory, tmp_path):
    memory.ingest(write_video(tmp_path / "walk.mp4", 8, [("red", 2, 6)]))

    async def conversation(client):
        tools = (await client.list_tools()).tools
        assert {tool.name for tool in tools} == {
            "last_seen",
            "occurrences",
            "things",
            "timeline",
            "note",
            "recall",
        }
        assert all(
            tool.annotations.read_only_hint or tool.annotations.destructive_hint is False for tool in tools
        )

        result = await client.call_tool("last_seen", {"question": "where is the red square"})
        assert result.structured_content["sightings"][0]["offset_s"] == 6
        assert result.content[0].text.startswith("Last seen")
        assert base64.b64decode(result.content[-1].data).startswith(b"\xff\xd8")
        assert (await client.call_tool("occurrences", {"question": "red square"})).structured_content[
            "count"
        ] == 1
        assert (
            len((await client.call_tool("timeline", {"day": "2024-07-01"})).structured_content["episodes"])
            == 1
        )

        await client.call_tool("note", {"text": "the drawer sticks", "kind": "reflection"})
        for arguments in {"question": "drawer"}, {"kind": "reflection"}:
            (note,) = (await client.call_tool("recall", arguments)).structured_content["notes"]
            assert note["text"] == "the drawer sticks"

        refused = await client.call_tool("last_seen", {"question": "keys", "after": "whenever"})
        assert refused.is_error and "Cannot read 'whenever'" in refused.content[0].text

    talk(conversation)


def test_each_listed_thing_has_the_pose_that_it_was_seen_from(memory):
    for at in range(4):
        memory.observe(scene(at, [("red", 1, 2)]), time=START.timestamp() + at, pose=Pose("map", at, 0, 0, 0))

    async def conversation(client):
        (thing,) = (await client.call_tool("things", {})).structured_content["things"]
        assert (thing["name"], thing["pose"]["frame"], thing["pose"]["x"]) == ("red", "map", 2)
        refused = await client.call_tool("things", {"place": "moon"})
        assert refused.is_error and 'no place called "moon"' in refused.content[0].text

    talk(conversation)
