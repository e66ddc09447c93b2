"""`serve`, `worker`, `broker` and `mcp`: the processes that run until they are stopped."""

import asyncio
import logging
import os
import resource
import socket
import sys
from contextlib import suppress
from functools import partial

from claimstream.cli import console, garbage, live_search
from claimstream.concurrency import together
from claimstream.context import Context
from claimstream.downloads import kafka
from claimstream.errors import BadInput, SetupError
from claimstream.gateway.app import Server
from claimstream.gateway.health import health
from claimstream.ingestors.feeds.poller import poll_feeds
from claimstream.ingestors.pacing import Crawler
from claimstream.memory.people import accounts
from claimstream.memory.postgres.database import open_transaction
from claimstream.net.transport import is_loopback
from claimstream.settings import Settings
from claimstream.sinks import webhooks
from claimstream.streams.chores import keep_pruning
from claimstream.streams.failures import retry_through_outages
from claimstream.streams.pipeline import open_context, run_service, run_stages_if_leader
from claimstream.streams.topology import TOPOLOGY, stages_named

log = logging.getLogger(__name__)

UNSENT_SECONDS = 60


async def worker(settings: Settings, names: list[str]) -> None:
    stages = stages_named(names)
    if not settings.kafka:
        raise BadInput("a worker needs Kafka: pass --kafka or set CLAIMSTREAM_KAFKA")

    async def work() -> None:
        async with open_context(settings) as context:
            log.info("Running %s", ", ".join(stage.name for stage in stages))
            await run_service(context, stages)

    # Retry through outages, because a worker runs unattended and may start while the broker
    # is restarting.
    await retry_through_outages(work)


def listen(host: str, port: int) -> socket.socket:
    try:
        family, *_ = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        listener = socket.create_server((host, port), family=family)
    except (socket.gaierror, UnicodeError):
        raise BadInput(f"cannot listen on {host}: there is no such host") from None
    except OSError as error:
        raise BadInput(f"cannot listen on {host}:{port}: {os.strerror(error.errno or 0)}") from None
    # Set the options here, because connections inherit them and some arrive before the server has
    # started. Without TCP_NODELAY, a small reply waits 40 ms for an ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    if hasattr(socket, "TCP_USER_TIMEOUT"):
        # Closing waits for unsent data, which a client that has stopped reading never takes.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, UNSENT_SECONDS * 1000)
    return listener


async def serve(settings: Settings, host: str, port: int, with_stages: bool) -> None:
    if not (is_loopback(host) or settings.token or settings.anonymous):
        async with open_transaction(settings) as connection:
            if not await accounts.are_needed(connection):
                raise BadInput(
                    f"listening on {host} needs a token: set CLAIMSTREAM_TOKEN, "
                    "or make an account with `claimstream users add`"
                )
    if not with_stages and not settings.kafka:
        raise BadInput("--no-stages needs --kafka, because workers run only on Kafka")
    _allow_many_connections()
    # While a thread parses an article, the event loop waits this long for the GIL at each turn.
    sys.setswitchinterval(0.001)
    with listen(host, port) as listener:
        async with open_context(settings) as context:
            await live_search.offer_once(context, may_wait=False)
            name = f"[{host}]" if ":" in host else host
            log.info("Listening on http://%s:%d", name, listener.getsockname()[1])
            await together(
                Server(context, listener).run_until_cancelled,
                partial(run_service, context, TOPOLOGY if with_stages else ()),
                partial(poll_feeds, context.database, Crawler(context.fetcher)),
                partial(webhooks.send_forever, context.database, context.fetcher),
                partial(keep_pruning, context),
                partial(_announce_ready, context),
            )


def _allow_many_connections() -> None:
    """Raise the limit on open files, which is usually 1,024: each client takes one."""
    usual, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(usual, min(most, 65_536)), most))


async def _announce_ready(context: Context) -> None:
    while not (await health(context)).ready:  # noqa: ASYNC110 - other processes take part
        await asyncio.sleep(0.5)
    garbage.exempt_what_is_loaded()
    log.info("Ready to check claims")


def broker(settings: Settings, port: int) -> None:
    """Replace this process with the broker, so that signals reach it and no child is left."""
    folder = settings.home / "kafka"
    listen("127.0.0.1", port).close()
    try:
        with listen("127.0.0.1", 0) as spare:
            command = kafka.prepare_broker(folder, port, controller_port=spare.getsockname()[1])
        console.tell(f"Starting Kafka {kafka.KAFKA_VERSION}: use --kafka 127.0.0.1:{port}")
        os.chdir(folder)
        os.execv(command[0], command)
    except OSError as error:
        raise SetupError(f"cannot run a broker in {folder}: {error.strerror}") from error


async def serve_mcp(settings: Settings) -> None:
    # The MCP SDK is slow to import, and the other commands start without it.
    from claimstream.gateway.mcp_server import create_server

    async with open_context(settings) as context, run_stages_if_leader(context):
        await create_server(context).run_stdio_async()
