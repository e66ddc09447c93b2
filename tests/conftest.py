import asyncio
import os
import uuid
from contextlib import asynccontextmanager
from typing import get_args

import psycopg
import pytest
from hypothesis import settings as hypothesis_settings
from psycopg.conninfo import make_conninfo

from claimstream.cli import garbage
from claimstream.context import Context
from claimstream.memory.postgres.database import open_database
from claimstream.memory.postgres.embedded import EmbeddedPostgres
from claimstream.models.service import Models, Role
from claimstream.net.fetcher import Fetcher
from claimstream.settings import Settings
from tests.support.installation import Installation
from tests.support.kafka import Broker
from tests.support.site import serving

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis_settings.load_profile("seeded")

# The tests must never meet the user's own memory or broker.
for name in [name for name in os.environ if name.startswith("CLAIMSTREAM_")]:
    del os.environ[name]
# The tests start hundreds of short processes. Each would otherwise compile claimstream again, and
# each broker's JVM would spend more time on optimising than on work.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
os.environ["JAVA_TOOL_OPTIONS"] = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"


@pytest.fixture
def site():
    with serving() as server:
        yield server


@pytest.fixture
def servers(request):
    """The Kafka setting: in-process, unless the test also uses the `kafka` fixture."""
    return request.getfixturevalue("kafka") if "kafka" in request.fixturenames else None


@pytest.fixture
def installation(tmp_path, servers):
    with Installation(tmp_path, KAFKA=servers) as made:
        yield made


@pytest.fixture(scope="session")
def shared_broker(tmp_path_factory):
    with Installation(tmp_path_factory.mktemp("broker")) as owner:
        broker = Broker(owner)
        broker.start()
        yield broker


@pytest.fixture
def broker(shared_broker):
    """The address of a real broker with no claimstream topics on it."""
    asyncio.run(shared_broker.delete_topics())
    return shared_broker.address


@pytest.fixture(params=["in-process", "kafka"])
def kafka(request):
    """Runs a test on both runners: None, then the broker's address."""
    return request.getfixturevalue("broker") if request.param == "kafka" else None


@pytest.fixture(scope="session")
def postgres(tmp_path_factory):
    server = EmbeddedPostgres(tmp_path_factory.mktemp("postgres"))
    url = server.join()
    with psycopg.connect(url, autocommit=True) as connection:
        # Only tests with a home of their own kill the server, so this one need not reach the disk.
        connection.execute("alter system set fsync = off")
        connection.execute("select pg_reload_conf()")
    yield url
    server.leave()


@pytest.fixture
def database_url(postgres):
    name = f"test_{uuid.uuid4().hex}"
    with psycopg.connect(postgres, autocommit=True) as connection:
        # Earlier tests' databases would add up to 8 GB. They are dropped here, since during a
        # test's own teardown a server from another fixture may still be using its database.
        earlier = connection.execute("select datname from pg_database where datname ~ '^test_'")
        for (used,) in earlier.fetchall():
            connection.execute(f"drop database {used} with (force)")
        connection.execute(f"create database {name}")
    return make_conninfo(postgres, dbname=name)


@pytest.fixture
async def database(database_url):
    async with open_database(Settings(database_url=database_url)) as opened:
        yield opened


@pytest.fixture(scope="session")
def models():
    loaded = Models(Settings())
    asyncio.run(loaded.load(get_args(Role)))
    garbage.exempt_what_is_loaded()
    yield loaded
    loaded.close()


@pytest.fixture
def open_context(models):
    """Like the product's own, but the real models are loaded once for all tests."""

    @asynccontextmanager
    async def opened(**values):
        settings = Settings(**{"allow_private_urls": True, "live_search": False} | values)
        async with open_database(settings) as database, Fetcher(settings) as fetcher:
            yield Context(settings, database, models, fetcher)

    return opened


@pytest.fixture
async def context(open_context, database_url, servers):
    async with open_context(database_url=database_url, kafka=servers) as opened:
        yield opened
