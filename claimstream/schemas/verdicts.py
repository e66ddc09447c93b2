"""What claimstream concludes: verdicts on claims, and reports on articles."""

from collections import Counter
from datetime import date, datetime
from typing import Literal

from pydantic import Field, JsonValue, computed_field

from claimstream.schemas.edits import Edit
from claimstream.schemas.fields import Output
from claimstream.schemas.locators import Medium
from claimstream.schemas.research import Diagnostic, Step

Label = Literal["supported", "refuted", "mixed", "unverified"]
Leaning = Literal["supported", "refuted"]
Status = Literal["verified", "model_only", "disputed", "human_reviewed"]
Stance = Literal["supports", "refutes", "neutral"]
Relation = Literal["same", "opposite", "related"]
Severity = Literal["low", "medium", "high"]
Tier = Literal["fact-checker", "primary", "news", "unknown"]
Cause = Literal["new_evidence", "correction", "withdrawal", "reweighing", "review"]
Grade = Literal["A", "B", "C", "D", "F"]

FLAGGED: tuple[Label, ...] = ("refuted", "mixed")


class Point(Output):
    period: str
    time: float = Field(description="The period's middle, in years.")
    value: float
    shown: str = Field(description="The value with its unit.")
    marked: bool = Field(description="The verdict uses it.")


class Line(Output):
    """A part of a statistical series, for drawing."""

    name: str
    points: list[Point]


class Evidence(Output):
    """A quote from a stored document, and how it bears on the claim."""

    document_id: str
    url: str | None
    title: str
    published_at: datetime | None
    quote: str = Field(description="Literal text of the document, or the cells of a table.")
    stance: Stance
    tier: Tier = Field(default="unknown", description="Of its source, as the operator has set it.")
    credit: str | None = Field(
        default=None, description="A licence or attribution to show with it."
    )
    group: str | None = Field(
        default=None, description="The same for quotes whose sources are not independent."
    )
    says: str | None = Field(
        default=None, description="Where a story's reports differ: this one's words for the fact."
    )
    working: str | None = Field(default=None, description="For a table: the arithmetic, in words.")
    series: list[Line] = []
    page: int | None = Field(default=None, description="Where it begins. `url` opens there.")
    at_seconds: float | None = Field(default=None, description="In a timed source.")
    speaker: str | None = Field(default=None, description="In a transcript: who says it.")
    transcribed_from: Medium | None = Field(default=None, description="If a machine wrote it out.")

    def as_neutral(self) -> "Evidence":
        """Return a copy that takes no side."""
        neutral = self.model_copy()
        neutral.stance = "neutral"
        return neutral


class Match(Output):
    """An earlier fact-check, and how its claim relates to ours."""

    fact_check_id: str
    relation: Relation
    score: float = Field(ge=0, le=1, description="How closely it bears on our claim.")
    claim: str
    title: str
    url: str | None
    published_at: datetime | None
    rating: str | None = Field(description="In the publisher's words.")
    verdict: Label | None = Field(description="What the rating means, if that is known.")
    trusted: bool = Field(
        default=True, description="False for an unknown publisher's rating, which decides nothing."
    )
    tier: Tier = Field(default="unknown", description="Of its source, as the operator has set it.")
    credit: str | None = Field(
        default=None, description="A licence or attribution to show with it."
    )


class Correction(Output):
    """The words at fault, and the source's own words for them."""

    start: int
    end: int
    source_says: str

    def moved(self, by: int) -> "Correction":
        return Correction(start=self.start + by, end=self.end + by, source_says=self.source_says)


class Words(Output):
    """A run of words, by its offsets in code points."""

    start: int
    end: int

    def moved(self, by: int) -> "Words":
        return Words(start=self.start + by, end=self.end + by)


class Resolved(Output, frozen=True):
    """Some words of a claim, and what they were taken to mean."""

    words: str
    meaning: str


class Finding(Output):
    """What some evidence says about a claim."""

    verdict: Label
    confidence: float = Field(ge=0, le=1)
    status: Status
    explanation: str
    evidence: list[Evidence] = Field(description="Strongest first.")
    independent_sources: int
    correction: Correction | None = Field(default=None, description="Its offsets are in `claim`.")
    unsupported: list[Words] = Field(
        default=[],
        description="Where sources confirm a part of `claim`: its words that none of them has.",
    )
    leaning: Leaning | None = Field(
        default=None,
        description="On `unverified`: the way that the first quote points, too weakly to decide.",
    )
    fact_checks: list[Match] = Field(default=[], description="Best first.")
    fallacies: list[str] = Field(default=[], description="What the claim's wording suggests.")
    signals: dict[str, JsonValue] = {}
    degraded: list[str] = Field(default=[], description="What was unavailable.")
    trace: list[Step] = Field(default=[], description="The latest live search for the claim.")
    diagnostics: list[Diagnostic] = Field(default=[], description="How any LLM failed.")


class Change(Output):
    """How a revision differs from the one before, and why."""

    previous: Label
    cause: Cause
    summary: str
    sources: list[Evidence] = Field(default=[], description="The quotes that caused it.")


class Review(Output):
    """An editor's verdict, which no model overwrites."""

    verdict: Label
    note: str
    reviewer: str | None
    reviewed_at: datetime
    flagged: bool = Field(default=False, description="The evidence has changed since.")
    wording: str | None = Field(
        default=None, description="The wording that the editor had open, if it was not this one."
    )


