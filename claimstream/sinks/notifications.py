"""Sends alerts to chat and email, through Apprise."""

import json
import logging
import re
from functools import cache
from typing import Any
from urllib.parse import urlsplit

from claimstream.errors import BadInput, FetchError
from claimstream.net.transport import is_loopback
from claimstream.schemas.desk import Alert
from claimstream.schemas.fields import is_web_url
from claimstream.sinks.exports import Desk

TOO_MANY_REQUESTS = 429
THROTTLED_SECONDS = 60
"""The wait after a 429. Apprise does not pass on the service's Retry-After."""

_FULL_WIDTH = {ord(mark): ord(mark) + 0xFEE0 for mark in "[]<>*_~`|\\"}
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_ACTIVE = re.compile(
    r"""[@\#](?=\S)            # a mention or a tag
      | &(?=\#?\w+;)           # an entity
      | :(?=/|[^\W\d])         # an address's scheme, or an emoji's name
      | (?<=\w)\.(?=[^\W\d]\w) # a domain""",
    re.VERBOSE,
)
_STATUS = re.compile(r"\berror=([45]\d\d)")


@cache
def is_chat(url: str) -> bool:
    """Whether Apprise sends to the address. That includes https:// ones such as Slack's."""
    return not is_web_url(url) or _parts(url) is not None


def shown(url: str) -> str:
    """Name the service, and its server if it has one. Raise BadInput if Apprise does not know it.

    Any other part of the address may be its secret, such as an ntfy topic.
    """
    service = _service(url)
    has_host = is_web_url(url) or "host" in service.template_tokens
    host = (urlsplit(url).hostname if is_web_url(url) else service.host) or ""
    return f"{url.partition(':')[0]}://{host if has_host and '.' in host else ''}…"


def message(alert: Alert, desk: Desk) -> tuple[str, str]:
    """Return the title and the text of an alert's notification."""
    verdict = alert.verdict
    lines = [f"“{verdict.claim}”", verdict.change.summary if verdict.change else ""]
    lines += [
        f"{edit.source or 'The outlet'} changed “{edit.was_words}” to “{edit.now_words}”, "
        "with no correction note."
        for edit in alert.edits
    ]
    lines = [inert(line) for line in [*lines, verdict.explanation] if line]
    title = f"{verdict.verdict.capitalize()}: watching “{alert.watchlist or 'edits'}”"
    return inert(title), "\n".join([*lines, desk.page(verdict)])


def inert(text: str) -> str:
    """Return one line that reads as the text does, and is no link, mention or markup anywhere.

    Escaping cannot do this. Each service has its own dialect, many render what they accept as plain
    text, and Apprise passes titles on as they are. So each mark becomes its full-width twin, or is
    parted from what follows by a zero-width space.
    """
    line = " ".join(_CONTROLS.sub(" ", text).split())
    return _ACTIVE.sub("\\g<0>\u200b", line.translate(_FULL_WIDTH))


def send(url: str, body: bytes, desk: Desk) -> None:
    """Send the alert in a webhook's `body`, or raise FetchError. It blocks, so use a thread."""
    import apprise

    title, text = message(Alert(**json.loads(body)["data"]), desk)
    try:
        channel = apprise.Apprise(_service(url))
    except BadInput as error:  # A later Apprise may have dropped the service.
        raise FetchError(str(error)) from None
    if result := channel.notify(text, title, body_format="text", log_level=logging.WARNING):
        return
    # Apprise gives an HTTP status only in its log.
    found = _STATUS.search(" ".join(entry.message for entry in result.logs()))
    status = int(found[1]) if found else None
    cause = f"it answered {status}" if status else "it refused, or could not be reached"
    wait = THROTTLED_SECONDS if status == TOO_MANY_REQUESTS else None
    raise FetchError(f"cannot send to {shown(url)}: {cause}", status, wait)


def _parts(url: str) -> dict[str, Any] | None:
    from apprise.plugins import url_to_dict

    # Apprise's own log lines hold parts of the address.
    logging.getLogger("apprise").propagate = False
    parts: dict[str, Any] | None = url_to_dict(url)  # type: ignore[no-untyped-call]
    return parts


def _service(url: str) -> Any:
    import apprise

    # Turn off the images, which each service would fetch from Apprise's own site.
    asset = apprise.AppriseAsset(app_id="claimstream", image_url_mask="", image_url_logo="")
    parts = _parts(url) or {}
    service: Any = apprise.Apprise.instantiate(dict(parts), asset)
    if service is None:
        raise BadInput(
            "that is neither a webhook's http:// or https:// address, nor a complete one that "
            "Apprise knows, such as slack://… or mailtos://…"
        )
    # For a provider that it does not know, Apprise sends mailto://'s password and text unencrypted.
    is_bare = parts["schema"] == "mailto" and not service.secure and "secure_mode" not in parts
    if is_bare and not is_loopback(service.smtp_host):
        encrypted = {"secure_mode": "starttls", "port": service.port}
        return apprise.Apprise.instantiate(parts | encrypted, asset)
    return service
