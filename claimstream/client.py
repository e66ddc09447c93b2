"""A typed client of a claimstream server."""

import os
import time
from collections.abc import Iterable, Iterator
from datetime import date
from pathlib import Path
from typing import Any, Self, TypeVar

import httpx
from pydantic import BaseModel, ValidationError
from pydantic_core import to_jsonable_python
from websockets.exceptions import ConnectionClosed, WebSocketException
from websockets.frames import CloseCode
from websockets.sync.client import connect

from claimstream import DEFAULT_PORT
from claimstream.errors import (
    BadInput,
    ClaimstreamError,
    Forbidden,
    NotSignedIn,
    Outage,
    OverQuota,
)
from claimstream.json_paths import text_at
from claimstream.schemas.checks import Accepted, Check, CheckRequest, Event, Subscribe
from claimstream.schemas.drafts import FileText, GivenSource, SourceLike, as_given, listed_sources
from claimstream.schemas.fields import valid
from claimstream.schemas.verdicts import Report, Verdict

WAIT_SECONDS = 25
"""How long the server may hold a request for a check. It is below proxies' usual timeouts."""
REQUEST_SECONDS = 300
POLL_SECONDS = 1

Reply = TypeVar("Reply", bound=BaseModel)

_REFUSALS = {401: NotSignedIn, 403: Forbidden, 404: BadInput, 413: BadInput, 422: BadInput}


class Client:
    """Each call waits for its result, and raises one of `claimstream.errors` if there is none."""

    def __init__(self, url: str = f"http://127.0.0.1:{DEFAULT_PORT}", token: str | None = None):
        self.url, self._token = url.rstrip("/"), token
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        self._http = httpx.Client(headers=headers, timeout=REQUEST_SECONDS, trust_env=False)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._http.close()

    def check_claim(self, claim: str, *, claim_date: date | None = None) -> Verdict:
        return self.check(claim=claim, claim_date=claim_date).verdicts[0]

    def check_article(
        self, text: str | None = None, *, url: str | None = None, title: str | None = None
    ) -> Report:
        """Check an article against memory. Without a `text`, the server fetches the `url`."""
        return _report(self.check(text=text, url=url, title=title))

    def check_text(
        self,
        text: str,
        sources: SourceLike | Iterable[SourceLike] = (),
        *,
        follow_links: bool = False,
    ) -> Report:
        """Like `claimstream.check_text`. A source may also be a stored `document_id`."""
        given = [
            self._read(Path(one)) if isinstance(one, os.PathLike) else as_given(one)
            for one in listed_sources(sources)
        ]
        return _report(self.check(text=text, sources=given, follow_links=follow_links))

    def check(self, **fields: Any) -> Check:
        """Send any fields that `POST /v1/checks` takes, and return the finished check."""
        response = self._submit(fields, WAIT_SECONDS)
        check_id = read(Accepted, response.text, self.url).check_id
        check = self.get(check_id) if response.status_code == 202 else self._check(response)
        while not check.finished:
            time.sleep(POLL_SECONDS)
            check = self.get(check_id)
        return check.require_done()

    def submit(self, **fields: Any) -> str:
        """Start a check, and return its id at once."""
        return read(Accepted, self._submit(fields, 0).text, self.url).check_id

    def get(self, check_id: str) -> Check:
        return self._check(self._send("GET", f"v1/checks/{check_id}"))

    def erase(self, check_id: str) -> None:
        self._send("DELETE", f"v1/checks/{check_id}?erase=true")

    def stream(self, cursor: int | None = None, *, feeds: bool = True) -> Iterator[Event]:
        """Yield `subscribed`, and then each event after the cursor, for ever.

        Once subscribed, it reconnects by itself and misses nothing.
        """
        has_subscribed = False
        while True:
            try:
                for event in self._events(cursor, feeds):
                    cursor = event.cursor
                    if not (has_subscribed and event.type == "subscribed"):
                        has_subscribed = True
                        yield event
            except (OSError, WebSocketException) as error:
                if not has_subscribed:
                    raise Outage(f"cannot reach {self.url}: {type(error).__name__}") from None
            time.sleep(POLL_SECONDS)

    def _events(self, cursor: int | None, feeds: bool) -> Iterator[Event]:
        wanted = Subscribe(type="subscribe", cursor=cursor, token=self._token, feeds=feeds)
        address = f"ws{self.url.removeprefix('http')}/v1/stream"
        with connect(address, max_size=None, proxy=None) as socket:
            socket.send(wanted.model_dump_json())
            refusal = ""
            try:
                for message in socket:
                    event = read(Event, message, self.url)
                    if event.type == "error":
                        refusal = text_at(event.data, "error")
                    else:
                        yield event
            except ConnectionClosed as closed:
                if closed.rcvd and closed.rcvd.code == CloseCode.POLICY_VIOLATION:
                    raise BadInput(f"{self.url} refused the stream: {refusal}") from None
                raise

    def _submit(self, fields: dict[str, Any], wait: int) -> httpx.Response:
        valid(CheckRequest, fields)
        return self._send("POST", f"v1/checks?wait={wait}", json=to_jsonable_python(fields))

    def _read(self, path: Path) -> GivenSource:
        try:
            with path.open("rb") as file:
                response = self._send("POST", "v1/read", files={"file": (path.name, file)})
        except OSError as error:
            raise BadInput(f"cannot read {path}: {error.strerror}") from None
        return read(FileText, response.text, self.url).source

    def _check(self, response: httpx.Response) -> Check:
        return read(Check, response.text, self.url)

    def _send(self, method: str, path: str, **content: Any) -> httpx.Response:
        try:
            response = self._http.request(method, f"{self.url}/{path}", **content)
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise Outage(f"cannot reach {self.url}: {type(error).__name__}") from None
        if not response.is_success:
            raise refusal_in(response, self.url)
        return response


def read(kind: type[Reply], text: str | bytes, url: str) -> Reply:
    try:
        return kind.model_validate_json(text)
    except ValidationError:
        raise Outage(f"{url} does not answer as claimstream does") from None


def refusal_in(response: httpx.Response, url: str) -> ClaimstreamError:
    status, pause = response.status_code, response.headers.get("retry-after", "")
    try:
        cause = text_at(response.json(), "detail")
    except ValueError:
        cause = ""
    if status == 429 and pause.isdecimal():
        return OverQuota(cause, max(int(pause), 1))
    return _REFUSALS.get(status, Outage)(
        f"{url} answered {status}: {cause or response.reason_phrase}"
    )


def _report(check: Check) -> Report:
    assert check.report
    return check.report
