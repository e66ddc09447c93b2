"""`mcp`: serves the MCP tools on standard input and output."""

from claimstream.gateway.mcp_server import create_server
from claimstream.settings import Settings
from claimstream.streams.pipeline import open_context, run_stages_if_leader


async def serve_mcp(settings: Settings) -> None:
    async with open_context(settings) as context, run_stages_if_leader(context):
        await create_server(context).run_stdio_async()
