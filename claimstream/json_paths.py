"""Picks values out of another service's JSON, in which anything may be missing or mistyped."""

from collections.abc import Mapping
from typing import Any

from claimstream.schemas.fields import storable


def dig(data: Any, *path: str) -> Any:
    for name in path:
        data = data.get(name) if isinstance(data, dict) else None
    return data


def text_at(data: Any, *path: str) -> str:
    found = dig(data, *path)
    return storable(found) if isinstance(found, str) else ""


def rows_at(data: Any, *path: str) -> list[Mapping[str, Any]]:
    found = dig(data, *path)
    return [row for row in found if isinstance(row, dict)] if isinstance(found, list) else []
