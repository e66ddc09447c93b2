"""Starts claimstream on the fictional sample, in a temporary home, and shows the verdicts."""

import os
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import httpx

SAMPLE = Path(__file__).parent / "sample"
CLAIMSTREAM = [sys.executable, "-m", "claimstream"]


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, format: str, *args: object) -> None:
        pass


@contextmanager
def sample_site() -> Iterator[str]:
    handler = partial(QuietHandler, directory=str(SAMPLE))
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


@contextmanager
def running(*arguments: str) -> Iterator[subprocess.Popen[bytes]]:
    # In its own session, so that Ctrl-C stops it once, through us.
    with subprocess.Popen([*CLAIMSTREAM, *arguments], start_new_session=True) as process:
        try:
            yield process
        finally:
            process.terminate()


def call(*arguments: str) -> None:
    if status := subprocess.call([*CLAIMSTREAM, *arguments], stdout=subprocess.DEVNULL):
        sys.exit(status)


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


def wait_until_ready(gateway: str, serve: subprocess.Popen[bytes]) -> None:
    while serve.poll() is None:
        with suppress(httpx.HTTPError):
            if httpx.get(f"{gateway}/health", trust_env=False).is_success:
                return
        time.sleep(0.5)
    sys.exit(serve.returncode)


def wait_for_verdicts(gateway: str, serve: subprocess.Popen[bytes]) -> None:
    while serve.poll() is None:
        queue = httpx.get(f"{gateway}/v1/queue", trust_env=False).json()
        if queue["rows"] and queue["backlog"]["oldest"] is None:
            return
        time.sleep(0.5)


def isolate(home: str) -> None:
    """Keep the sample away from the user's own memory and broker."""
    for name in ("CLAIMSTREAM_KAFKA", "CLAIMSTREAM_DATABASE_URL", "CLAIMSTREAM_TOKEN"):
        os.environ.pop(name, None)
    os.environ["CLAIMSTREAM_HOME"] = home
    os.environ["CLAIMSTREAM_ALLOW_PRIVATE_URLS"] = "1"
    os.environ["CLAIMSTREAM_LIVE_SEARCH"] = "off"


def main() -> None:
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.default_int_handler)
    with suppress(KeyboardInterrupt), ExitStack() as stack:
        isolate(stack.enter_context(tempfile.TemporaryDirectory(prefix="claimstream-demo-")))
        site = stack.enter_context(sample_site())
        port = free_port()
        gateway = f"http://127.0.0.1:{port}"
        serve = stack.enter_context(running("serve", "--port", str(port)))
        wait_until_ready(gateway, serve)
        print(
            "\nThe island of Orrowmere is fictional. One of its newspapers is checked first,"
            "\nagainst nothing. Then its almanac arrives, and those verdicts are revised."
            "\nLast, three outlets report on a new ferry, and one of them gets its price wrong."
            f"\n\nThe desk is at {gateway}/. To ask something from another terminal:"
            f"\n\n  curl {gateway}/v1/checks -H 'Content-Type: application/json' \\"
            """\n    -d '{"claim": "The Skerrin Bridge is made of wood."}'\n""",
            flush=True,
        )
        stack.enter_context(running("watch", "--cursor", "0"))
        call("feeds", "add", f"{site}/squall/feed.json")
        wait_for_verdicts(gateway, serve)
        call("ingest", f"{site}/almanac/atom.xml")
        call("feeds", "add", f"{site}/gazette/rss.xml")
        for outlet in ("squall", "gazette", "radio"):
            wait_for_verdicts(gateway, serve)
            call("feeds", "add", f"{site}/ferry/{outlet}.json")
        wait_for_verdicts(gateway, serve)
        time.sleep(1)  # For `watch` to print the last of them.
        print(
            f"\nThe demo is done. The desk stays at {gateway}/ until you press Ctrl-C.", flush=True
        )
        sys.exit(serve.wait())


if __name__ == "__main__":
    main()
