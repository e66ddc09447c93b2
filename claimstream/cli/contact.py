"""Asks, on first use, for the contact that Wikimedia requires of every program."""

import asyncio
import logging
import sys

from claimstream.cli import console
from claimstream.context import Context
from claimstream.memory.postgres import installation
from claimstream.schemas.fields import is_contact
from claimstream.search.wikipedia import NO_CONTACT

log = logging.getLogger(__name__)


async def ask_once(context: Context, *, may_wait: bool = True) -> None:
    """Ask for the operator's contact and store it, if a provider needs one and none is stored.

    Without a terminal, or if `may_wait` is False, only log what to set: a service must be able to
    start unattended.
    """
    if not any(provider.needs_contact for provider in context.web.providers):
        return
    async with context.database.transaction() as connection:
        if await installation.contact(connection) is not None:
            return
    if not (may_wait and sys.stdin.isatty() and sys.stderr.isatty()):
        log.warning("%s.", NO_CONTACT)
        return
    console.tell(
        "Wikipedia asks programs for their operator's email address or web page, and may refuse "
        "those that give none. It is sent to Wikimedia alone, and you are asked only once.",
        "",
    )
    while (given := await _read_line("Contact (Enter to skip): ")) and not is_contact(given):
        console.complain("that is not an email address, or an address that starts with https://")
    async with context.database.transaction() as connection:
        await installation.save_contact(connection, given)


async def _read_line(prompt: str) -> str:
    """Read a line from standard input, waiting in the event loop.

    A thread that waited in `input` would keep Ctrl-C from ending the command.
    """
    print(prompt, end="", file=sys.stderr, flush=True)
    loop, typed = asyncio.get_running_loop(), asyncio.Event()
    loop.add_reader(sys.stdin, typed.set)
    try:
        await typed.wait()
    finally:
        loop.remove_reader(sys.stdin)
    return sys.stdin.readline().strip()
