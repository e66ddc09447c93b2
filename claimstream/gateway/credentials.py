"""Passwords, our own tokens, and the ID tokens that Google gives."""

import re
import secrets
import time
from contextlib import suppress
from functools import cache
from typing import Any, NamedTuple

import jwt
from argon2 import PasswordHasher
from argon2.exceptions import VerificationError

from claimstream.errors import FetchError, Forbidden, NotSignedIn, Outage
from claimstream.memory.people.accounts import Account
from claimstream.net.fetcher import Call, Fetcher
from claimstream.schemas.fields import storable

TOKEN_SECONDS = 7 * 86_400
FEED_TOKEN_SECONDS = 3650 * 86_400
TICKET_SECONDS = 60

_HASHER = PasswordHasher()

ISSUERS = ("accounts.google.com", "https://accounts.google.com")
REFETCH_SECONDS = 60
"""The least time between fetches for an unknown key id, which may be a new key or a forgery."""


def hash_password(password: str) -> str:
    return _HASHER.hash(password)


def is_password(password: str, stored: str | None) -> bool:
    """Check a password. With no stored hash it checks a decoy, so timing reveals no accounts."""
    with suppress(VerificationError):
        return _HASHER.verify(stored or _decoy(), password) and stored is not None
    return False


@cache
def _decoy() -> str:
    return hash_password("")


def token_for(account: Account, secret: str) -> str:
    """Make a sign-in token. Each is unique, so that signing out on one machine ends no other."""
    fields = {"sub": account.user.id, "epoch": account.epoch, "jti": secrets.token_hex(8)}
    return _signed(fields, TOKEN_SECONDS, secret)


def feed_token(holder: str, epoch: int, secret: str) -> str:
    """Make a token for the Atom feed alone. It lasts until the holder's password is changed."""
    return _signed({"feed_of": holder, "epoch": epoch}, FEED_TOKEN_SECONDS, secret)


def signed_part(token: str) -> str:
    """A signature can be spelled in more than one way, so a token is known by what it signs."""
    return token.rpartition(".")[0]


def ticket(secret: str) -> str:
    """Make a short-lived token. It proves only that its holder can read this gateway's replies."""
    return _signed({"ticket": True}, TICKET_SECONDS, secret)


def read(token: str, secret: str) -> dict[str, Any]:
    """Return a token's fields, or none if it has expired or was not signed with `secret`."""
    with suppress(jwt.InvalidTokenError, UnicodeError):
        return jwt.decode(token, secret, algorithms=["HS256"], options={"require": ["exp"]})
    return {}


def _signed(fields: dict[str, Any], seconds: int, secret: str) -> str:
    return jwt.encode(fields | {"exp": int(time.time()) + seconds}, secret, algorithm="HS256")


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
