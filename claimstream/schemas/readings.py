"""What the reader model is asked and answers, and what a source is taken to say. Internal."""

from typing import Literal, NamedTuple

from pydantic import BaseModel

from claimstream.schemas.verdicts import Correction, Words

Side = Literal["supports", "refutes"]


class Pair(NamedTuple):
    """A question for a model: a source's words, and the sentence that is read against them."""

    premise: str
    hypothesis: str


class Entailment(BaseModel):
    """How likely a premise is to support or refute a hypothesis. The rest is neutral."""

    supports: float = 0.0
    refutes: float = 0.0

    @property
    def side(self) -> Side | None:
        """The one that is more likely than not."""
        return "supports" if self.supports > 0.5 else "refutes" if self.refutes > 0.5 else None


class Marks(Entailment):
    """A model's answer. A plain NLI model judges the whole sentence, and marks no word."""

    confirmed: list[float] = []
    """For each word of the hypothesis, the chance that the premise confirms it."""
    contradicted: list[float] = []
    """For each word of the hypothesis, the chance that the premise contradicts it."""
    rivals: list[float] = []
    """For each word of the premise, the chance that it is what contradicts the hypothesis."""


class Reading(Entailment):
    """What one source says of a sentence, or of a clause. Offsets are in the checked text."""

    confirmed: list[Words] = []
    lacks: list[str] = []
    """The names, figures and dates that the source does not account for."""
    correction: Correction | None = None
    """The words that are likeliest to be at fault. `refutes` says how likely."""
