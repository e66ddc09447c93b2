"""Who may call the gateway."""

import hmac
import ipaddress
import re
from base64 import b64decode
from contextlib import suppress
from urllib.parse import urlsplit

from claimstream.ingestors.fetcher import is_loopback
from claimstream.memory.events import OPERATOR, Owner
from claimstream.settings import Settings

NO_TOKEN = "send the token as 'Authorization: Bearer TOKEN'"

# Its id differs from one installation to the next. No web page can send such an Origin.
_EXTENSION = re.compile(r"(?:chrome|moz)-extension://[a-z0-9-]+")


def refusal(host: str | None, origin: str | None, settings: Settings) -> str | None:
    """Why a request is foreign, if it is. Any web page can make a browser call loopback."""
    if not _is_own_host(host or "", settings):
        return "this Host is not allowed: add it to CLAIMSTREAM_ALLOWED_HOSTS"
    own = (f"http://{host}", f"https://{host}")
    if origin is not None and origin.lower() not in own and not _EXTENSION.fullmatch(origin):
        return "this Origin is not allowed"
    return None


def identify(token: str | None, settings: Settings) -> Owner | None:
    """With no token configured the gateway is on loopback, and its caller is the operator."""
    if settings.token is None:
        return OPERATOR
    given = (token or "").encode(errors="replace")
    return OPERATOR if hmac.compare_digest(given, settings.token.encode()) else None


def bearer(authorization: str | None) -> str | None:
    scheme, _, token = (authorization or "").partition(" ")
    if scheme.lower() == "basic":
        # Feed readers can send only a name and a password.
        with suppress(ValueError):
            return b64decode(token).decode().partition(":")[2]
    return token.strip() if scheme.lower() == "bearer" else None


def _is_own_host(header: str, settings: Settings) -> bool:
    try:
        name = urlsplit(f"//{header}").hostname or ""
        if is_loopback(name) or name in settings.allowed_hosts:
            return True
        # A name can be rebound to this machine by whoever owns it. An address cannot.
        ipaddress.ip_address(name)
    except ValueError:
        return False
    return settings.token is not None
