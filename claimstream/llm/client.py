"""Asks an LLM one question, within the day's tokens, and validates the answer or names a fault."""

import asyncio
import json
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from pydantic import ValidationError

from claimstream.errors import FetchError
from claimstream.identity import digest
from claimstream.json_paths import dig, rows_at, text_at
from claimstream.llm import presets
from claimstream.llm.presets import Llm
from claimstream.llm.prompts import Answer, Prompt
from claimstream.memory.checking.checks import StoredCheck
from claimstream.memory.postgres.database import Database
from claimstream.memory.work import backoffs, rate_limits
from claimstream.memory.work.events import Owner
from claimstream.net.fetcher import Call, Fetcher, Reply, Unavailable
from claimstream.schemas.research import Diagnostic, Failure, Fault, Purpose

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

LOCAL = "local"
ENSEMBLE = "ensemble"
CHARACTERS_A_TOKEN = 3
RETRY_SECONDS = 0.5

# Seconds for which an LLM is not called after each fault. With None, the rest doubles each time.
_RESTS: dict[Fault, float | None] = {"down": None, "rate_limit": 5, "quota": 600, "bad_key": 600}
_THINKING = re.compile(r"\A\s*<think>.*?</think>", re.DOTALL)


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


class LlmFailed(Exception):
    def __init__(self, llm: str, purpose: Purpose, failure: Failure) -> None:
        self.diagnostic = Diagnostic(**dict(failure), model=llm, stage=purpose)


