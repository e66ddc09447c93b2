"""The providers that are set up, and which of them the operator has turned on."""

from collections.abc import Sequence

from claimstream.errors import BadInput, require_known
from claimstream.memory.postgres import installation
from claimstream.memory.postgres.database import Connection
from claimstream.schemas.fields import is_contact
from claimstream.search.engines import Gdelt, GoogleFactCheck, NewsApi, Searxng, Tavily
from claimstream.search.kiwix import Kiwix
from claimstream.search.provider import Provider
from claimstream.search.wikidata import Wikidata
from claimstream.search.wikipedia import Wikipedia
from claimstream.settings import Settings

KEYLESS = ("wikipedia", "wikidata")

_PROVIDERS = {
    provider.name: provider
    for provider in (Kiwix, Wikipedia, Wikidata, Gdelt, Searxng, Tavily, NewsApi, GoogleFactCheck)
}
_NEEDS = {
    "kiwix": "kiwix_url",
    "searxng": "searxng_url",
    "tavily": "tavily_key",
    "newsapi": "newsapi_key",
    "google_fact_check": "google_fact_check_key",
}


def providers(settings: Settings) -> list[Provider]:
    """Return the providers that are set up: those that the settings name, or else the default ones.

    The default is every provider whose address or key is set, with Wikipedia and Wikidata unless
    Kiwix is set up. Only those that are also `turned_on` may be asked anything.
    """
    require_known(settings.search_providers, _PROVIDERS, "search provider")
    ready = [name for name, setting in _NEEDS.items() if getattr(settings, setting)]
    for name in set(settings.search_providers) & set(_NEEDS) - set(ready):
        raise BadInput(f"the search provider {name} needs CLAIMSTREAM_{_NEEDS[name].upper()}")
    keyless = () if settings.kiwix_url else KEYLESS
    names = dict.fromkeys(settings.search_providers or [*keyless, *ready])
    return [
        _PROVIDERS[name](
            getattr(settings, f"{name}_url") or _PROVIDERS[name].home or "",
            getattr(settings, f"{name}_key", None),
            settings.contact if is_contact(settings.contact or "") else None,
            getattr(settings, f"{name}_daily_requests", None),
        )
        for name in names
    ]


async def choice(connection: Connection, settings: Settings) -> bool | None:
    """Return whether the operator wants live search, or None if they have not said."""
    if settings.live_search is not None:
        return settings.live_search
    return await installation.live_search(connection)


async def turned_on(
    connection: Connection, set_up: Sequence[Provider], settings: Settings
) -> list[Provider]:
    """Return the providers that may be asked: without live search, only those on this machine."""
    is_on = await choice(connection, settings)
    return [provider for provider in set_up if is_on or provider.is_local]
