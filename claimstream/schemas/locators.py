"""Where a text's words stand in their file: on which page, at what time, or in which link."""

from bisect import bisect_right
from collections.abc import Sequence
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, Field

from claimstream import limits
from claimstream.schemas.fields import Name, WebUrl

Medium = Literal["speech", "image"]
Seconds = Annotated[float, Field(ge=0, le=10**9, allow_inf_nan=False)]


class Locator(BaseModel, frozen=True):
    """It holds from `start` until the next one."""

    start: int = Field(ge=0, le=10**9, description="In the text, in code points.")
    page: int | None = Field(default=None, ge=1, le=10**9, description="The file's first is 1.")
    at_seconds: Seconds | None = None
    speaker: Name | None = None


class Link(BaseModel, frozen=True):
    """Some words of a text, and the address that they link to."""

    start: int = Field(ge=0, le=10**9, description="In the text, in code points.")
    end: int = Field(ge=0, le=10**9)
    url: WebUrl


Links = Annotated[list[Link], Field(max_length=limits.LINKS)]


def _in_order(locators: list[Locator]) -> list[Locator]:
    return sorted(locators, key=lambda locator: locator.start)


Locators = Annotated[list[Locator], Field(max_length=limits.LOCATORS), AfterValidator(_in_order)]


def locator_at(locators: Sequence[Locator], offset: int) -> Locator:
    """An empty one where none holds."""
    following = bisect_right(locators, offset, key=lambda locator: locator.start)
    return locators[following - 1] if following else Locator(start=0)


def locators_within(locators: Sequence[Locator], start: int, length: int) -> list[Locator]:
    """Return the locators of a part of the text, counted from that part's start."""
    if not locators:
        return []
    inside = [locator for locator in locators if start < locator.start < start + length]
    return [
        locator.model_copy(update={"start": max(locator.start - start, 0)})
        for locator in [locator_at(locators, start), *inside]
    ]
