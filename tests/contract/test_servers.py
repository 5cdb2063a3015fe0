"""The released MCP tools, and the one route of the page that the manual names. The others are internal."""

import asyncio
import os
import sys

import pytest
from mcp import Client, StdioServerParameters

from tests.conftest import ROOT
from tests.contract.keys import missing_keys
from tests.serving import browser_at, serving

REQUIRED = "required"
TOOLS = {
    "last_seen": {
        "question": "",
        "after": None,
        "before": None,
        "near": None,
        "radius": None,
        "photo": None,
        "compact": False,
    },
    "picture": {"image": REQUIRED},
    "occurrences": {"question": REQUIRED, "after": None, "before": None, "compact": False},
    "things": {"place": None, "after": None, "before": None},
    "timeline": {"day": None},
    "note": {"text": REQUIRED, "kind": "observation", "importance": 5, "at": None},
    "recall": {"question": None, "kind": None, "limit": 5},
}
# With --allow-corrections
CORRECTING_TOOLS = {
    "pick": {"number": REQUIRED, "answer_id": None},
    "confirm": {"object_id": REQUIRED, "name": None},
    "name": {"name": REQUIRED, "photo": None, "place_at": None},
}
NOTE_KINDS = {"observation", "action", "reflection"}

CALLS = {
    "last_seen": {"question": "red square", "near": [6, 0], "radius": 3},
    "occurrences": {"question": "red square"},
    "things": {},
    "timeline": {"day": "2024-07-01"},
    "note": {"text": "the drawer sticks"},
    "recall": {"question": "drawer"},
}


async def schemas_and_results(options):
    server = StdioServerParameters(
        command=sys.executable, args=["-m", "tests.standin", "mcp", *options], cwd=ROOT, env=dict(os.environ)
    )
    async with Client(server) as client:
        schemas = {tool.name: tool.input_schema for tool in (await client.list_tools()).tools}
        results = {name: await client.call_tool(name, arguments) for name, arguments in CALLS.items()}
        sighting = results["last_seen"].structured_content["sightings"][0]
        results["picture"] = await client.call_tool("picture", {"image": sighting["image"]})
    return schemas, results


@pytest.mark.parametrize(
    ("options", "tools"),
    [([], TOOLS), (["--allow-corrections"], TOOLS | CORRECTING_TOOLS)],
    ids=["plain", "correcting"],
)
def test_the_mcp_tools_keep_their_arguments_and_keys(filled, options, tools):
    schemas, results = asyncio.run(schemas_and_results(options))
    for tool, released in tools.items():
        defaults = {name: each.get("default", REQUIRED) for name, each in schemas[tool]["properties"].items()}
        required = {name for name, default in released.items() if default == REQUIRED}
        assert defaults.keys() >= released.keys(), tool
        assert all(defaults[name] == released[name] for name in released.keys() - required), tool
        assert set(schemas[tool].get("required", ())) <= required, tool
    assert set(schemas["note"]["properties"]["kind"]["enum"]) >= NOTE_KINDS

    contents = {name: result.structured_content for name, result in results.items()}
    assert not missing_keys(contents["last_seen"], "answer")
    assert not missing_keys(contents["occurrences"], "answer")
    assert not missing_keys(contents["things"]["things"][0], "thing")
    assert not missing_keys(contents["timeline"], "timeline")
    assert not missing_keys(contents["note"], "note")
    assert not missing_keys(contents["recall"]["notes"][0], "recalled")
    for tool in "last_seen", "picture":
        assert "image" in [each.type for each in results[tool].content], tool


def test_the_printed_address_opens_the_page_and_lets_it_ask(filled):
    with serving(filled) as site:
        browser = browser_at(site.url)
        assert browser.get("/").headers["content-type"].startswith("text/html")
        assert browser.post("/api/ask", data={"q": "red square"}).json()["status"] == "seen"
