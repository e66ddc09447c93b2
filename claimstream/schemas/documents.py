"""What is read from the world, what is kept of it, and how an editor adds and browses it."""

from datetime import datetime
from typing import Literal, NamedTuple, Self

from pydantic import BaseModel, Field, model_validator

from claimstream.schemas.fields import (
    DocumentText,
    Id,
    Output,
    ShownAddress,
    Title,
    WebUrl,
)
from claimstream.schemas.locators import Link, Locator, Locators, Medium
from claimstream.schemas.research import Step
from claimstream.schemas.stories import Story
from claimstream.schemas.verdicts import Tier, Verdict

Shelf = Literal["evidence", "fact_checks", "statistics"]

GDELT_CREDIT = "Found through the GDELT Project, gdeltproject.org"


def with_title(title: str, passage: str, heading: str = "") -> str:
    """A passage as models read it. The title or heading often names what "it" refers to."""
    if heading:
        passage = f"{heading} {passage}" if heading[-1] in ".:?!" else f"{heading}. {passage}"
    return f"{title.rstrip('.')}. {passage}" if title else passage


class FactCheck(BaseModel):
    """A publisher's rating of a claim, in the publisher's words."""

    claim: str
    rating: str | None


class Entry(BaseModel):
    """A feed's entry, a listed feed, a page or a row, as it was read."""

    id: str | None = None
    title: str = ""
    url: str | None = None
    published_at: datetime | None = None
    updated_at: datetime | None = None
    text: str = ""
    partial: bool = False
    fact_checks: list[FactCheck] = []
    locators: list[Locator] = []
    links: list[Link] = Field(default=[], exclude=True)
    transcribed_from: Medium | None = None
    transcript_url: str | None = None
    recording_url: str | None = None
    """An enclosure of audio or video."""


class Document(BaseModel):
    """A text that may be quoted. On the shelf of fact-checks, it is the claim that was rated."""

    id: Id
    title: Title = ""
    text: DocumentText
    url: ShownAddress | None = None
    published_at: datetime | None = None
    shelf: Shelf = "evidence"
    rating: Title | None = None
    credit: str | None = None
    locators: Locators = []
    transcribed_from: Medium | None = None
    vouched: bool = Field(default=False, exclude=True)
    """Whether the operator imported this fact-check, so that it decides whoever published it."""


class Passage(Output):
    """A few sentences of a document: the unit that is searched, read and quoted."""

    passage_id: int
    document_id: str
    url: str | None
    source: str | None
    title: str
    published_at: datetime | None
    text: str
    tier: Tier = "unknown"
    credit: str | None = None
    transcribed_from: Medium | None = None
    heading: str = ""
    """The headings that it stands under, outermost first, and then the lead-in of its list."""

    @property
    def titled(self) -> str:
        return with_title(self.title, self.text, self.heading)


class SearchResults(Output):
    passages: list[Passage]
    claims: list[Verdict]
    tables: list[Passage] = Field(default=[], description="The best measure of each table.")
    stories: list[Story] = Field(default=[], description="Those of the passages. For editors.")
    stems: list[str] = Field(default=[], description="How the words that were looked for begin.")


class WebResults(Output):
    passages: list[Passage]
    degraded: list[str]
    trace: list[Step]


class Headline(NamedTuple):
    url: str
    title: str
    published_at: datetime | None = None
    is_from_gdelt: bool = False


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
