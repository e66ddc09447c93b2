"""A database as hosts offer it: behind TLS and a transaction pooler, and asleep at first."""

import asyncio
import os
import pwd
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest
import trustme
from psycopg.conninfo import conninfo_to_dict

from claimstream.errors import Outage
from claimstream.memory.postgres import locks
from claimstream.memory.postgres.database import open_database
from claimstream.settings import Settings
from claimstream.streams.pipeline import run_stages_if_leader
from tests.support.memory import BRIDGE, TRUE, check, remember
from tests.support.site import free_port

CONFIGURATION = """
[databases]
hosted = host={host} port=5432 dbname={dbname} user=claimstream
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = {listen}
unix_socket_dir =
pool_mode = transaction
server_round_robin = 1
auth_type = scram-sha-256
auth_file = users
client_tls_sslmode = require
client_tls_key_file = server.pem
client_tls_cert_file = server.pem
"""


class Pooler:
    def __init__(self, program, folder, database_url):
        self._command = [program, "--quiet", "pgbouncer.ini"]
        self._folder = folder
        self.process = None
        port = free_port()
        authority = trustme.CA()
        authority.cert_pem.write_to_path(folder / "ca.pem")
        certificate = authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem
        certificate.write_to_path(folder / "server.pem")
        (folder / "users").write_text('"desk" "s3cret"\n')
        settings = CONFIGURATION.format(**conninfo_to_dict(database_url), listen=port)
        (folder / "pgbouncer.ini").write_text(settings)
        tls = f"sslmode=verify-full&sslrootcert={folder}/ca.pem"
        self.url = f"postgresql://desk:s3cret@127.0.0.1:{port}/hosted?{tls}"

    def start(self):
        user = pwd.getpwnam("nobody").pw_uid if os.geteuid() == 0 else None
        for path in [self._folder, *self._folder.iterdir()] if user else []:
            os.chown(path, user, -1)
        self.process = subprocess.Popen(self._command, cwd=self._folder, user=user)

    def stop(self):
        if self.process:
            self.process.kill()
            self.process.wait()


@pytest.fixture
def pooler(database_url):
    program = shutil.which("pgbouncer") or shutil.which("pgbouncer", path="/usr/sbin")
    if not program:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("PgBouncer is not installed")
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        made = Pooler(program, Path(folder), database_url)
        yield made
        made.stop()


async def test_checks_work_through_a_late_start_and_a_dropped_connection(pooler, open_context):
    asyncio.get_running_loop().call_later(2, pooler.start)
    async with open_context(database_url=pooler.url) as context, run_stages_if_leader(context):
        await remember(context, BRIDGE)
        assert (await check(context, TRUE)).verdicts[0].verdict == "supported"
        pooler.stop()
        with pytest.raises(Outage, match="cannot reach the database at 127"):
            await check(context, TRUE)
        pooler.start()
        assert (await check(context, TRUE.lower())).verdicts[0].verdict == "supported"


async def test_the_lead_is_exclusive_through_the_pooler(pooler):
    pooler.start()
    settings = Settings(database_url=pooler.url)
    async with open_database(settings) as database, database.connection() as second:
        async with database.connection() as first:
            await locks.take_lead(first)
            waiting = asyncio.create_task(locks.take_lead(second))
            assert not (await asyncio.wait([waiting], timeout=1))[0]
        await asyncio.wait_for(waiting, 60)


async def test_a_wrong_password_is_named_and_not_shown(pooler):
    pooler.start()
    settings = Settings(database_url=pooler.url.replace("s3cret", "wr0ng"))
    with pytest.raises(Outage, match="authentication failed") as error:
        async with open_database(settings):
            pass
    assert "wr0ng" not in str(error.value)
