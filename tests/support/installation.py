"""claimstream as a user meets it: commands run as processes on one home."""

import json
import os
import subprocess
import sys
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
import psutil
import psycopg

from claimstream.memory.postgres.embedded import EmbeddedPostgres
from tests.support.forking import ForkedCommand
from tests.support.site import free_port
from tests.support.waiting import PATIENCE, until

CLAIMSTREAM = [sys.executable, "-m", "claimstream"]


class Installation:
    def __init__(self, folder, program=CLAIMSTREAM, echo_logs=True, may_fork=True, **variables):
        """Turn `may_fork` off to measure time or memory, which a forked command understates."""
        folder.mkdir(exist_ok=True)
        self.folder = folder
        self.home = folder / "home"
        self.program = list(program)
        usual = {"HOME": str(self.home), "ALLOW_PRIVATE_URLS": "1", "LIVE_SEARCH": "off"}
        self.variables = usual | variables
        self._echo_logs = echo_logs
        self._may_fork = may_fork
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
        with tempfile.TemporaryDirectory() as folder:
            stdin, stdout, stderr = (Path(folder, name) for name in ("in", "out", "err"))
            stdin.write_text(typed)
            process = self._launch(arguments, stdin, stdout, stderr)
            try:
                status = process.wait(patience)
            finally:
                process.kill()
            return subprocess.CompletedProcess(
                arguments, status, stdout.read_text(), stderr.read_text()
            )

    def _launch(self, arguments, stdin, stdout, stderr):
        """Start a command, with its three streams on these files."""
        arguments = list(map(str, arguments))
        stdout.write_text("")
        stderr.write_text("")
        if self._may_fork and self.program == CLAIMSTREAM:
            return ForkedCommand(arguments, self.environment, self.folder, stdin, stdout, stderr)
        with stdin.open() as typed, stdout.open("a") as output, stderr.open("a") as errors:
            streams = {"stdin": typed, "stdout": output, "stderr": errors}
            return subprocess.Popen(
                self.program + arguments, env=self.environment, cwd=self.folder, **streams
            )

    def json(self, *arguments, **options):
        result = self.run(*arguments, "--json", **options)
        assert result.returncode == 0, result.stderr
        return [json.loads(line) for line in result.stdout.splitlines()]

    def start(self, *arguments, port=0):
        log = self.folder / f"process-{len(self._started)}.log"
        process = self._launch(arguments, Path(os.devnull), log, log)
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
