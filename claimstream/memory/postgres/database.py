"""Connections to the database.

With a hosted one nothing relies on session state, so a transaction pooler may sit in between.
"""

import asyncio
import logging
import time
import uuid
from collections.abc import AsyncIterator, Collection, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from typing import Any
from weakref import WeakKeyDictionary

import psycopg
from psycopg import sql
from psycopg.abc import Params, QueryNoTemplate
from psycopg.conninfo import conninfo_to_dict
from psycopg.rows import DictRow, dict_row
from psycopg_pool import AsyncConnectionPool, PoolTimeout

from claimstream.errors import BadInput, Outage, QueryTooCostly, SetupError, first_line
from claimstream.memory.postgres.embedded import EmbeddedPostgres
from claimstream.memory.postgres.migrate import migrate
from claimstream.memory.postgres.notifications import Finishing, Notifications
from claimstream.settings import Settings

log = logging.getLogger(__name__)

Connection = psycopg.AsyncConnection[DictRow]

CHECK_SECONDS = 0.25
"""A pooled connection that was used this recently is handed out without being tested."""
ROOM_SECONDS = 5
"""How long a successful probe for disk space is trusted."""

_OPTIONS: dict[str, Any] = {
    "row_factory": dict_row,
    "prepare_threshold": None,
    "connect_timeout": 10,
    "client_encoding": "UTF8",
}
# Connection errors that waiting will not cure. They are matched by their text, because libpq gives
# no error code before a session exists.
_LASTING_FAULTS = ("authentication failed", "does not exist", "no password", "certificate")
_TOO_COSTLY = (
    psycopg.errors.QueryCanceled,
    psycopg.errors.LockNotAvailable,
    psycopg.errors.OutOfMemory,
    psycopg.errors.ConfigurationLimitExceeded,
    psycopg.errors.TransactionTimeout,
)


class Database:
    installation: str
    """The installation's id, which is part of the names of its topics and consumer groups."""

    def __init__(
        self,
        conninfo: str,
        name: str,
        embedded: EmbeddedPostgres | None = None,
        connections: int = 8,
    ) -> None:
        self.name = name
        self.notifications = Notifications()
        self.finishing = Finishing(self._unfinished_checks)
        self.conninfo = conninfo
        self._embedded = embedded
        self._had_room_at = float("-inf")
        self._last_used_at = WeakKeyDictionary[Connection, float]()
        self._pool: AsyncConnectionPool[Connection] = AsyncConnectionPool(
            conninfo,
            # Statements are prepared only where no pooler can be in the way.
            kwargs=_OPTIONS | {"prepare_threshold": 2 if embedded else None},
            min_size=1,
            max_size=connections,
            timeout=10,
            reconnect_timeout=3,
            check=self._check,
            open=False,
        )

    async def _check(self, connection: Connection) -> None:
        """Test a connection before the pool hands it out, unless it was used a moment ago."""
        if time.monotonic() - self._last_used_at.get(connection, 0) > CHECK_SECONDS:
            await AsyncConnectionPool.check_connection(connection)

    @asynccontextmanager
    async def transaction(self) -> AsyncIterator[Connection]:
        """Commit when the block ends. Raises Outage if the database is out of reach."""
        task = asyncio.current_task()
        assert task is not None
        cancellations = task.cancelling()
        with self._outages():
            async with self._pool.connection() as connection:
                # The pool waits with `asyncio.wait_for`, which on Python 3.11 swallows a
                # cancellation that arrives with the connection. A service would then never stop.
                if task.cancelling() > cancellations:
                    raise asyncio.CancelledError
                yield connection
            self._last_used_at[connection] = time.monotonic()

    @asynccontextmanager
    async def autocommit(self) -> AsyncIterator[Connection]:
        """Yield a connection on which each statement commits by itself.

        This saves the two round trips of BEGIN and COMMIT.
        """
        async with self.transaction() as connection:
            await connection.set_autocommit(True)
            try:
                yield connection
            except psycopg.errors.FeatureNotSupported:
                # A table has changed under a prepared statement, and no rollback will clear that.
                await connection.close()
                raise
            finally:
                with suppress(psycopg.Error):  # The pool discards a broken connection.
                    await connection.set_autocommit(False)

    async def require_room(self) -> None:
        """Raise Outage unless something new can be stored. A full disk can still be read."""
        if self._embedded:
            self._embedded.require_room()
        if time.monotonic() - self._had_room_at < ROOM_SECONDS:
            return
        # The probe creates a table because that needs a new file. An update might fit into an
        # existing page, and succeed on a full disk.
        probe = sql.SQL("create table {} as select generate_series(1, 1000)")
        async with self.transaction() as connection, connection.transaction(force_rollback=True):
            await connection.execute(probe.format(sql.Identifier(f"probe_{uuid.uuid4().hex}")))
        self._had_room_at = time.monotonic()

    @asynccontextmanager
    async def connection(self) -> AsyncIterator[Connection]:
        """A connection outside the pool, for holding a lock or listening."""
        with self._outages():
            connection = await Connection.connect(self.conninfo, **_OPTIONS)
            try:
                yield connection
            finally:
                await connection.close()

    @asynccontextmanager
    async def opened(self, wait: float) -> AsyncIterator[None]:
        """Migrate, then keep the pool and the notification listeners open during the block."""
        self.installation = await self._prepare(wait)
        async with self._pool:
            watching = self.finishing.watch(self.notifications.ticks("finished"))
            listeners = [asyncio.create_task(self._listen()), asyncio.create_task(watching)]
            try:
                yield
            finally:
                for listener in listeners:
                    listener.cancel()
                await asyncio.wait(listeners)

    async def _unfinished_checks(self, ids: Collection[str]) -> set[str]:
        async with self.autocommit() as connection:
            query = "select id from checks where id = any(%s) and finished_at is null"
            return {row["id"] for row in await fetch_all(connection, query, [list(ids)])}

    async def _prepare(self, wait: float) -> str:
        """Migrate, giving a hosted database `wait` seconds to wake up."""
        deadline = time.monotonic() + wait
        announced = False
        while True:
            try:
                async with self.connection() as connection:
                    return await migrate(connection)
            except Outage as outage:
                lasting = any(fault in str(outage) for fault in _LASTING_FAULTS)
                if lasting or time.monotonic() >= deadline:
                    raise
            except psycopg.Error as error:
                raise SetupError(f"cannot set up {self.name}: {_cause(error)}") from error
            if not announced:
                log.info("Waiting up to %g s for %s", wait, self.name)
                announced = True
            await asyncio.sleep(0.5)

    async def _listen(self) -> None:
        while True:
            try:
                async with self.connection() as connection:
                    await self.notifications.listen(connection)
            except Outage:
                await asyncio.sleep(1)
                await self._revive()

    async def _revive(self) -> None:
        """Restart the embedded server, which stops if its keeper process is killed."""
        if self._embedded:
            with suppress(SetupError, Outage):
                await asyncio.to_thread(self._embedded.revive)

    @contextmanager
    def _outages(self) -> Iterator[None]:
        try:
            yield
        except PoolTimeout as error:
            self._raise_if_disk_full()
            raise Outage(f"cannot reach {self.name}: no connection after 10 s") from error
        except psycopg.errors.DiskFull as error:
            raise Outage(f"cannot write to {self.name}: its disk is full") from error
        except psycopg.errors.ReadOnlySqlTransaction as error:
            raise Outage(f"cannot write to {self.name}: it is read-only") from error
        except _TOO_COSTLY as error:
            raise QueryTooCostly(f"{self.name} gave up on a query: {_cause(error)}") from error
        except psycopg.OperationalError as error:
            # SQLSTATE class 54 means a value too large to store. Retrying would not help, so it is
            # not reported as an outage.
            if (error.sqlstate or "").startswith("54"):
                raise
            # The pool's other connections are probably broken too, so test each before its reuse.
            self._last_used_at.clear()
            self._raise_if_disk_full()
            raise Outage(f"cannot reach {self.name}: {_cause(error)}") from error

    def _raise_if_disk_full(self) -> None:
        """Raise Outage if the embedded server's disk is full.

        A server that cannot write its log stops, and its refused connections do not say why.
        """
        if self._embedded:
            self._embedded.require_room()


