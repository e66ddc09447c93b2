"""The sources that a draft is checked against."""

from collections.abc import Iterable, Mapping
from os import PathLike
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from claimstream import limits
from claimstream.schemas.fields import DocumentText, Id, Output, Title, WebUrl, valid
from claimstream.schemas.locators import Link, Locators, Medium


class GivenSource(BaseModel):
    """A text, the address of a page or a file to fetch, or a stored document."""

    model_config = ConfigDict(extra="forbid")

    text: DocumentText | None = None
    title: Title | None = None
    url: WebUrl | None = Field(default=None, description="With a `text`, it is only shown.")
    document_id: Id | None = None
    locators: Locators = Field(default=[], description="The text's pages, times and speakers.")
    transcribed_from: Medium | None = Field(default=None, description="If a machine wrote it out.")
    partial: bool = Field(default=False, description="Only part of it could be read.")

    @model_validator(mode="after")
    def _is_one_thing(self) -> Self:
        if bool(self.text or self.url) == bool(self.document_id):
            raise ValueError("needs a text, a url or else a document_id")
        return self


SourceLike = str | PathLike[str] | Mapping[str, Any] | GivenSource
"""A source as a program may give it: its text, its file, or its fields."""


def listed_sources(sources: SourceLike | Iterable[SourceLike]) -> list[SourceLike]:
    if isinstance(sources, str | PathLike | Mapping | GivenSource):
        return [sources]
    return list(sources)


def as_given(source: str | Mapping[str, Any] | GivenSource) -> GivenSource:
    """Raises BadInput. A string is always a text, so that no one's words can name a file."""
    given: GivenSource = valid(GivenSource, {"text": source} if isinstance(source, str) else source)
    return given


class Given(BaseModel):
    """What makes a text a draft: it is read against these alone, and is private."""

    sources: list[GivenSource] = Field(default=[], max_length=limits.SOURCES)
    follow_links: bool = Field(default=False, description="The pages that it links to are sources.")

    @model_validator(mode="after")
    def _is_within_limits(self) -> Self:
        if sum(len(source.text or "") for source in self.sources) > limits.SOURCES_CHARACTERS:
            raise ValueError(TOO_LONG)
        return self


class FileText(Output):
    """What was read of a file."""

    source: GivenSource
    links: list[Link] = Field(description="To send with the text, if it is the draft.")


TOO_LONG = f"the sources have more than {limits.SOURCES_CHARACTERS:,} characters in all"
