"""Sends alerts to chat and email, through Apprise."""

import json
import re
from typing import Any

from claimstream.errors import BadInput, FetchError
from claimstream.schemas.desk import Alert
from claimstream.sinks.exports import Desk

# Chat services would turn "@everyone" or "<!channel>" in a claim into a call to everyone.
_MENTION = re.compile(r"@(?=\S)|<(?=[!@#])")


def shown(url: str) -> str:
    """Return the address without its secrets. Raise BadInput if Apprise does not know it."""
    return str(_channel(url)[0].url(privacy=True)).partition("?")[0]


def message(alert: Alert, desk: Desk) -> tuple[str, str]:
    """Return the title and the text of an alert's notification."""
    verdict = alert.verdict
    lines = [f"“{verdict.claim}”", verdict.change.summary if verdict.change else ""]
    lines += [verdict.explanation, desk.page(verdict)]
    title = " ".join(f"{verdict.verdict.capitalize()}: watching “{alert.watchlist}”".split())
    return _unmentioned(title), _unmentioned("\n".join(filter(None, lines)))


def send(url: str, body: bytes, desk: Desk) -> None:
    """Send the alert in a webhook's `body`, or raise FetchError. It blocks, so use a thread."""
    title, text = message(Alert(**json.loads(body)["data"]), desk)
    try:
        is_sent = _channel(url).notify(text, title, body_format="text")
    except BadInput as error:  # A later Apprise may have dropped the service.
        raise FetchError(str(error)) from None
    if not is_sent:
        raise FetchError(f"cannot send to {shown(url)}: it refused, or could not be reached")


def _unmentioned(text: str) -> str:
    return _MENTION.sub("\\g<0>\u200b", text)


def _channel(url: str) -> Any:
    import apprise

    # Turn off the images, which each service would fetch from Apprise's own site.
    asset = apprise.AppriseAsset(app_id="claimstream", image_url_mask="", image_url_logo="")
    channel = apprise.Apprise(asset=asset)
    if not channel.add(url):
        raise BadInput(
            "that is neither an http:// or https:// address, nor one that Apprise knows, "
            "such as slack://… or mailto://…"
        )
    return channel
