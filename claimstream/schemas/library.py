"""Documents as an editor adds and browses them."""

from datetime import datetime
from typing import Literal, Self

from pydantic import BaseModel, Field, model_validator

from claimstream.schemas.documents import Shelf
from claimstream.schemas.fields import (
    DocumentText,
    Output,
    Title,
    WebUrl,
)
from claimstream.schemas.locators import Locator


class DocumentRequest(BaseModel):
    """Without `text`, the page at `url` is fetched."""

    url: WebUrl | None = None
    title: Title | None = None
    text: DocumentText | None = None
    published_at: datetime | None = None

    @model_validator(mode="after")
    def _has_content(self) -> Self:
        if self.text is None and self.url is None:
            raise ValueError("send a url or a text, or upload a file")
        return self


class Added(Output):
    documents: list[str] = Field(description="Their ids.")
    added: int
    replaced: int = Field(description="New editions, each of which took an older one's place.")
    unchanged: int
    partial: int = Field(description="The files or pages of which only a part could be read.")
    failed: int = Field(description="The rows or entries that were left out.")
    problems: list[str] = Field(description="Why, for the first of those.")
    notes: list[str] = Field(description="What was replaced, kept beside another, or read in part.")


class ListedDocument(Output):
    id: str
    title: str
    opening: str
    url: str | None
    source: str | None
    published_at: datetime | None
    retrieved_at: datetime
    state: Literal["pending", "indexed", "failed"]
    shelf: Shelf
    rating: str | None
    story_id: str | None
    check_id: str | None = Field(description="Of its report, if it came from a feed.")


class WholeDocument(ListedDocument):
    text: str
    credit: str | None
    locators: list[Locator] = Field(default=[], description="Its pages, or times and speakers.")


class Documents(Output):
    documents: list[ListedDocument]
