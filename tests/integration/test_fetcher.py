import gzip
import socket
import threading

import pytest

from claimstream.errors import FetchError
from claimstream.net import transport
from claimstream.net.fetcher import Call, Fetcher
from claimstream.net.transport import is_public
from claimstream.settings import Settings
from tests.support.site import free_port


async def loopback(host):
    return ["127.0.0.1"]


async def get(url, allow=True, **options):
    async with Fetcher(Settings(allow_private_urls=allow), loopback, **options) as fetcher:
        return await fetcher.get(url)


async def test_redirects_are_followed_and_the_host_name_is_kept(site):
    site.put("/old", "", 301, Location="/new")
    site.put("/new", "here")
    host = f"news.example:{site.server_port}"
    download = await get(f"http://{host}/old")
    assert (download.url, download.body) == (f"http://{host}/new", b"here")
    assert site.requests[-1][1]["Host"] == host


async def test_a_name_that_leads_to_a_private_address_is_never_contacted(site):
    with pytest.raises(FetchError, match="private address"):
        await get(f"http://news.example:{site.server_port}/", allow=False)
    assert site.requests == []


async def test_neither_a_redirect_nor_a_webhook_reaches_a_private_address(site, monkeypatch):
    async def resolver(host):
        return ["127.0.0.1" if host == "news.example" else "127.0.0.2"]

    monkeypatch.setattr(transport, "is_public", lambda address: address == "127.0.0.1")
    inside = f"http://inside.example:{site.server_port}/secret"
    site.put("/page", "", 302, Location=inside)
    async with Fetcher(Settings(), resolver) as fetcher:
        with pytest.raises(FetchError, match="private address"):
            await fetcher.get(f"http://news.example:{site.server_port}/page")
        with pytest.raises(FetchError, match="private address"):
            await fetcher.post(inside, b"{}", {})
    assert [path for path, _ in site.requests] == ["/page"]


@pytest.mark.parametrize(
    "address", ["10.1.2.3", "100.64.0.1", "::1", "::ffff:10.0.0.1", "224.0.0.1"]
)
def test_addresses_that_are_not_public(address):
    assert not is_public(address)
    assert is_public("93.184.216.34")


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ((404, {}, b""), "answered 404"),
        ((302, {"Location": "/page"}, b""), "redirects more than 5 times"),
        ((302, {"Location": "ftp://127.0.0.1/"}, b""), "not a valid http"),
        ((200, {}, b"a" * 10_000_001), "larger than 10 MB"),
        (
            (200, {"Content-Encoding": "gzip"}, gzip.compress(b"a" * 10_000_001)),
            "larger than 10 MB",
        ),
        ((200, {"Content-Encoding": "zstd"}, b"a"), "not asked for"),
    ],
    ids=["missing", "loop", "scheme", "large", "zipped", "encoding"],
)
async def test_a_bad_reply_is_named(site, reply, cause):
    site.routes["/page"] = reply
    with pytest.raises(FetchError, match=cause):
        await get(site.url("/page"))


async def test_a_stalled_or_absent_server_is_named(site):
    release = threading.Event()
    site.routes["/stalled"] = lambda _: (release.wait(), (200, {}, b""))[1]
    with pytest.raises(FetchError, match="took more than"):
        await get(site.url("/stalled"), seconds=0.2)
    release.set()
    with pytest.raises(FetchError, match="refused"):
        await get(f"http://127.0.0.1:{free_port()}/")


async def test_a_cookie_lasts_through_redirects_and_no_longer(site):
    gift = site.put("/gift", "", 302, **{"Location": "/page", "Set-Cookie": "session=ada"})
    page = site.put("/page", "here")
    async with Fetcher(Settings(allow_private_urls=True)) as fetcher:
        for url in (gift, page):
            await fetcher.get(url)
    assert [headers["Cookie"] for _, headers in site.requests] == [None, "session=ada", None]


PUBLIC = "93.184.216.34"


@pytest.fixture
def proxied(site, monkeypatch):
    """Fetches with the local site as the proxy, which answers by itself and passes nothing on."""
    for name in ("no_proxy", "NO_PROXY", "all_proxy", "ALL_PROXY"):
        monkeypatch.delenv(name, raising=False)
    for name in ("http_proxy", "https_proxy"):
        monkeypatch.setenv(name, site.url(""))

    async def resolver(host):
        if host == "unknown.example":
            raise socket.gaierror
        return [PUBLIC if host == "news.example" else "127.0.0.1"]

    return Fetcher(Settings(), resolver)


async def test_a_proxy_carries_fetches_and_calls(proxied, site):
    site.put("/a", "here")
    async with proxied:
        assert (await proxied.get("http://news.example/a")).body == b"here"
        assert (await proxied.call(Call("http://unknown.example/a"), 5)).body == b"here"
        with pytest.raises(FetchError, match="the proxy refused it"):
            await proxied.get("https://news.example/a")
    asked = [(path, headers["Host"]) for path, headers in site.requests]
    assert asked == [
        (f"http://{PUBLIC}/a", "news.example"),
        ("http://unknown.example/a", "unknown.example"),
    ]


@pytest.mark.parametrize(
    "url", ["http://inside.example/", "https://inside.example/", "http://unknown.example/"]
)
async def test_the_guard_holds_behind_a_proxy(url, proxied, site):
    site.put("/a", "", 302, Location=url)
    async with proxied:
        for start in (url, "http://news.example/a"):
            with pytest.raises(FetchError, match="private"):
                await proxied.get(start)
    assert len(site.requests) == 1
