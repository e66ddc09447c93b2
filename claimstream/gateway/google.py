"""Verifies the ID token that Google gives someone who signs in."""

import re
import time
from typing import NamedTuple

import jwt

from claimstream.errors import FetchError, Forbidden, NotSignedIn, Outage
from claimstream.net.fetcher import Call, Fetcher
from claimstream.schemas.fields import storable

ISSUERS = ("accounts.google.com", "https://accounts.google.com")
REFETCH_SECONDS = 60
"""The least time between fetches for an unknown key id, which may be a new key or a forgery."""


class Person(NamedTuple):
    id: str
    email: str
    name: str
    owns_address: bool
    """Whether Google runs the mailbox. Another may have changed hands since Google verified it."""


class Google:
    def __init__(self, fetcher: Fetcher) -> None:
        self._fetcher = fetcher
        self._keys: dict[str | None, jwt.PyJWK] = {}
        self._fetched = self._fresh_until = float("-inf")

    async def verify(self, token: str, nonce: str | None) -> Person:
        audience = self._fetcher.settings.google_client_id
        if not audience:
            raise Forbidden("Google sign-in is not set up here")
        try:
            fields = jwt.decode(
                token,
                await self._key(jwt.get_unverified_header(token).get("kid")),
                algorithms=["RS256"],
                audience=audience,
                issuer=ISSUERS,
                leeway=30,
                options={"require": ["exp", "sub", "email"]},
            )
        except jwt.PyJWTError as error:
            raise NotSignedIn(f"Google's token was refused: {error}") from None
        if fields.get("nonce") != nonce:
            raise NotSignedIn("Google's token was given for another sign-in")
        if fields.get("email_verified") not in (True, "true"):
            raise NotSignedIn("Google has not verified this email address")
        email = storable(fields["email"]).lower()
        owns_address = email.endswith("@gmail.com") or bool(fields.get("hd"))
        return Person(fields["sub"], email, storable(fields.get("name") or email), owns_address)

    async def _key(self, key_id: str | None) -> jwt.PyJWK:
        now = time.monotonic()
        unknown = key_id not in self._keys and now > self._fetched + REFETCH_SECONDS
        if unknown or now > self._fresh_until:
            await self._fetch(now)
        if key_id not in self._keys:
            raise jwt.InvalidKeyError("it is not signed by Google")
        return self._keys[key_id]

    async def _fetch(self, now: float) -> None:
        try:
            reply = await self._fetcher.call(Call(self._fetcher.settings.google_keys_url), 10)
            keys = jwt.PyJWKSet.from_dict(reply.json()).keys
        except (FetchError, jwt.PyJWTError, AttributeError) as error:
            raise Outage("Google's keys cannot be fetched") from error
        age = re.search(r"max-age=(\d{1,6})", reply.headers.get("cache-control", ""))
        self._keys = {key.key_id: key for key in keys}
        self._fetched, self._fresh_until = now, now + (int(age[1]) if age else REFETCH_SECONDS)
