"""Internal messages, each of which asks one stage for one piece of work."""

from datetime import date
from typing import Any, ClassVar, Literal, TypeVar, get_args

from pydantic import BaseModel

from claimstream.schemas.dossiers import Dossier, Reach
from claimstream.schemas.topics import ArticleMessage, ClaimMessage

Lane = Literal["interactive", "background"]
LANES: tuple[Lane, ...] = get_args(Lane)
Next = TypeVar("Next", bound="ClaimTask")


class Task(BaseModel):
    queue: ClassVar[str]
    lanes: ClassVar[tuple[Lane, ...]] = LANES

    lane: Lane

    @classmethod
    def topic(cls, lane: Lane) -> str:
        return f"{cls.queue}.{lane}"

    @property
    def key(self) -> str:
        raise NotImplementedError

    @property
    def work(self) -> str:
        """Names a piece of work, and stays as it is while tasks carry that from stage to stage."""
        return f"{self.queue} {self.key}"


class Arrival(Task):
    """A message from a public topic. Its id comes from its place there, so a replay is known."""

    id: str
    message: ArticleMessage | ClaimMessage

    @property
    def work(self) -> str:
        return self.id


class DocumentTask(Task):
    queue = "documents"

    document_id: str

    @property
    def key(self) -> str:
        return self.document_id


class EvidenceAdded(Task):
    queue = "evidence-added"
    lanes = ("background",)

    lane: Lane = "background"
    document_id: str | None = None
    """None only says that the evidence has changed."""

    @property
    def key(self) -> str:
        return self.document_id or self.queue


class ArticleTask(Task):
    queue = "articles"

    check_id: str

    @property
    def key(self) -> str:
        return self.check_id


class CompareTask(Task):
    """Unlike a check's other tasks, it may come after the check has finished."""

    queue = "comparisons"

    check_id: str

    @property
    def key(self) -> str:
        return self.check_id


class Mark(BaseModel):
    """How much a run could see, so that a run that saw less never replaces one that saw more.

    `evidence` counts changes to the evidence. `sightings` counts the articles that make the claim,
    which must not be cited for it.
    """

    evidence: int
    sightings: int

    def older_than(self, other: "Mark") -> bool:
        return self.evidence < other.evidence or self.sightings < other.sightings


class ClaimTask(Task):
    queue = "claims"

    check_id: str | None = None
    """None for a revisit, which no one asked for."""
    claim_id: str
    text: str

    @property
    def key(self) -> str:
        return self.claim_id

    @property
    def work(self) -> str:
        return f"claims {self.claim_id} {self.check_id}"

    def then(self, kind: type[Next], **fields: Any) -> Next:
        """Return a task that takes this claim to another stage."""
        return kind.model_validate(dict(self) | fields)


CheckTask = ArticleTask | ClaimTask


class Classified(ClaimTask):
    queue = "classified"

    rounds: int = 0
    """How often scoring has sent the claim back for newer evidence."""
    claim_date: date | None = None
    dossier: Dossier
    search: Reach | None = None
    """How far research may go, if at all."""
    llms: list[str] = []


class Retrieved(Classified):
    queue = "retrieved"

    mark: Mark


class Doubted(Retrieved):
    queue = "doubted"


class AwaitingLlms(Retrieved):
    queue = "docketed"


class Reasoned(Classified):
    queue = "reasoned"

    mark: Mark
