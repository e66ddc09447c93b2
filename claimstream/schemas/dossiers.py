"""What the stages gather on a claim before it is weighed. Internal."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel, Field

from claimstream.schemas.documents import Passage
from claimstream.schemas.locators import Locator
from claimstream.schemas.readings import Marks, Pair, Reading, Side
from claimstream.schemas.research import Diagnostic, Step
from claimstream.schemas.verdicts import Correction, Evidence, Label, Match, Words

Grounds = Literal["denial", "figures"]
Reach = Literal["full", "brief"]


class Candidate(Passage):
    """A passage retrieved for a claim, with any neighbouring sentence that it needs."""

    relevance: float
    own: bool
    """It is from an article that made the claim, or from a copy of one."""
    group: str
    """Names its independent source, which passages that depend on each other share."""
    is_news: bool = False
    """It is from a dated report of some story."""
    locators: list[Locator] = []
    """Counted from the start of its own text."""


class PassageReading(Candidate, Reading):
    """A candidate, and the stance that counts once the rules of evidence have been applied."""

    set_aside: str | None = None
    """Why the model's reading does not count, as the end of "It ..."."""
    grounds: Grounds | None = None
    """Set where it refutes by a rule, and not on the model's word alone."""
    coverage: float = 0.0
    """The share that it mentions of what the claim says of its subject."""
    calls_it_a_hoax: bool = False
    """It is on the claim, and calls some story false."""
    deciding: str | None = None
    """The sentence that takes its stance, where the rest of it is not needed."""

    @property
    def quote(self) -> str:
        return self.deciding or self.text


class JointReading(Reading):
    """Several passages read as one, against the claim or one part of it."""

    statement: str
    passage_ids: list[int]


class Opinion(JointReading):
    """The larger model's reading of the best passages, as the head has amended it."""

    relevance: float
    premise: str = ""

    @property
    def question(self) -> Pair:
        return Pair(self.premise, self.statement)


class Wording(BaseModel):
    """What the claim's own words suggest, without evidence."""

    style_fake: float = 0.5
    manipulation: float = 0.0
    fallacies: list[str] = []
    degraded: list[str] = []


class Research(BaseModel):
    """The record of a live search."""

    reach: Reach
    at: datetime
    steps: list[Step]
    degraded: list[str]
    diagnostics: list[Diagnostic]


class Quote(BaseModel):
    document_id: str
    text: str
    stance: Side


class Vote(BaseModel):
    model: str
    verdict: Label
    confidence: float
    quotes: list[Quote]
    """They are literal. Whether they say what the LLM took them to is tested in each run."""


class LlmVotes(BaseModel):
    """What some LLMs made of a claim's evidence."""

    models: list[str]
    mark: int
    shown: str
    """A digest of the models and of what they were shown."""
    votes: list[Vote] = []
    diagnostics: list[Diagnostic] = []


class Citation(PassageReading):
    """An LLM's quote, on whose stance the NLI model agrees."""

    model: str
    stance: Side


class TableReading(BaseModel):
    """What a statistical table says of a claim, or why the nearest one does not settle it."""

    evidence: Evidence
    correction: Correction | None = None
    is_cherry_picked: bool = False
    unsupported: list[Words] = []
    """The rest of a claim of which the table confirms a part."""

    @property
    def decides(self) -> bool:
        return self.evidence.stance != "neutral" and not self.unsupported


class Dossier(BaseModel):
    claim: str = ""
    """The claim as it was read: with what was resolved, and with its figures in English."""
    is_from_articles: bool = False
    """Only articles have made the claim, and no one has asked for it on its own."""
    has_vague_subject: bool = False
    """The claim is about a "he" or an "it"."""
    wording: Wording = Wording()
    reranker: str = ""
    """The model that ranked the candidates."""
    method: str = ""
    """What ranked and read them, which may not be what the scoring process would have used."""
    candidates: list[Candidate] = []
    matches: list[Match] = []
    table: TableReading | None = None
    negations: list[str] = []
    """The ids of the matches whose claim is ours with a "not" put in or taken out."""
    readings: list[PassageReading] = []
    left_out: list[PassageReading] = Field(default=[], exclude=True)
    """What `independent` has taken from the readings."""
    together: JointReading | None = None
    parts: list[JointReading] = []
    second_opinion: Opinion | None = None
    research: Research | None = None
    llm_votes: LlmVotes | None = None
    citations: list[Citation] = []
    missing: list[str] = []
    """The models that could not be loaded."""
    answers: dict[str, Marks] = {}
    """NLI answers by a digest of the model and the pair, so that none is asked twice."""

    @property
    def joint_readings(self) -> list[JointReading]:
        """The readings of the whole claim, against several passages or by the larger model."""
        return [reading for reading in (self.together, self.second_opinion) if reading]

    @property
    def diagnostics(self) -> list[Diagnostic]:
        return [
            found for part in (self.research, self.llm_votes) if part for found in part.diagnostics
        ]

    def has_current_llm_votes(self, llms: list[str], mark: int) -> bool:
        """Whether these LLMs, if any, have judged the claim on the evidence as it is."""
        last = self.llm_votes
        return not llms or bool(
            last and last.models == llms and last.mark == mark and not last.diagnostics
        )

    @property
    def lacks(self) -> list[str]:
        """Every model that the run had to do without."""
        return list(dict.fromkeys([*self.missing, *self.wording.degraded]))

    def without_candidates(self) -> "Dossier":
        dossier = self.model_copy()
        dossier.candidates = []
        return dossier

    def independent(self) -> "Dossier":
        """Without the articles that made the claim. Joint readings never include those."""
        kept = [reading for reading in self.readings if not reading.own]
        own = [reading for reading in self.readings if reading.own]
        dossier = self.model_copy()
        dossier.readings, dossier.left_out = kept, self.left_out + own
        return dossier
