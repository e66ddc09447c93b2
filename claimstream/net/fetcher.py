"""Downloads a URL within limits of time and size, and keeps away from private addresses."""

import asyncio
import io
import json
import re
import socket
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import IO, Any, Self
from urllib.parse import urlsplit

import httpx

from claimstream import __version__, limits
from claimstream.addresses import address_to_show
from claimstream.errors import ClaimstreamError, FetchError, TimedOut
from claimstream.net.transport import GuardedTransport, Resolver, resolve
from claimstream.schemas.research import Failure
from claimstream.settings import Settings
from claimstream.text.dates import stated_date

MOST_REDIRECTS = 5
CONNECT_SECONDS = 2
"""The time allowed to connect to a service, and so a person's wait when there is no network."""

_INVALID = "it is not a valid http:// or https:// address"
_TEXT = re.compile(r"^text/|[/+](?:xml|json)\b")


@dataclass(frozen=True)
class Download:
    url: str
    """The final address, after redirects."""
    body: bytes
    etag: str | None = None
    last_modified: str | None = None
    unchanged: bool = False
    moved_to: str | None = None
    """Where permanent redirects led, up to the first temporary one."""
    is_redirected: bool = False


@dataclass(frozen=True)
class Call:
    """A request to a service that the operator has set up. With a body, it is a POST."""

    url: str
    params: Mapping[str, str] = field(default_factory=dict)
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)
    body: Mapping[str, Any] | None = None


@dataclass(frozen=True)
class Reply:
    status: int
    headers: Mapping[str, str]
    body: bytes

    @property
    def retry_after(self) -> float | None:
        return _seconds_until(self.headers.get("retry-after", ""))

    def json(self) -> Any:
        """Parse the body, or return None. Control characters pass, as some services send them."""
        try:
            return json.loads(self.body.decode("utf-8-sig", errors="replace"), strict=False)
        except (ValueError, RecursionError):
            return None


def user_agent(contact: str | None) -> dict[str, str]:
    return {"User-Agent": f"claimstream/{__version__}" + (f" ({contact})" if contact else "")}


class Fetcher:
    def __init__(
        self,
        settings: Settings,
        resolver: Resolver = resolve,
        seconds: float = limits.DOWNLOAD_SECONDS,
    ) -> None:
        self.settings = settings
        self._seconds = seconds
        self._headers = user_agent(settings.contact) | {"Accept-Encoding": "gzip"}
        self._web = GuardedTransport(settings.allow_private_urls, resolver)
        # The operator's own services may well be on a private address.
        self._services = GuardedTransport(True, resolver)

    def _client(self, transport: GuardedTransport, connect: float = 5) -> httpx.AsyncClient:
        """Make a client for one fetch, so that no one's cookies go out with another's request."""
        timeout = httpx.Timeout(None, connect=connect)
        return httpx.AsyncClient(transport=transport, headers=self._headers, timeout=timeout)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._web.aclose()
        await self._services.aclose()

    async def get(
        self,
        url: str,
        etag: str | None = None,
        last_modified: str | None = None,
        most: int = limits.DOWNLOAD_BYTES,
        into: IO[bytes] | None = None,
    ) -> Download:
        """Download a URL, or raise FetchError naming the URL and the cause.

        `most` can raise the size limit for a body that its server does not call text. The time
        allowed for such a body grows as it arrives. With `into`, a body of any kind goes to that
        file, and not into memory.
        """
        validators = {"If-None-Match": etag, "If-Modified-Since": last_modified}
        headers = {name: value for name, value in validators.items() if value and value.isascii()}
        async with self._attempt(f"cannot fetch {address_to_show(url)[:200]}") as deadline:
            return await self._follow(httpx.URL(url), headers, most, deadline, into)

    async def post(self, url: str, body: bytes, headers: Mapping[str, str]) -> None:
        """Post a body, and raise FetchError unless that succeeds. Redirects are not followed."""
        async with (
            self._attempt(f"cannot post to {urlsplit(url).hostname}"),
            self._client(self._web).stream("POST", url, content=body, headers=headers) as response,
        ):
            _require_success(response)

    async def call(self, call: Call, seconds: float, connect: float = CONNECT_SECONDS) -> Reply:
        """Return a service's reply, of any status. No redirect is followed, lest a key leak."""
        method = "GET" if call.body is None else "POST"
        async with self._attempt("could not be reached", seconds):
            url = httpx.URL(call.url).copy_merge_params(call.params)
            client = self._client(self._services, connect)
            sent = client.stream(method, url, headers=call.headers, json=call.body)
            async with sent as response:
                return Reply(response.status_code, response.headers, await _read(response))

    @asynccontextmanager
    async def _attempt(
        self, failure: str, seconds: float | None = None
    ) -> AsyncIterator[asyncio.Timeout]:
        seconds = seconds or self._seconds
        try:
            async with asyncio.timeout(seconds) as deadline:
                yield deadline
            return
        except FetchError as error:
            raise FetchError(f"{failure}: {error}", error.status, error.retry_after) from None
        except TimeoutError:
            raise TimedOut(f"{failure}: it took more than {seconds:.3g} s") from None
        except socket.gaierror:
            cause = "its host was not found"
        except httpx.ConnectTimeout:
            cause = "its host did not answer"
        except httpx.ProxyError as error:
            cause = f"the proxy refused it ({error})"
        except httpx.ConnectError as error:
            cause = _why_refused(str(error))
        except httpx.ProtocolError:
            # httpx's message is dropped, because it may quote a header.
            cause = "the connection broke"
        except httpx.InvalidURL:
            # httpx's message may quote a part of a password.
            cause = _INVALID
        except (httpx.HTTPError, OSError, ValueError) as error:
            cause = str(error) or "the connection broke"
        raise FetchError(f"{failure}: {cause}")

    async def _follow(
        self,
        url: httpx.URL,
        headers: Mapping[str, str],
        most: int,
        deadline: asyncio.Timeout,
        into: IO[bytes] | None,
    ) -> Download:
        # Redirects are followed here, because httpx would read each redirect's body with no limit.
        moved_to, permanent, client = None, True, self._client(self._web)
        for redirects in range(MOST_REDIRECTS + 1):
            if url.scheme not in ("http", "https") or not url.host or (url.port or 0) > 65535:
                raise FetchError(_INVALID)
            async with client.stream("GET", url, headers=headers) as response:
                if response.has_redirect_location:
                    url = url.join(response.headers["location"])
                    permanent = permanent and response.status_code in (301, 308)
                    moved_to = str(url) if permanent else moved_to
                    continue
                if response.status_code == 304 and headers:
                    return Download(str(url), b"", unchanged=True)
                _require_success(response)
                is_text = _TEXT.search(response.headers.get("content-type", "text/"))
                is_file = into or (most > limits.DOWNLOAD_BYTES and not is_text)
                return Download(
                    str(url.copy_with(userinfo=b"")),
                    await (_read(response, most, deadline, into) if is_file else _read(response)),
                    response.headers.get("etag"),
                    response.headers.get("last-modified"),
                    moved_to=moved_to,
                    is_redirected=redirects > 0,
                )
        raise FetchError(f"it redirects more than {MOST_REDIRECTS} times")


