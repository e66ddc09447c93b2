"""The providers that the settings turn on."""

from claimstream.errors import BadInput, require_known
from claimstream.schemas.fields import is_contact
from claimstream.search.engines import GoogleFactCheck, Searxng, Tavily
from claimstream.search.news import Gdelt, NewsApi
from claimstream.search.provider import Provider
from claimstream.search.wikidata import Wikidata
from claimstream.search.wikipedia import Wikipedia
from claimstream.settings import Settings

KEYLESS = ("wikipedia", "wikidata")

_PROVIDERS = {
    one.name: one for one in (Wikipedia, Wikidata, Gdelt, Searxng, Tavily, NewsApi, GoogleFactCheck)
}
_NEEDS = {
    "searxng": "searxng_url",
    "tavily": "tavily_key",
    "newsapi": "newsapi_key",
    "google_fact_check": "google_fact_check_key",
}


def providers(settings: Settings) -> list[Provider]:
    """Those that are named, or else the keyless pair and each whose key or address is set."""
    require_known(settings.search_providers, _PROVIDERS, "search provider")
    ready = [name for name, setting in _NEEDS.items() if getattr(settings, setting)]
    for name in set(settings.search_providers) & set(_NEEDS) - set(ready):
        raise BadInput(f"the search provider {name} needs CLAIMSTREAM_{_NEEDS[name].upper()}")
    names = dict.fromkeys(settings.search_providers or [*KEYLESS, *ready])
    return [
        _PROVIDERS[name](
            getattr(settings, f"{name}_url") or _PROVIDERS[name].home or "",
            getattr(settings, f"{name}_key", None),
            settings.contact if is_contact(settings.contact or "") else None,
            getattr(settings, f"{name}_daily_requests", None),
        )
        for name in names
        if settings.live_search
    ]
