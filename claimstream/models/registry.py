"""Loads each model once, when it is first wanted, and remembers which would not load."""

import logging
import time
from contextlib import suppress
from functools import partial
from typing import Any

from claimstream.errors import ModelDown, SetupError
from claimstream.models import loading
from claimstream.models.loading import Role
from claimstream.models.threads import ModelThreads
from claimstream.schemas.tasks import Lane
from claimstream.settings import Settings

log = logging.getLogger(__name__)

REST_SECONDS = 60
"""A model that would not load is left alone for this long."""
LARGE: Role = "second_entailer"


class Registry:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self.loaded: dict[Role, Any] = {}
        self.down: dict[Role, tuple[float, str]] = {}
        """When each model that would not load may be tried again, and why it would not."""
        # The large model may take minutes to come, and has a thread of its own for that.
        self._threads = ModelThreads(1, niceness=0)

    async def get(self, role: Role) -> Any:
        """Return the role's model, loading it if need be. Raises ModelDown if it will not load."""
        if role == LARGE and self._settings.second_nli == self._settings.nli:
            role = "entailer"
        if role not in self.loaded:
            self._require_rested(role)
            lane: Lane = "background" if role == LARGE else "interactive"
            await self._threads.call(lane, partial(self._load, role))
        return self.loaded[role]

    async def download(self, role: Role) -> None:
        """Fetch the role's files without loading them. A failure is reported when it is loaded."""
        with suppress(SetupError):
            await self._threads.call("background", partial(loading.download, role, self._settings))

    def close(self, seconds: float) -> None:
        self._threads.stop(seconds)

    def _require_rested(self, role: Role) -> None:
        until, cause = self.down.get(role, (0, ""))
        if time.monotonic() < until:
            raise ModelDown(cause, role)

    def _load(self, role: Role) -> None:
        self._require_rested(role)
        try:
            if role not in self.loaded:
                self.loaded[role] = loading.load(role, self._settings)
        except SetupError as error:
            if role not in self.down:
                log.warning("%s", error)
            self.down[role] = time.monotonic() + REST_SECONDS, str(error)
            raise ModelDown(str(error), role) from error
        self.down.pop(role, None)
