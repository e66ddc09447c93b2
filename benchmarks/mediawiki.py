"""Runs the Wikipedia client against a real MediaWiki with TextExtracts, on loopback.

Takes a data folder. It needs Debian's mediawiki and php-sqlite3. Without CirrusSearch, the ranking
is not Wikipedia's, so this shows only that requests and replies are understood.
"""

import asyncio
import bz2
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import httpx

from benchmarks.harness import report
from claimstream.net.fetcher import Call, Fetcher
from claimstream.rules.evidence.queries import Query
from claimstream.search.wikipedia import Wikipedia
from claimstream.settings import Settings
from tests.support.site import free_port
from tests.support.waiting import until

MEDIAWIKI = Path("/usr/share/mediawiki")
QUERIES = ("Albedo", "Abraham Lincoln president", "Alabama capital", "Austin", "zzyzxq", "AT&T +x")


@contextmanager
def mediawiki(dump: Path, folder: Path) -> Iterator[str]:
    """The address of its API."""
    port, settings = free_port(), folder / "LocalSettings.php"
    environment = os.environ | {"MW_CONFIG_FILE": str(settings)}

    def maintain(script: str, *arguments: str, given: bytes = b"") -> None:
        command = ["php", str(MEDIAWIKI / "maintenance" / script), *arguments]
        subprocess.run(command, input=given, env=environment, check=True, stdout=subprocess.DEVNULL)

    where = [f"--dbpath={folder}", f"--confpath={folder}", f"--server=http://127.0.0.1:{port}"]
    how = ["--dbtype=sqlite", "--scriptpath=", f"--pass={os.urandom(12).hex()}"]
    maintain("install.php", *where, *how, "--extensions=TextExtracts", "Wiki", "Admin")
    maintain("importDump.php", "--no-updates", given=bz2.decompress(dump.read_bytes()))
    maintain("rebuildtextindex.php")
    url, command = f"http://127.0.0.1:{port}/api.php", ["php", "-S", f"127.0.0.1:{port}"]

    def answers() -> bool:
        with suppress(httpx.TransportError):
            return httpx.get(url, trust_env=False, timeout=60).is_success
        return False

    with subprocess.Popen(
        [*command, "-t", str(MEDIAWIKI)], env=environment, stderr=subprocess.DEVNULL
    ) as server:
        try:
            until(answers, "MediaWiki")
            yield url
        finally:
            server.kill()


async def search(url: str) -> None:
    provider = Wikipedia(url)
    async with Fetcher(Settings()) as fetcher:

        async def ask(call: Call) -> Any:
            data = provider.read(await fetcher.call(call, 120))
            shape = {name: data[name] for name in ("continue", "warnings") if name in data}
            pages = data.get("query", {}).get("pages", [])
            report(reply=sorted(data), page=sorted(pages[0]) if pages else None, **shape)
            return data

        for words in QUERIES:
            hits = await provider.search(Query(words), ask)
            for hit in hits[:1]:
                hits += await provider.search(Query(hit.title, page=hit.id), ask)
            found = [[hit.title, len(hit.text or ""), (hit.text or "")[:70]] for hit in hits]
            print(json.dumps({"query": words, "hits": found}, ensure_ascii=False), flush=True)


def main(data: Path) -> None:
    with (
        tempfile.TemporaryDirectory() as folder,
        mediawiki(data / "media/enwiki-206-pages.xml.bz2", Path(folder)) as url,
    ):
        asyncio.run(search(url))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
