"""What the stages gather on a claim before it is weighed. Internal."""

from typing import Literal, NamedTuple

from pydantic import BaseModel

from claimstream.schemas.documents import Passage
from claimstream.schemas.verdicts import Match

Grounds = Literal["denial", "figures"]


class Pair(NamedTuple):
    """A question for the NLI model."""

    premise: str
    hypothesis: str


class Entailment(BaseModel):
    """How likely a premise is to support or refute a hypothesis. The rest is neutral."""

    supports: float = 0.0
    refutes: float = 0.0


class Candidate(Passage):
    """A passage retrieved for a claim, with any neighbouring sentence that it needs."""

    relevance: float
    own: bool
    """It is from an article that made the claim, or from a copy of one."""
    group: str
    """The same for passages that are not independent of each other."""


class Reading(Candidate, Entailment):
    """A candidate, and the stance that counts once the rules of evidence have been applied."""

    set_aside: str | None = None
    """Why the model's reading does not count, as the end of "It ..."."""
    grounds: Grounds | None = None
    """Set where it refutes by a rule, and not on the model's word alone."""
    mutual: float = 0.0
    """How likely the claim is to contradict the passage in turn."""


class JointReading(Entailment):
    """Several passages read as one, against the claim or one part of it."""

    statement: str
    passage_ids: list[int]


class Opinion(JointReading):
    """The larger model's reading of the best passages."""

    relevance: float


class Wording(BaseModel):
    """What the claim's own words suggest, without evidence."""

    style_fake: float = 0.5
    manipulation: float = 0.0
    fallacies: list[str] = []
    degraded: list[str] = []


class Dossier(BaseModel):
    wording: Wording = Wording()
    candidates: list[Candidate] = []
    matches: list[Match] = []
    readings: list[Reading] = []
    together: JointReading | None = None
    parts: list[JointReading] = []
    second_opinion: Opinion | None = None
    answers: dict[str, Entailment] = {}
    """The NLI model's answers by a digest of the pair, so that a later run asks nothing twice."""

    @property
    def joint_readings(self) -> list[JointReading]:
        """Of the whole claim."""
        return [one for one in (self.together, self.second_opinion) if one]

    def independent(self) -> "Dossier":
        """Without the articles that made the claim. Joint readings never include those."""
        return self.model_copy(update={"readings": [one for one in self.readings if not one.own]})
