"""What a stage or a service is given: the settings, the database, the models and the network."""

import asyncio
from dataclasses import dataclass
from functools import cached_property

from claimstream import __version__
from claimstream.llm.client import Llms
from claimstream.memory.postgres.database import Connection, Database
from claimstream.models.loading import reader_name
from claimstream.models.service import Models
from claimstream.net.fetcher import Fetcher
from claimstream.search import catalogue
from claimstream.search.provider import Provider
from claimstream.search.web import Web
from claimstream.settings import Settings
from claimstream.telemetry.logs import Meter


@dataclass(frozen=True)
class Context:
    settings: Settings
    database: Database
    models: Models
    fetcher: Fetcher

    @cached_property
    def web(self) -> Web:
        return Web(self.database, self.fetcher)

    async def providers(self, connection: Connection) -> list[Provider]:
        """Return the search providers that may be asked. An admin can change that at any time."""
        return await catalogue.turned_on(connection, self.web.providers, self.settings)

    @cached_property
    def llms(self) -> Llms:
        return Llms(self.database, self.fetcher)

    @cached_property
    def meter(self) -> Meter:
        return Meter()

    @cached_property
    def trials(self) -> asyncio.Lock:
        """Held while work runs that is suspected of having killed a process."""
        return asyncio.Lock()

    @cached_property
    def method(self) -> str:
        """Names what reads evidence here. Readings are reused only under the same method."""
        return self.method_after(self.settings.reranker)

    def method_after(self, reranker: str) -> str:
        """Like `method`, for passages that another process may have ranked with its reranker."""
        return " ".join(
            [__version__, reranker, reader_name(self.settings), self.settings.second_nli]
        )
