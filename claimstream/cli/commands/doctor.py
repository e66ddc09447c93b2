"""`doctor`: tests each part of the installation."""

from typing import get_args

from rich.text import Text

from claimstream.cli import console
from claimstream.errors import ClaimstreamError, FetchError, SetupError, require_known
from claimstream.llm import presets
from claimstream.memory.evidence import feeds
from claimstream.memory.postgres import installation, locks
from claimstream.memory.postgres.database import open_database, open_transaction
from claimstream.models import linear
from claimstream.models.service import Models, Role
from claimstream.net.fetcher import Fetcher, Unavailable
from claimstream.search import catalogue
from claimstream.search.kiwix import Kiwix
from claimstream.search.wikipedia import NO_CONTACT
from claimstream.settings import Settings
from claimstream.streams import kafka
from claimstream.streams.topology import TOPOLOGY

SOUND_PGVECTOR = (0, 8, 4)
"""Versions of pgvector before this one can damage an index in a vacuum."""


async def doctor(settings: Settings, parts: list[str], as_json: bool) -> bool:
    probes = {"database": _database, "broker": _broker, "models": _models, "services": _services}
    require_known(parts, probes, "part")
    healthy = True
    for part in parts or probes:
        try:
            ok, detail = True, await probes[part](settings)
        except ClaimstreamError as error:
            ok, detail, healthy = False, str(error), False
        if as_json:
            console.show_json({"part": part, "ok": ok, "detail": detail})
        else:
            mark = Text("ok      ", "green") if ok else Text("FAILED  ", "red")
            console.show(mark + Text(f"{part:10}", "bold") + console.plain(detail))
    return healthy


async def _database(settings: Settings) -> str:
    async with open_database(settings) as database, database.transaction() as connection:
        await database.require_room()
        vectors = await installation.pgvector_version(connection)
        await installation.require_embedder(connection, settings.embedder)
        totals = await installation.totals(connection)
        pending = await installation.pending(connection)
        failing = sum(bool(feed.error) for feed in await feeds.subscribed(connection))
        workers = await locks.workers(connection, [stage.name for stage in TOPOLOGY])
    where = database.name if settings.database_url else f"embedded in {settings.home}"
    counts = ", ".join(f"{name.replace('_', ' ')}: {count:,}" for name, count in totals.items())
    running = ", ".join(name for name, count in workers.items() if count) or "none"
    advice = (
        f"; pgvector {'.'.join(map(str, vectors))} can damage its index in a vacuum: upgrade it"
    )
    advice = advice if settings.database_url and vectors < SOUND_PGVECTOR else ""
    return (
        f"{where}; {counts}, failing feeds: {failing}, pending: {pending:,}; stages up: {running}"
        + advice
    )


async def _broker(settings: Settings) -> str:
    if not settings.kafka:
        return "none: stages run in-process"
    return f"{settings.kafka}, cluster {await kafka.cluster_id(kafka.locate(settings))}"


async def _models(settings: Settings) -> str:
    await Models(settings).load(get_args(Role))
    fitted = linear.load("verdict", settings.weights).models
    others = [
        name
        for setting, name in settings.evidence_models.items()
        if fitted.get(setting, name) != name
    ]
    warning = f"; the verdict model and the cut-offs were not fitted for {', '.join(others)}"
    return ", ".join([settings.embedder, *settings.evidence_models.values()]) + (
        warning if others else ""
    )


async def _services(settings: Settings) -> str:
    """Describe the search providers and LLMs. Only Kiwix is tested with a request."""
    async with open_transaction(settings) as connection:
        providers = await catalogue.turned_on(connection, catalogue.providers(settings), settings)
        contact = await installation.contact(connection)
    for kiwix in (provider for provider in providers if isinstance(provider, Kiwix)):
        async with Fetcher(settings) as fetcher:
            try:
                await kiwix.probe(settings.languages[0], fetcher)
            except (FetchError, Unavailable) as error:
                raise SetupError(f"kiwix {error}") from None
    names, hint = [provider.name for provider in providers], ""
    if not contact and any(provider.needs_contact for provider in providers):
        hint = f" ({NO_CONTACT})"
    llms = ", ".join(presets.configured(settings)) or "none"
    return f"live search: {', '.join(names) or 'off'}{hint}; LLMs: {llms}"