class Llms:
    def __init__(self, database: Database, fetcher: Fetcher) -> None:
        self._settings = settings = fetcher.settings
        self._database = database
        self._fetcher = fetcher
        self._all = presets.configured(settings)
        self.usable = {
            name: llm
            for name, llm in self._all.items()
            if llm.is_local or not settings.is_local_only
        }
        self.ensemble = [name for name in dict.fromkeys(settings.ensemble) if name in self.usable]

    def refusal(self, model: str | None) -> str | None:
        """Return why a request may not use this model, or None if it may."""
        known = [LOCAL, *self.usable]
        if self.ensemble:
            known.append(ENSEMBLE)
        if model is None or model in known:
            return None
        if model in self._all:
            return f"{model} is on another machine, and CLAIMSTREAM_LIVE_SEARCH is off"
        return f"there is no model {model}: choose from {', '.join(known)}"

    def default_for(self, owner: Owner) -> str:
        """Return the model for a person who names none. It keeps private text on this machine."""
        is_hosted = not all(self.usable[name].is_local for name in self.ensemble)
        return LOCAL if not self.ensemble or (is_hosted and owner.private) else ENSEMBLE

    def for_check(self, check: StoredCheck) -> list[str]:
        """Return the LLMs that a check may use. No LLM stands in for one that is unusable."""
        usual = self.default_for(check.owner) if check.origin == "person" else LOCAL
        model = check.model or usual
        if model == ENSEMBLE:
            return self.ensemble
        return [model] if model in self.usable else []

    def characters(self, name: str) -> int:
        return self._preset(name).characters

    def _preset(self, name: str) -> presets.Preset:
        return self._all[name].preset if name in self._all else presets.Preset(None)

    async def answer(
        self, name: str, prompt: Prompt[Answer], material: object, most: int
    ) -> Answer:
        """Put the prompt to the LLM `name`, and return its valid answer or raise LlmFailed.

        `material` is sent as JSON, so that nothing in it can pass for our own words. `most` is how
        many items are wanted.
        """
        purpose, instructions, form = prompt.purpose, prompt.instructions(most), prompt.form
        preset = self._preset(name)
        schema = prompt.schema(most if preset.bounds_lists else None)
        wanted = {
            "type": "json_schema",
            "json_schema": {"name": purpose, "strict": True, "schema": schema},
        }
        asked = {"response_format": wanted} if preset.enforces_schema else {}
        message, invalid = await self._chat(name, purpose, instructions, material, asked)
        text = _THINKING.sub("", text_at(message, "content"))
        try:
            return form.model_validate_json(text[text.find("{") : text.rfind("}") + 1])
        except ValidationError:
            raise LlmFailed(name, purpose, invalid) from None

    async def _chat(
        self, name: str, purpose: Purpose, system: str, material: object, asked: Mapping[str, Any]
    ) -> tuple[Any, Failure]:
        """Return the answer's message, and the failure to report if that proves to be invalid."""
        if name not in self.usable:
            absent = Failure(fault="down", message="it is not configured on this worker")
            raise LlmFailed(name, purpose, absent)
        llm = self.usable[name]
        user = json.dumps(material, ensure_ascii=False)
        body = {
            "model": llm.name,
            "messages": [{"role": "system", "content": system}, {"role": "user", "content": user}],
            llm.preset.limit_field: llm.preset.output_tokens,
            **llm.preset.extras,
            **asked,
        }
        try:
            return await self._send_within_cap(llm, body, len(system + user) // CHARACTERS_A_TOKEN)
        except Unavailable as error:
            raise LlmFailed(name, purpose, error.failure) from None

    async def _send_within_cap(
        self, llm: Llm, body: Mapping[str, Any], prompt_tokens: int
    ) -> tuple[Any, Failure]:
        """Make a call and count its tokens against the daily cap. Raise Unavailable if it fails.

        The most that it can cost is reserved first, so that concurrent calls cannot pass the cap.
        """
        service = digest(llm.id, llm.url, llm.key)
        reserved = prompt_tokens + llm.preset.output_tokens
        async with self._database.transaction() as connection:
            if backoff := await backoffs.current(connection, service):
                failure = backoff.failure.model_copy()
                failure.retry_after = round(backoff.seconds, 1)
                raise Unavailable(failure)
            cap = self._settings.llm_daily_tokens
            if not await rate_limits.reserve_tokens(connection, llm.id, reserved, cap):
                raise Unavailable(Failure(fault="daily_cap", message=MESSAGES["daily_cap"]))
        data, outcome = await self._send(llm, body)
        if outcome.fault == "down" and outcome.status is not None:
            await asyncio.sleep(RETRY_SECONDS)
            data, outcome = await self._send(llm, body)
        message = dig(rows_at(data, "choices")[0], "message") if data else None
        used = dig(data, "usage", "total_tokens")
        if not isinstance(used, int) or not 0 <= used < 10**8:
            answer_tokens = len(text_at(message, "content")) // CHARACTERS_A_TOKEN
            used = prompt_tokens + answer_tokens if data else 0
        async with self._database.transaction() as connection:
            await rate_limits.count_tokens(connection, llm.id, used - reserved)
            if outcome.fault in _RESTS:
                stated = outcome.retry_after if outcome.fault == "rate_limit" else None
                seconds = _RESTS[outcome.fault] if stated is None else min(stated, 3600)
                await backoffs.begin(connection, service, outcome, seconds)
            else:
                await backoffs.recover(connection, service)
        if not data:
            raise Unavailable(outcome)
        return message, outcome

    async def _send(self, llm: Llm, body: Mapping[str, Any]) -> tuple[Any, Failure]:
        """Send one request, and return its reply's JSON with a failure.

        If the request failed, the JSON is None and the failure says why. Otherwise the failure is
        the one to report should the content prove to be invalid.
        """
        headers = {"Authorization": f"Bearer {llm.key}"} if llm.key else {}
        call = Call(f"{llm.url}/chat/completions", headers=headers, body=body)
        try:
            reply = await self._fetcher.call(call, self._settings.llm_seconds)
        except FetchError as error:
            return None, Failure(fault="down", message=f"it {error}")
        data = reply.json()
        # Gemini may wrap its reply in a list.
        data = data[0] if isinstance(data, list) and data else data
        if failure := failure_in(reply, data, llm.key):
            return None, failure
        was_cut_off = text_at(rows_at(data, "choices")[0], "finish_reason") == "length"
        return data, Failure(
            fault="bad_output",
            message=CUT_OFF if was_cut_off else MESSAGES["bad_output"],
            status=reply.status,
            request_id=request_id(reply, data, llm.key),
        )
