"""Does a text read like fake news? Asks the configured classifiers, else the shipped one."""

import logging
import re
import time
from dataclasses import dataclass, field
from functools import partial
from typing import Any
from urllib.parse import urlsplit

import httpx

from claimstream.errors import SetupError
from claimstream.models import linear
from claimstream.models.calls import ModelThreads
from claimstream.models.linear import driving_phrases, features
from claimstream.models.pytorch import TorchClassifier
from claimstream.schemas.fields import is_web_url
from claimstream.schemas.tasks import Lane
from claimstream.settings import Settings, StyleModel

log = logging.getLogger(__name__)

PHRASES = 5
REMOTE_SECONDS = 5
REMOTE_CHARACTERS = 2_000
REST_SECONDS = 300
"""A classifier that has failed is left alone for this long."""

_FAKE = re.compile(r"fake|false|unreliable|misinformation", re.IGNORECASE)


@dataclass(frozen=True)
class Style:
    fake: float = 0.5
    phrases: list[tuple[str, float]] = field(default_factory=list)
    """The phrases that pushed the shipped model toward its answer."""
    degraded: list[str] = field(default_factory=list)


class StyleChain:
    def __init__(self, settings: Settings, threads: ModelThreads) -> None:
        self._settings = settings
        self._threads = threads
        self._local: dict[str, TorchClassifier] = {}
        self._resting: dict[str, float] = {}

    async def judge(self, lane: Lane, text: str, *, private: bool = False) -> Style:
        """Rate the text. A `private` one goes to no classifier on another machine."""
        answers = {
            model: await self._ask(lane, model, text)
            for model in self._settings.style_models
            if not (private and _is_hosted(model.name))
        }
        votes = [(model.weight, fake) for model, fake in answers.items() if fake is not None]
        degraded = [f"style model {model.shown}" for model, fake in answers.items() if fake is None]
        fake = sum(w * vote for w, vote in votes) / sum(w for w, _ in votes) if votes else None
        try:
            shipped = linear.load("style", self._settings.weights)
        except SetupError:
            return Style(0.5 if fake is None else fake, [], [*degraded, "shipped style model"])
        if fake is None:
            fake = shipped.predict(features(text, shipped.rarity))["fake"]
        leaning = "fake" if fake >= 0.5 else "real"
        return Style(fake, driving_phrases(shipped, text, leaning, PHRASES), degraded)

    async def _ask(self, lane: Lane, model: StyleModel, text: str) -> float | None:
        if time.monotonic() < self._resting.get(model.name, 0):
            return None
        try:
            if is_web_url(model.name):
                scores = await self._ask_remote(model.name, text)
            else:
                scores = await self._threads.call(lane, partial(self._ask_local, model.name, text))
            return _chance_of_fake(scores, model.label)
        except Exception as error:  # Style is one signal: no failure of it may cost a verdict.
            self._resting[model.name] = time.monotonic() + REST_SECONDS
            cause = type(error).__name__ if isinstance(error, httpx.HTTPError) else error
            log.warning("the style model %s failed: %s", model.shown, cause)
            return None

    def _ask_local(self, name: str, text: str) -> dict[str, float]:
        if name not in self._local:
            self._local[name] = TorchClassifier(name)
        return self._local[name].classify(text)

    async def _ask_remote(self, url: str, text: str) -> dict[str, float]:
        if _is_hosted(url) and self._settings.is_local_only:
            raise ValueError("CLAIMSTREAM_LIVE_SEARCH=off keeps text on this machine")
        token = self._settings.style_token
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        async with httpx.AsyncClient(timeout=REMOTE_SECONDS, trust_env=_is_hosted(url)) as client:
            reply = await client.post(
                url, json={"inputs": text[:REMOTE_CHARACTERS]}, headers=headers
            )
        if not reply.is_success:
            raise ValueError(f"it answered {reply.status_code}")
        rows: Any = reply.json()
        rows = rows[0] if isinstance(rows[0], list) else rows
        return {str(row["label"]): float(row["score"]) for row in rows}


def _is_hosted(name: str) -> bool:
    return is_web_url(name) and urlsplit(name).hostname not in ("localhost", "127.0.0.1", "::1")


def _chance_of_fake(scores: dict[str, float], label: str | None) -> float:
    fake = [p for name, p in scores.items() if (name == label if label else _FAKE.search(name))]
    if not fake:
        raise ValueError(f"say which of {', '.join(scores)} means fake, as NAME#LABEL")
    if not 0 <= sum(fake) <= 1.001:
        raise ValueError("its scores are not probabilities")
    return min(sum(fake), 1.0)