def _why_refused(error_text: str) -> str:
    if "CERTIFICATE_VERIFY_FAILED" in error_text:
        why = error_text.rpartition("verify failed: ")[2].partition(" (_ssl")[0].rstrip(".")
        return f"its certificate is not trusted ({why})"
    if "SSL" in error_text:
        return "no secure connection could be made (does it use http://, and not https://?)"
    return "the connection was refused"


def _require_success(response: httpx.Response) -> None:
    if not response.is_success:
        status = f"{response.status_code} {response.reason_phrase}"
        wait = _seconds_until(response.headers.get("retry-after", ""))
        raise FetchError(f"the server answered {status}", response.status_code, wait)


def _seconds_until(header: str) -> float | None:
    if header.isdecimal():
        return float(header[:12])
    moment = stated_date(header)
    return (moment - datetime.now(UTC)).total_seconds() if moment else None


async def _read(
    response: httpx.Response,
    most: int = limits.DOWNLOAD_BYTES,
    deadline: asyncio.Timeout | None = None,
    into: IO[bytes] | None = None,
) -> bytes:
    """Read a body of at most `most` bytes. Each chunk extends `deadline`, if one is given."""
    encoding = response.headers.get("content-encoding", "").lower()
    # These encodings can swell far past the size limit within a single chunk.
    if "," in encoding or encoding in ("br", "zstd"):
        raise FetchError(f"the server sent the encoding {encoding}, which was not asked for")
    body = io.BytesIO()
    sink = into or body
    async for chunk in response.aiter_bytes():
        sink.write(chunk)
        if sink.tell() > most:
            raise FetchError(f"it is larger than {most // limits.MEGABYTE} MB")
        if deadline and (when := deadline.when()):
            earned = len(chunk) / limits.MEGABYTE * limits.DOWNLOAD_SECONDS_A_MEGABYTE
            deadline.reschedule(when + earned)
    return body.getvalue()


class Unavailable(ClaimstreamError):
    """A search provider or an LLM is of no use for now. The check goes on without it."""

    def __init__(self, failure: Failure) -> None:
        super().__init__(failure.message)
        self.failure = failure
