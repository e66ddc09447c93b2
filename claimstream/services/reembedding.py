"""Makes every stored vector again, for an installation that has changed its embedder."""

import logging
import time

from claimstream.errors import SetupError
from claimstream.memory.evidence import passages
from claimstream.memory.postgres import installation, locks
from claimstream.memory.postgres.database import Database
from claimstream.models.service import Models
from claimstream.settings import Settings

log = logging.getLogger(__name__)

AT_ONCE = 256
QUIET_SECONDS = 10


async def follow_embedder(settings: Settings, database: Database, models: Models) -> None:
    """Embed the memory again if the configured embedder is not the one that it was built with.

    One transaction does it all, so that the old vectors stay whole if it is stopped half way.
    """
    async with database.transaction() as connection:
        if await installation.embedder(connection) in (None, settings.embedder):
            return
        # A command run without the usual variables must not undo hours of work.
        if "embedder" not in settings.model_fields_set:
            await installation.require_embedder(connection, settings.embedder)
        if not await locks.try_lead(connection):
            raise SetupError(
                "the embedder cannot be changed while claimstream is running on this memory"
            )
        log.info("Embedding the memory again, with %s", settings.embedder)
        (probe,) = await models.embed("interactive", ["length"])
        await passages.drop_indexes(connection)
        logged_at = time.monotonic()
        for table in passages.TABLES:
            rows = await passages.embedded_texts(connection, table, None, AT_ONCE)
            done = 0
            while rows:
                embedded = await models.embed("interactive", list(rows.values()))
                await passages.replace_vectors(
                    connection, table, dict(zip(rows, embedded, strict=True))
                )
                done += len(rows)
                if time.monotonic() - logged_at > QUIET_SECONDS:
                    logged_at = time.monotonic()
                    log.info("Embedded %d %s", done, table)
                rows = await passages.embedded_texts(connection, table, list(rows)[-1], AT_ONCE)
            await passages.discard_old_vectors(connection, table)
        await installation.adopt_embedder(connection, settings.embedder, len(probe))
