"""The providers that the settings turn on."""

from claimstream.errors import BadInput, require_known
from claimstream.schemas.fields import is_contact
from claimstream.search.engines import GoogleFactCheck, Searxng, Tavily
from claimstream.search.kiwix import Kiwix
from claimstream.search.news import Gdelt, NewsApi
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
    """Return the providers to search: those that the settings name, or else the default ones.

    The default is every provider whose address or key is set, with Wikipedia and Wikidata unless
    Kiwix is set up. With live search off, only those on this machine are kept.
    """
    require_known(settings.search_providers, _PROVIDERS, "search provider")
    ready = [name for name, setting in _NEEDS.items() if getattr(settings, setting)]
    for name in set(settings.search_providers) & set(_NEEDS) - set(ready):
        raise BadInput(f"the search provider {name} needs CLAIMSTREAM_{_NEEDS[name].upper()}")
    keyless = () if settings.kiwix_url else KEYLESS
    names = dict.fromkeys(settings.search_providers or [*keyless, *ready])
    chosen = [
        _PROVIDERS[name](
            getattr(settings, f"{name}_url") or _PROVIDERS[name].home or "",
            getattr(settings, f"{name}_key", None),
            settings.contact if is_contact(settings.contact or "") else None,
            getattr(settings, f"{name}_daily_requests", None),
        )
        for name in names
    ]
    return [provider for provider in chosen if settings.live_search or provider.is_local]
