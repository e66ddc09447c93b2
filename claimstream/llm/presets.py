"""Where each LLM service is, and how its dialect differs."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any
from urllib.parse import urlsplit

from claimstream.errors import BadInput, require_known
from claimstream.net.transport import is_loopback
from claimstream.schemas.fields import is_web_url
from claimstream.settings import Settings


@dataclass(frozen=True)
class Preset:
    url: str | None
    needs_key: bool = True
    limit_field: str = "max_tokens"
    enforces_schema: bool = True
    models_with_schema: tuple[str, ...] = ()
    """Prefixes of the models that enforce a schema, at a service where the others do not."""
    bounds_lists: bool = False
    """Whether the schema limits each list, without which a small model repeats itself endlessly."""
    characters: int = 16_000
    """The most text to send in one call."""
    output_tokens: int = 4_000
    """The limit on a reply. Reasoning counts toward it, and may leave no room for the answer."""
    extras: Mapping[str, Any] = field(default_factory=dict)


# A local server's window may be 4,096 tokens, and Ollama drops what does not fit without a word.
_SMALL: dict[str, Any] = {
    "needs_key": False,
    "bounds_lists": True,
    "characters": 7_000,
    "output_tokens": 1_000,
}

PRESETS = {
    "openai": Preset("https://api.openai.com/v1", limit_field="max_completion_tokens"),
    "gemini": Preset("https://generativelanguage.googleapis.com/v1beta/openai"),
    # Few of Groq's models take a schema, and its free tier allows 8,000 tokens a minute.
    "groq": Preset(
        "https://api.groq.com/openai/v1",
        limit_field="max_completion_tokens",
        enforces_schema=False,
        models_with_schema=("openai/gpt-oss",),
        characters=10_000,
        output_tokens=2_000,
    ),
    "cerebras": Preset("https://api.cerebras.ai/v1", limit_field="max_completion_tokens"),
    "openrouter": Preset(
        "https://openrouter.ai/api/v1", extras={"provider": {"require_parameters": True}}
    ),
    "minimax": Preset(
        "https://api.minimax.io/v1",
        limit_field="max_completion_tokens",
        enforces_schema=False,
        extras={"reasoning_split": True},
    ),
    # By default Ollama spends the answer's tokens on thinking, at a temperature of 1.
    "ollama": Preset(
        "http://localhost:11434/v1",
        extras={"reasoning_effort": "none", "temperature": 0.1},
        **_SMALL,
    ),
    "llamacpp": Preset("http://localhost:8080/v1", **_SMALL),
    "custom": Preset(None, **_SMALL),
}

_SPEC = re.compile(r"(?P<preset>[^/]+)/(?P<name>.+?)(?:@(?P<url>\w+://.*))?")


@dataclass(frozen=True)
class Llm:
    id: str
    name: str
    """The model's name at its service, without the preset's prefix."""
    preset: Preset
    url: str
    key: str | None = field(repr=False)

    @property
    def is_local(self) -> bool:
        return is_loopback(urlsplit(self.url).hostname or "")


def configured(settings: Settings) -> dict[str, Llm]:
    found = {llm.id: llm for llm in (_parse(spec, settings) for spec in settings.llms)}
    for name in set(settings.ensemble) - set(found):
        raise BadInput(f"CLAIMSTREAM_ENSEMBLE: {name} is not in CLAIMSTREAM_LLMS")
    return found


def _parse(spec: str, settings: Settings) -> Llm:
    parts = _SPEC.fullmatch(spec)
    if not parts:
        raise BadInput("CLAIMSTREAM_LLMS: write each as PRESET/MODEL, or as PRESET/MODEL@URL")
    service = parts["preset"]
    require_known([service], PRESETS, "LLM preset")
    preset, key = PRESETS[service], getattr(settings, f"{service}_key")
    name, url = f"{service}/{parts['name']}", parts["url"] or preset.url
    if not url or not is_web_url(url):
        raise BadInput(f"CLAIMSTREAM_LLMS: {name} needs an address, as {name}@http://HOST:PORT/v1")
    if preset.needs_key and not key:
        raise BadInput(f"{name} needs CLAIMSTREAM_{service.upper()}_KEY")
    preset = replace(
        preset,
        enforces_schema=preset.enforces_schema
        or parts["name"].startswith(preset.models_with_schema),
        characters=settings.llm_characters or preset.characters,
        output_tokens=settings.llm_output_tokens or preset.output_tokens,
    )
    return Llm(name, parts["name"], preset, url.rstrip("/"), key)
