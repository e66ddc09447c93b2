"""A real kiwix-serve on loopback, with a ZIM file that is written from some pages."""

import shutil
import struct
import subprocess
import zlib
from contextlib import contextmanager, suppress
from html import escape

import httpx

from tests.support.site import free_port
from tests.support.waiting import until

IS_INSTALLED = bool(shutil.which("kiwix-serve") and shutil.which("zimwriterfs"))


def _icon():
    """zimwriterfs insists on one of 48 by 48."""
    chunks = {
        b"IHDR": struct.pack(">IIBBBBB", 48, 48, 8, 0, 0, 0, 0),
        b"IDAT": zlib.compress(bytes(48 * 49)),
        b"IEND": b"",
    }
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))
        for kind, data in chunks.items()
    )


@contextmanager
def serving_zim(folder, pages):
    """`pages` maps titles to HTML. Gives the server's address."""
    site, zim, port = folder / "pages", folder / "wiki.zim", free_port()
    site.mkdir(parents=True)
    (site / "icon.png").write_bytes(_icon())
    for number, (title, body) in enumerate(pages.items()):
        head = f'<head><meta charset="utf-8"><title>{escape(title)}</title></head>'
        (site / f"{number}.html").write_text(f"<html>{head}<body>{body}</body></html>")
    about = "-w 0.html -I icon.png -l eng -n wiki -t Wiki -d Pages -c Tests -p Tests"
    subprocess.run(["zimwriterfs", *about.split(), site, zim], check=True, capture_output=True)
    url, command = f"http://127.0.0.1:{port}", ["kiwix-serve", "-i", "127.0.0.1", "-p", str(port)]

    def answers():
        with suppress(httpx.TransportError):
            return httpx.get(url, trust_env=False).is_success

    with subprocess.Popen([*command, zim], stdout=subprocess.DEVNULL) as server:
        try:
            until(answers, "kiwix-serve")
            yield url
        finally:
            server.kill()