@asynccontextmanager
async def open_database(settings: Settings) -> AsyncIterator[Database]:
    """Connect to the configured database, or to the home's own, with its schema up to date."""
    async with find_database(settings) as database, database.opened(settings.database_wait):
        yield database


@asynccontextmanager
async def find_database(settings: Settings) -> AsyncIterator[Database]:
    """Yield the database, starting the embedded one if need be, without migrating or opening it."""
    connections = settings.database_connections
    if settings.database_url:
        yield Database(settings.database_url, _name(settings.database_url), None, connections)
        return
    server = EmbeddedPostgres(settings.home)
    try:
        conninfo = await asyncio.to_thread(server.join)
        yield Database(conninfo, "the embedded database", server, connections)
    finally:
        await asyncio.to_thread(server.leave)


@asynccontextmanager
async def open_transaction(settings: Settings) -> AsyncIterator[Connection]:
    """Open the database for a single transaction, for a command that needs it only once."""
    async with open_database(settings) as database, database.transaction() as connection:
        yield connection


async def fetch_all(
    connection: Connection, query: QueryNoTemplate, params: Params | None = None
) -> list[DictRow]:
    return await (await connection.execute(query, params)).fetchall()


async def fetch_one(
    connection: Connection, query: QueryNoTemplate, params: Params | None = None
) -> DictRow:
    (row,) = await fetch_all(connection, query, params)
    return row


def _name(url: str) -> str:
    """Say which database is meant, without its password."""
    try:
        parts = conninfo_to_dict(url)
    except psycopg.ProgrammingError:
        raise BadInput("the database URL should look like postgresql://user@host/name") from None
    return f"the database at {parts.get('host', 'localhost')}:{parts.get('port', 5432)}"


def _cause(error: psycopg.Error) -> str:
    return first_line(error).rpartition("failed: ")[2].removeprefix("FATAL:").strip()
