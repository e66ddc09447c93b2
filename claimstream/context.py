"""What a stage is given."""

from dataclasses import dataclass
from functools import cached_property

from claimstream import __version__
from claimstream.llm.client import Llms
from claimstream.memory.database import Database
from claimstream.models.loading import runtime
from claimstream.models.service import Models
from claimstream.net.fetcher import Fetcher
from claimstream.search.web import Web
from claimstream.settings import Settings
from claimstream.telemetry.meter import Meter


@dataclass(frozen=True)
class Context:
    settings: Settings
    database: Database
    models: Models
    fetcher: Fetcher

    @cached_property
    def web(self) -> Web:
        return Web(self.database, self.fetcher)

    @cached_property
    def llms(self) -> Llms:
        return Llms(self.database, self.fetcher)

    @cached_property
    def meter(self) -> Meter:
        return Meter()

    @cached_property
    def method(self) -> str:
        """Names what reads evidence. Readings are reused only under the same method."""
        settings = self.settings
        return " ".join([__version__, runtime(settings), *settings.readers.values()])
