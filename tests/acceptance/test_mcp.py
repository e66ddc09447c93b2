"""The official MCP client lists and calls every tool, over both transports."""

import asyncio

import httpx2
import pytest
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

from tests.support.mediawiki import Wiki
from tests.support.memory import BRIDGE, FALSE, TRUE

WEIGHT = {"entity": "Korvin K5", "attribute": "weight in grams"}
VALUES = [{"value": 46, "unit": "g"}, {"value": 1.62, "unit": "ounces"}]
CALLS = {
    "search_web": (
        {"query": "Skerrin Bridge"},
        lambda got: got["passages"][0]["text"] == BRIDGE.text,
    ),
    "search_memory": ({"query": "bridge"}, lambda got: got["passages"][0]["text"] == BRIDGE.text),
    "check_claim": ({"claim": FALSE}, lambda got: got["verdict"] == "refuted"),
    "check_article": ({"text": TRUE}, lambda got: got["claims"][0]["verdict"] == "supported"),
    "check_draft": (
        {"text": FALSE, "sources": [{"text": BRIDGE.text}]},
        lambda got: got["counts"]["refuted"] == 1,
    ),
    "add_source": ({"text": "The Varn Tunnel opened in 1988."}, lambda got: got["added"] == 1),
    "extract_value": (
        WEIGHT | {"text": "The K4 weighs 40 g, and the Korvin K5 weighs 0.046 kg."},
        lambda got: got["found"]["value"] == 46,
    ),
    "compute_trust": (
        {"values": VALUES},
        lambda got: got["value"] == 46 and got["trust_score"] > 0.7,
    ),
    "lookup": (WEIGHT, lambda got: (got["value"], got["independent_sources"]) == (46, 1)),
}


@pytest.fixture
def installation(installation, site):
    wiki = Wiki(site, {"Skerrin Bridge": BRIDGE.text, "Korvin K5": "The Korvin K5 weighs 46 g."})
    installation.variables |= {
        "LIVE_SEARCH": "on",
        "WIKIPEDIA_URL": wiki.url,
        "WIKIDATA_URL": wiki.url,
    }
    return installation


async def use_every_tool(client):
    tools = (await client.list_tools()).tools
    assert {tool.name for tool in tools} == set(CALLS)
    assert all(tool.description and tool.output_schema for tool in tools)
    assert all(
        t.annotations.read_only_hint or t.annotations.destructive_hint is False for t in tools
    )
    for name, (arguments, is_right) in CALLS.items():
        result = await client.call_tool(name, arguments)
        assert not result.is_error and is_right(result.structured_content), (name, result)
        assert not name.startswith("check_") or len(result.content[0].text) < 600
    for name, arguments, message in [
        ("check_claim", {"claim": TRUE, "model": "acme/x"}, "there is no model"),
        ("check_article", {}, "needs text or a url"),
        ("compute_trust", {"values": [*VALUES, {"value": 1, "unit": "km"}]}, "cannot convert km"),
    ]:
        result = await client.call_tool(name, arguments)
        assert result.is_error and message in result.content[0].text


async def test_over_stdio(installation):
    command, *arguments = installation.program
    server = StdioServerParameters(
        command=command, args=[*arguments, "mcp"], env=installation.environment
    )
    async with Client(server) as client:
        await use_every_tool(client)
    (found,) = await asyncio.to_thread(installation.json, "lookup", *WEIGHT.values())
    assert (found["value"], found["unit"], found["trust_score"]) == (46, "g", 0.4)


async def test_over_http_with_the_token(installation):
    installation.variables["TOKEN"] = "s3cret"
    gateway = (await asyncio.to_thread(installation.serve)).client
    token = {"Authorization": "Bearer s3cret"}
    async with (
        httpx2.AsyncClient(headers=token, timeout=240, trust_env=False) as http,
        Client(
            streamable_http_client(str(gateway.base_url.join("/mcp")), http_client=http)
        ) as client,
    ):
        await use_every_tool(client)
    assert gateway.post("/mcp", json={}).status_code == 401
    assert (
        gateway.post("/mcp", json={}, headers=token | {"Origin": "https://x.example"}).status_code
        == 403
    )
