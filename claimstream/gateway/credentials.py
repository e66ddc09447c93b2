"""Passwords and tokens."""

import secrets
import time
from contextlib import suppress
from functools import cache
from typing import Any

import jwt
from argon2 import PasswordHasher
from argon2.exceptions import VerificationError

from claimstream.memory.people.accounts import Account

TOKEN_SECONDS = 7 * 86_400
FEED_TOKEN_SECONDS = 3650 * 86_400
TICKET_SECONDS = 60

_HASHER = PasswordHasher()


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