class Verdict(Finding):
    """One revision of the finding on a claim."""

    schema_version: Literal[1] = 1
    claim_id: str
    revision: int = Field(ge=1)
    claim: str
    context: list[Resolved] = Field(
        default=[], description="What an article's claim needs from the rest of the article."
    )
    claim_date: date | None = None
    transcribed_from: Medium | None = Field(
        default=None, description="If a machine wrote it out. Of an image, only words are checked."
    )
    model: str | None = Field(default=None, description="The model that was asked for, if any.")
    checked_at: datetime
    change: Change | None = Field(default=None, description="Null in the first revision.")
    review: Review | None = None


class ArticleVerdict(Verdict):
    """A verdict on an article's claim, reached without the articles that made that claim."""

    article_id: str | None = Field(default=None, description="As in the article's report.")
    article_url: str | None = None
    article_title: str | None = None
    start: int = Field(description="Where the claim starts in the report's text, in code points.")
    end: int
    speaker: str | None = Field(default=None, description="Whom the article credits with it.")
    at_seconds: float | None = Field(default=None, description="Where the source is timed.")
    page: int | None = Field(default=None, description="Where the source has pages.")
    standalone: bool = Field(
        default=True, description="False if it needs the article to make sense."
    )


class SentenceVerdict(Output):
    """How a sentence of an article, or a clause of a long one, stands against its story."""

    start: int = Field(description="In the report's text, in code points.")
    end: int
    verdict: Label | None = Field(description="Null where there is no checkable fact.")
    explanation: str = ""
    evidence: list[Evidence] = []
    independent_sources: int = 0
    correction: Correction | None = Field(
        default=None, description="Its offsets are in the report's text."
    )
    unsupported: list[Words] = Field(
        default=[],
        description="Where sources confirm a part of its sentence: its words that none has.",
    )


class Skipped(Output):
    """A key claim that was never checked."""

    start: int = Field(description="In the report's text, in code points.")
    end: int
    reason: str


class Counts(Output):
    """How many of a report's `sentences` have each verdict."""

    supported: int = 0
    refuted: int = 0
    mixed: int = 0
    unverified: int = 0


class ToneAlert(Output):
    """Wording that works on the reader."""

    kind: str
    severity: Severity
    start: int
    end: int


class Fallacy(Output):
    """A flaw in an article's reasoning, as an LLM saw it."""

    kind: str
    start: int
    end: int


class Phrase(Output):
    phrase: str
    importance: float


class Analysis(Output):
    """What a text's wording suggests, without evidence."""

    checkworthy: float
    style_fake: float
    phrases: list[Phrase] = Field(description="Those that drove `style_fake`, strongest first.")
    tone: list[ToneAlert]
    manipulation: float
    fallacies: list[str]
    degraded: list[str]


class SourceRead(Output):
    """One of a draft's sources, or a page that it links to."""

    document_id: str = Field(
        description="As in its quotes. Only a stored document's can be opened."
    )
    title: str
    url: str | None
    partial: bool = Field(default=False, description="Only part of it could be read.")
    error: str | None = Field(default=None, description="Why a link could not be read.")


class Coverage(Output):
    """Another outlet's report of the same event."""

    title: str
    url: str | None
    source: str | None
    published_at: datetime | None
    document_id: str = Field(description="Its id in the evidence, once it has been read.")
    is_read: bool = Field(description="If not, it is known only by its headline.")
    credit: str | None = None


class Omission(Output):
    """A fact that several independent reports have, and the article lacks."""

    text: str = Field(description="In the words of the first quote.")
    evidence: list[Evidence]
    independent_sources: int


class Report(Output):
    """The verdicts on an article's sentences and claims, summed up."""

    schema_version: Literal[1] = 1
    article_id: str
    url: str | None
    title: str
    text: str = Field(description="The text that was checked.")
    partial: bool = Field(description="Only a teaser, a stub or the start could be read.")
    transcribed_from: Medium | None = Field(default=None, description="If a machine wrote it out.")
    not_checked: str | None = Field(description="Why no claim was checked, when none could be.")
    trust_score: int = Field(ge=0, le=100)
    grade: Grade
    grade_limit: str | None = Field(
        default=None, description="Why the grade is lower than the score would give, if it is."
    )
    rated: bool = Field(description="False when too little was decided: show neither figure.")
    claims: list[ArticleVerdict] = Field(description="The key claims and the discrepancies.")
    skipped: list[Skipped] = []
    story_id: str | None = None
    sentences: list[SentenceVerdict] = []
    compared_with: list[str] = Field(
        default=[], description="The independent sources whose reports of the story were read."
    )
    not_compared: str | None = Field(default=None, description="Why none was, if so.")
    coverage: list[Coverage] = []
    looked_at: str | None = Field(default=None, description="What a search of headlines came to.")
    omitted: list[Omission] = []
    sources: list[SourceRead] = Field(
        default=[], description="A draft's, against which alone it was read. It is never rated."
    )
    edits: list[Edit] = Field(
        default=[], description="The facts that a feed's article has changed."
    )
    tone: list[ToneAlert] = []
    fallacies: list[Fallacy] = []
    model: str | None = Field(default=None, description="The model that was asked for, if any.")
    diagnostics: list[Diagnostic] = Field(default=[], description="How any LLM failed.")
    checked_at: datetime

    @computed_field  # type: ignore[prop-decorator]
    @property
    def counts(self) -> Counts:
        judged = Counter(fact.verdict for fact in self.sentences)
        return Counts(**{label: count for label, count in judged.items() if label})
