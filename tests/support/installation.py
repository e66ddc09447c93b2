"""claimstream as a user meets it: commands run as processes on one home."""

import json
import os
import subprocess
import sys
from contextlib import contextmanager, suppress

import httpx
import psutil
import psycopg

from claimstream.memory.postgres.embedded import EmbeddedPostgres
from tests.support.site import free_port
from tests.support.waiting import PATIENCE, until


class Installation:
    def __init__(
        self, folder, program=(sys.executable, "-m", "claimstream"), echo_logs=True, **variables
    ):
        folder.mkdir(exist_ok=True)
        self.folder = folder
        self.home = folder / "home"
        self.program = list(program)
        usual = {"HOME": str(self.home), "ALLOW_PRIVATE_URLS": "1", "LIVE_SEARCH": "off"}
        self.variables = usual | variables
        self._echo_logs = echo_logs
        self._started = []

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in self._started:
            process.terminate()
        for process in self._started:
            try:
                process.wait(60)
            finally:
                process.kill()
                process.client.close()
                if self._echo_logs:
                    print(process.log.read_text())

    @property
    def environment(self):
        ours = {f"CLAIMSTREAM_{name}": value for name, value in self.variables.items() if value}
        return os.environ | ours

    def run(self, *arguments, patience=PATIENCE, typed=""):
        return subprocess.run(
            [*self.program, *map(str, arguments)],
            env=self.environment,
            cwd=self.folder,
            capture_output=True,
            text=True,
            input=typed,
            timeout=patience,
        )

    def json(self, *arguments, **options):
        result = self.run(*arguments, "--json", **options)
        assert result.returncode == 0, result.stderr
        return [json.loads(line) for line in result.stdout.splitlines()]

    def start(self, *arguments, port=0):
        log = self.folder / f"process-{len(self._started)}.log"
        with log.open("w") as output:
            command = [*self.program, *map(str, arguments)]
            process = subprocess.Popen(
                command, env=self.environment, cwd=self.folder, stdout=output, stderr=output
            )
        process.log = log
        process.stream_url = f"ws://127.0.0.1:{port}/v1/stream"
        process.client = httpx.Client(
            base_url=f"http://127.0.0.1:{port}", timeout=PATIENCE, trust_env=False
        )
        self._started.append(process)
        return process

    def serve(self, *arguments):
        port = free_port()
        return wait_until_healthy(self.start("serve", "--port", port, *arguments, port=port))

    def database_server(self):
        pid_file = self.home / "postgres" / "cluster" / "data" / "postmaster.pid"
        return psutil.Process(int(pid_file.read_text().split()[0])) if pid_file.exists() else None

    @contextmanager
    def sql(self):
        server = EmbeddedPostgres(self.home)
        try:
            url = self.variables.get("DATABASE_URL") or server.join()
            with psycopg.connect(url, autocommit=True) as connection:
                yield connection
        finally:
            server.leave()


def wait_until_healthy(process):
    def healthy():
        assert process.poll() is None, process.log.read_text()
        with suppress(httpx.TransportError):
            return process.client.get("/health").status_code == 200

    until(healthy, "the gateway")
    return process
