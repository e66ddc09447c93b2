"""A client of another installation's gateway, for a user who has only an account there."""

import asyncio
import json
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import httpx

from claimstream.cli import console
from claimstream.client import WAIT_SECONDS, Reply, read, refusal_in
from claimstream.errors import BadInput, Outage, OverQuota
from claimstream.schemas.broadcasts import Broadcast, BroadcastRequest, Captions, Transcript
from claimstream.schemas.checks import Accepted, Article, Check, CheckRequest, Claim, Matches
from claimstream.schemas.lookups import Lookup, LookupRequest
from claimstream.schemas.stories import Stories, Story
from claimstream.schemas.verdicts import Match, Verdict
from claimstream.settings import Settings

LONGEST_PAUSE = 60


@dataclass(frozen=True)
class Server:
    url: str
    token: str | None = field(default=None, repr=False)

    async def check(
        self,
        subject: Claim | Article,
        search: bool | None,
        on_progress: Callable[[Check], None] | None = None,
    ) -> Check:
        """Submit a check and poll until it finishes. Raise BadInput unless its state is `done`."""
        body = subject.model_dump(
            mode="json", include=set(CheckRequest.model_fields), exclude_defaults=True
        )
        body["search"] = search
        response = await self.send(
            "POST", f"v1/checks?wait={1 if on_progress else WAIT_SECONDS}", body
        )
        path = f"v1/checks/{self.read(Accepted, response.text).check_id}"
        while True:
            if response.status_code != 202:
                check = self.read(Check, response.text)
                if on_progress:
                    on_progress(check)
                if check.finished:
                    return check.require_done()
            await asyncio.sleep(1)
            response = await self.send("GET", path)

    async def verdicts(self) -> list[Verdict]:
        lines = (await self.send("GET", "v1/export/jsonl")).text.split("\n")
        return [self.read(Verdict, line) for line in lines if line]

    async def stories(self) -> list[Story]:
        found: list[Story] = []
        while True:
            response = await self.send("GET", f"v1/stories?offset={len(found)}")
            if not (page := self.read(Stories, response.text).stories):
                return found
            found += page

    async def match(self, claim: Claim) -> list[Match]:
        response = await self.send("POST", "v1/match", claim.model_dump(mode="json"))
        return self.read(Matches, response.text).matches

    async def lookup(self, request: LookupRequest) -> Lookup:
        return self.read(Lookup, (await self.send("POST", "api/verify", dict(request))).text)

    async def start_broadcast(self, wanted: BroadcastRequest) -> Broadcast:
        return self.read(Broadcast, (await self.send("POST", "v1/broadcasts", dict(wanted))).text)

    async def send_captions(self, broadcast_id: str, given: Captions) -> None:
        await self.send("POST", f"v1/broadcasts/{broadcast_id}/captions", given.model_dump())

    async def transcript(self, broadcast_id: str, after: int) -> Transcript:
        response = await self.send("GET", f"v1/broadcasts/{broadcast_id}?after={after}")
        return self.read(Transcript, response.text)

    def read(self, kind: type[Reply], text: str) -> Reply:
        return read(kind, text, self.url)

    async def send(self, method: str, path: str, body: Any = None) -> httpx.Response:
        """Send a request, and retry if a rate limit lifts within LONGEST_PAUSE seconds."""
        while True:
            try:
                return await self._send(method, path, body)
            except OverQuota as refusal:
                if refusal.retry_after > LONGEST_PAUSE:
                    raise
                console.tell(f"Waiting {refusal.retry_after} s for the server's limit")
                await asyncio.sleep(refusal.retry_after)

    async def _send(self, method: str, path: str, body: Any) -> httpx.Response:
        headers = {"Authorization": f"Bearer {self.token}"} if self.token else {}
        try:
            async with httpx.AsyncClient(base_url=self.url, timeout=300, trust_env=False) as client:
                response = await client.request(method, path, json=body, headers=headers)
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise Outage(f"cannot reach {self.url}: {type(error).__name__}") from None
        if not response.is_success:
            raise refusal_in(response, self.url)
        return response


def chosen(settings: Settings) -> Server | None:
    """Return the server from the settings or from `login`, or None to work locally."""
    if settings.server:
        return Server(settings.server, settings.api_key)
    try:
        server = Server(**json.loads(login_file(settings).read_bytes()))
    except (FileNotFoundError, NotADirectoryError):
        return None
    except (OSError, ValueError, TypeError):
        raise BadInput(
            f"cannot read {login_file(settings)}: run `claimstream login` again"
        ) from None
    console.tell(f"Using {server.url}, until `claimstream logout`")
    return server


def login_file(settings: Settings) -> Path:
    return settings.home / "login.json"
