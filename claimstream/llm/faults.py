"""Tells what went wrong from an LLM service's reply. Each service has its own way of saying."""

import json
import re
from contextlib import suppress
from typing import Any

from claimstream.json_paths import dig, rows_at, text_at
from claimstream.net.fetcher import Reply
from claimstream.schemas.research import Failure, Fault

MESSAGES: dict[Fault, str] = {
    "quota": "its quota or credit is used up",
    "rate_limit": "it is being asked too often",
    "bad_key": "its key was refused",
    "down": "its server failed",
    "bad_request": "it refused the request",
    "bad_output": "its answer was not in the form asked for",
    "daily_cap": "today's tokens are used up (CLAIMSTREAM_LLM_DAILY_TOKENS)",
}
CUT_OFF = "its answer was cut off (raise CLAIMSTREAM_LLM_OUTPUT_TOKENS)"

_QUOTA = re.compile(
    r"insufficient_quota|credit_balance|billing_not_active|spend_limit_exceeded|blocked_api_access"
    r"|per[ -]?day|\b[TR]PD\b|payment_required|credits are depleted|\(2056\)",
    re.IGNORECASE,
)
_BAD_KEY = re.compile(r"API_KEY_INVALID|valid API key|API key not valid|invalid_api_key", re.I)
_TOO_LONG = re.compile("exceed_context_size|context_length_exceeded")
_MINIMAX: dict[int, Fault] = {
    1002: "rate_limit", 1004: "bad_key", 1008: "quota", 2013: "bad_request", 2049: "bad_key",
    2056: "quota",
}  # fmt: skip
_BY_TYPE = {"rate_limit_exceeded": 429, "authentication": 401, "payment_required": 402}
_ID_HEADERS = ("x-request-id", "x-generation-id", "minimax-request-id", "trace-id")


def failure_in(reply: Reply, data: Any, key: str | None) -> Failure | None:
    """Return the failure that a reply reports, or None if it holds an answer.

    `data` is None if the reply is not JSON. The service's own words are dropped, because they may
    quote the key.
    """
    choice = next(iter(rows_at(data, "choices")), None)
    error = dig(data, "error") or dig(choice, "error")
    code = dig(data, "base_resp", "status_code")
    if reply.status == 200 and choice and not error and not code:
        return None
    error_text = json.dumps(error or data)
    status = reply.status if reply.status != 200 else _inner_status(data, error)
    fault = (_MINIMAX.get(code) if isinstance(code, int) else None) or _fault(status, error_text)
    message = MESSAGES[fault]
    if fault == "bad_request" and _TOO_LONG.search(error_text):
        message = "the text was too long for it (lower CLAIMSTREAM_LLM_CHARACTERS)"
    elif "model_not_found" in error_text:
        message = "there is no such model, or this key may not use it"
    elif status == 404:
        message = "it was not found at that address, or cannot answer in a schema"
    return Failure(
        fault=fault,
        message=message,
        status=reply.status,
        retry_after=_retry_after(reply, error_text),
        request_id=request_id(reply, data, key),
    )


def request_id(reply: Reply, data: Any, key: str | None) -> str | None:
    found = [*(reply.headers.get(name, "") for name in _ID_HEADERS), text_at(data, "x_groq", "id")]
    safe = [
        value
        for value in found
        if re.fullmatch(r"[\w.:-]{1,100}", value) and not (key and key in value)
    ]
    return safe[0] if safe else None


def _inner_status(data: Any, error: Any) -> int:
    """Return the real status of an error that came in a reply with the status 200."""
    by_type = _BY_TYPE.get(text_at(error, "metadata", "error_type"))
    stated = (by_type, dig(error, "code"), dig(data, "status_code"))
    return next((status for status in stated if isinstance(status, int)), 502)


def _fault(status: int, error_text: str) -> Fault:
    if status == 402 or (status in (400, 403, 429) and _QUOTA.search(error_text)):
        return "quota"
    if status == 429:
        return "rate_limit"
    if "model_not_found" in error_text:
        return "bad_request"
    # A 403 with an error object may be moderation, which refuses only this one request.
    if (
        status == 401
        or _BAD_KEY.search(error_text)
        or (status == 403 and "moderat" not in error_text)
    ):
        return "bad_key"
    if "json_validate_failed" in error_text:
        return "bad_output"
    return "bad_request" if 400 <= status < 500 and status != 408 else "down"


def _retry_after(reply: Reply, error_text: str) -> float | None:
    with suppress(KeyError, ValueError):
        return max(int(reply.headers["retry-after-ms"][:12]), 0) / 1000
    delay = re.search(r'"retryDelay": "(\d{1,9}(?:\.\d+)?)s"', error_text)
    return float(delay[1]) if delay and not _QUOTA.search(error_text) else reply.retry_after
