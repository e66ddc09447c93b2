"""Asks an LLM one question, within the day's tokens, and validates its answer."""

import asyncio
import json
import re
from collections.abc import Mapping
from typing import Any

from pydantic import ValidationError

from claimstream.errors import FetchError
from claimstream.identity import digest
from claimstream.json_paths import dig, rows_at, text_at
from claimstream.llm import faults, presets
from claimstream.llm.presets import Llm
from claimstream.llm.prompts import Answer, Prompt
from claimstream.memory.checking.checks import StoredCheck
from claimstream.memory.postgres.database import Database
from claimstream.memory.work import backoffs, rate_limits
from claimstream.memory.work.events import Owner
from claimstream.net.failures import Unavailable
from claimstream.net.fetcher import Call, Fetcher
from claimstream.schemas.research import Diagnostic, Failure, Fault, Purpose

LOCAL = "local"
ENSEMBLE = "ensemble"
CHARACTERS_A_TOKEN = 3
RETRY_SECONDS = 0.5

# Seconds for which an LLM is not called after each fault. With None, the rest doubles each time.
_RESTS: dict[Fault, float | None] = {"down": None, "rate_limit": 5, "quota": 600, "bad_key": 600}
_THINKING = re.compile(r"\A\s*<think>.*?</think>", re.DOTALL)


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
                raise Unavailable(Failure(fault="daily_cap", message=faults.MESSAGES["daily_cap"]))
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
        if failure := faults.failure_in(reply, data, llm.key):
            return None, failure
        was_cut_off = text_at(rows_at(data, "choices")[0], "finish_reason") == "length"
        return data, Failure(
            fault="bad_output",
            message=faults.CUT_OFF if was_cut_off else faults.MESSAGES["bad_output"],
            status=reply.status,
            request_id=faults.request_id(reply, data, llm.key),
        )
