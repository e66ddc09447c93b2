"""Every route: who may call it, and that no input breaks it."""

import asyncio
import re
import socket
import sys

import pytest

from claimstream.gateway.app import create_app
from claimstream.gateway.permissions import RULES
from claimstream.streams.pipeline import run_stages_if_leader
from tests.support.gateway import bearer, configured, serving, signed_in, stream, subscribe
from tests.support.memory import BRIDGE, TRUE, check, remember

LEVELS = ["anyone", "anonymous", "reader", "editor", "admin"]
ENDING = ["DELETE /auth/me", "POST /auth/logout"]
"""Each leaves its caller signed out."""
MCP_PING = {"jsonrpc": "2.0", "id": 1, "method": "ping"}


@pytest.fixture(autouse=True)
async def no_network(monkeypatch):
    """Some routes fetch what they are given, or the starter feeds. No host may be found."""

    async def no_such_host(*args, **options):
        raise socket.gaierror

    monkeypatch.setattr(asyncio.get_running_loop(), "getaddrinfo", no_such_host)


def routes_of(context):
    found = set()
    waiting = list(create_app(context).routes)
    while waiting:
        route = waiting.pop()
        if inner := getattr(route, "original_router", None):
            waiting += inner.routes
        elif route.path == "/mcp":
            found.add("MCP /mcp")
        else:
            found |= {f"{method} {route.path}" for method in getattr(route, "methods", ["WS"])}
    return found - {"HEAD /openapi.json"}


async def is_admitted(client, route, headers):
    method, path = route.split()
    if method == "WS":
        async with stream(client, additional_headers=headers) as connection:
            return (await subscribe(connection))["type"] == "subscribed"
    method, body = ("POST", MCP_PING) if method == "MCP" else (method, [])
    path = re.sub(r"\{.*?\}", "x", path)
    response = await client.request(method, path, json=body, headers=headers)
    assert response.status_code < 500 or path == "/health", route
    return response.status_code not in (401, 403)


async def test_each_route_admits_just_those_whom_its_rule_names(context):
    assert routes_of(context) == set(RULES)
    callers = {"anyone": bearer("wrong"), "anonymous": {}}
    callers |= {role: await signed_in(context, role, role) for role in LEVELS[2:]}
    async with serving(configured(context, anonymous=True)) as client:
        for route in RULES:
            admitted = [name for name in LEVELS if await is_admitted(client, route, callers[name])]
            if route in ENDING:
                name = route.replace("/", " ").split()[-1]
                callers |= {
                    role: await signed_in(context, role + name, role) for role in LEVELS[2:]
                }
            print(f"{route:45}", *admitted)
            assert admitted == LEVELS[LEVELS.index(RULES[route]) :], route


async def test_without_the_anonymous_tier_a_stranger_reaches_no_data(context):
    await signed_in(context, "ada")
    async with serving(context) as client:
        paths = {route.split()[1] for route in RULES if await is_admitted(client, route, {})}
    files = {"/", "/desk/{name}", "/extension/{browser}.zip", "/openapi.json", "/health"}
    assert paths == files | {
        f"/auth{way}" for way in ("", "/signup", "/login", "/google", "/ticket")
    }


async def test_schemathesis_finds_no_server_error(context, tmp_path):
    await remember(context, BRIDGE)
    (token,) = (await signed_in(context, "ada", "admin")).values()
    unlimited = {
        name: quota._replace(minute=None) for name, quota in context.settings.tiers.items()
    }
    async with (
        serving(configured(context, tiers=unlimited)) as client,
        run_stages_if_leader(context),
    ):
        await check(context, TRUE)
        # Without the caller, there would be only 401s to test.
        skipped = [f"--exclude-name={route}" for route in [*ENDING, "DELETE /v1/users/{user_id}"]]
        process = await asyncio.create_subprocess_exec(
            *[sys.executable, "-c", "from schemathesis.cli import schemathesis as s; s()", "run"],
            *[f"{client.base_url}/openapi.json", "--header", f"Authorization: {token}", *skipped],
            *["--checks", "not_a_server_error", "--phases", "coverage,fuzzing", "--seed", "1"],
            *["--max-examples", "15", "--request-timeout", "200", "--suppress-health-check", "all"],
            cwd=tmp_path,
            env={"NO_PROXY": "*"},
            stdout=asyncio.subprocess.PIPE,
        )
        output = (await process.communicate())[0].decode()
    assert process.returncode == 0, output
    assert int(re.search(r"(\d+) generated", output)[1]) > 500
