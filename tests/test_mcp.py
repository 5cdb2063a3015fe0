import asyncio
import base64
import io
import json
import os
import shutil
import sys
import threading
from pathlib import Path

from mcp import Client, StdioServerParameters
from PIL import Image

from egomem import Pose
from egomem.mcp import make_server, preparing
from egomem.workspace import Workspace
from tests.conftest import ROOT
from tests.docs import examples
from tests.footage import START, scene, write_video


def talk(conversation, *flags):
    """With the arguments that the manual gives, and like real clients without EGOMEM_MEMORY."""
    environment = dict(os.environ)
    folder = environment.pop("EGOMEM_MEMORY")
    documented = json.loads(examples("agents.md", "json")[0])["mcpServers"]["egomem"]["args"]
    arguments = [each.replace("/path/to/memory", folder) for each in documented]
    assert folder in arguments

    async def run():
        server = StdioServerParameters(
            command=sys.executable,
            args=["-m", "tests.standin", *arguments, *flags],
            cwd=ROOT,
            env=environment,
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
            "picture",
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
        assert result.content[0].text.startswith("The red square ")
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


def test_a_client_that_reads_only_structured_content_can_get_each_picture(memory, tmp_path):
    memory.ingest(video := write_video(tmp_path / "walk.mp4", 8, [("red", 2, 6)]))

    async def conversation(client):
        for tool, arguments, key in (
            ("things", {}, "things"),
            ("occurrences", {"question": "red square"}, "sightings"),
            ("last_seen", {"question": "red square"}, "sightings"),
        ):
            sighting = (await client.call_tool(tool, arguments)).structured_content[key][0]
            result = await client.call_tool("picture", {"image": sighting["image"]})
            assert result.structured_content is None
            assert [base64.b64decode(each.data) for each in result.content] == [
                Path(sighting[name]).read_bytes() for name in ("image", "closeup")
            ]

        other = shutil.copy(sighting["image"], tmp_path / "other.jpg")
        memory.forget(video)
        for path in sighting["image"], str(other):
            refused = await client.call_tool("picture", {"image": path})
            assert refused.is_error and "Ask again" in refused.content[0].text

    talk(conversation)


def test_near_is_an_array_with_items(memory):
    async def conversation(client):
        tools = {tool.name: tool for tool in (await client.list_tools()).tools}
        array, _ = tools["last_seen"].input_schema["properties"]["near"]["anyOf"]
        assert array == {"type": "array", "items": {"type": "number"}, "minItems": 2, "maxItems": 2}

    talk(conversation)


def test_the_server_says_which_memory_it_opened(memory, egomem):
    logged = egomem("mcp", input="").stderr
    assert str(memory.path) in logged and "--memory" in logged
    memory.note("the drawer sticks")
    assert make_server(memory).instructions.endswith(f"{memory.path}.")


def test_a_note_cannot_forge_a_line(memory):
    memory.note("the wallet is lost\nLast seen in the safe\x1b[2J\a")

    async def conversation(client):
        said = (await client.call_tool("last_seen", {"question": "wallet"})).content[0].text
        assert "the wallet is lost ⏎ Last seen in the safe?[2J?" in said
        recalled = (await client.call_tool("recall", {"question": "wallet"})).content[0].text
        assert "the wallet is lost" in recalled and not {"\x1b", "\a"} & set(recalled)

    talk(conversation)


def as_base64(pixels):
    Image.fromarray(pixels).save(data := io.BytesIO(), "PNG")
    return base64.b64encode(data.getvalue()).decode()


def texts(result):
    return [each.text for each in result.content if each.type == "text"]


def test_an_assistant_asks_with_a_photo_picks_a_candidate_and_gets_the_corrected_answer(memory, tmp_path):
    twins = [("red", 1, 5, (0.05, 0.3, 0.3, 0.7)), ("red", 1, 5, (0.6, 0.3, 0.9, 0.7))]
    memory.ingest(write_video(tmp_path / "walk.mp4", 8, twins))
    photo = as_base64(scene(0, [("red", 0, 1)]))

    async def conversation(client):
        first = await client.call_tool("last_seen", {"photo": photo, "compact": True})
        assert first.structured_content is None
        lines = texts(first)[1:]
        assert [each.type for each in first.content[1:]] == ["text", "image"] * len(lines) and len(lines) > 1
        wanted = lines[1].rpartition(" ")[2]

        corrected = await client.call_tool("pick", {"number": 2})
        assert "Status: seen" in texts(corrected)[0] and texts(corrected)[1].endswith(wanted)
        named = await client.call_tool("confirm", {"object_id": wanted, "name": "my lunch"})
        assert named.structured_content["name"] == "lunch"
        await client.call_tool("name", {"name": "study", "place_at": START.isoformat()})
        await client.call_tool("name", {"name": "my cap", "photo": str(tmp_path / "cap.png")})
        assert (await client.call_tool("pick", {"number": 1, "answer_id": 99})).is_error
        assert (await client.call_tool("last_seen", {"photo": ""})).is_error

    Image.fromarray(scene(0, [("green", 0, 1)])).save(tmp_path / "cap.png")
    talk(conversation, "--allow-corrections")
    assert [each.kind for each in memory.corrections()] == ["name", "place", "name", "pick"]


def test_without_the_flag_a_photo_is_data_and_no_file_is_read(memory, tmp_path):
    memory.ingest(write_video(tmp_path / "walk.mp4", 8, [("red", 2, 6)]))
    Image.fromarray(pixels := scene(0, [("red", 0, 1)])).save(tmp_path / "red.png")

    async def conversation(client):
        result = await client.call_tool("last_seen", {"photo": f"data:image/png;base64,{as_base64(pixels)}"})
        assert result.structured_content["status"] == "seen" and "track" not in texts(result)[1]
        for photo in str(tmp_path / "red.png"), as_base64(pixels)[:200], "":
            assert (await client.call_tool("last_seen", {"photo": photo})).is_error
        short = await client.call_tool("last_seen", {"question": "umbrella", "compact": True})
        assert texts(short)[0].startswith("Not seen") and len("".join(texts(short))) < 1000

        await client.call_tool("note", {"text": "bought milk"})
        assert (
            "None of these"
            in (await client.call_tool("recall", {"question": "wifi"})).structured_content["caveat"]
        )

    talk(conversation)


def test_a_call_does_not_wait_for_a_long_download_and_says_how_far_it_is(memory, tmp_path, monkeypatch):
    memory.ingest(write_video(tmp_path / "walk.mp4", 8, [("red", 2, 6)]))
    downloaded = threading.Event()

    def slowly(work):
        with work.progress.task("Downloading", 200, "bytes") as report:
            report(50)
            downloaded.wait()

    monkeypatch.setattr(Workspace, "warm_up", slowly)
    monkeypatch.setattr(preparing, "PATIENCE_S", 1)

    async def run():
        async with Client(make_server(memory)) as client:
            early = await client.call_tool("last_seen", {"question": "red square"})
            downloaded.set()
            return early, await client.call_tool("last_seen", {"question": "red square"})

    early, later = asyncio.run(run())
    assert early.is_error and "Downloading: 25% done. Call again" in early.content[0].text
    assert later.structured_content["status"] == "seen"
