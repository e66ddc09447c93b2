"""Finds and reads labelled sets: DATA/TASK/SET/SPLIT.jsonl. The development page describes them."""

from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Literal, TypeVar

from pydantic import AliasChoices, BaseModel, Field

from claimstream.errors import BadInput
from claimstream.ingestors.rows import records
from claimstream.ingestors.sources import read_text
from claimstream.schemas.fields import Id
from claimstream.schemas.verdicts import Label

Record = TypeVar("Record", bound=BaseModel)

_SPLIT_FILES = {
    "stories": "news/*/disagreements.{split}.jsonl",
    "articles": "news/*/audits.{split}.jsonl",
}
"""Where a split's files are, for the tasks that do not use TASK/SET/SPLIT.jsonl."""

_VERDICTS: dict[str, Label] = {
    "supported": "supported",
    "refuted": "refuted",
    "conflicting": "mixed",
    "insufficient": "unverified",
}


class LabelledClaim(BaseModel):
    id: Id
    claim: str
    label: Literal["supported", "refuted", "conflicting", "insufficient"]
    claim_date: date | None = None
    evidence: list[Id] = []

    @property
    def verdict(self) -> Label:
        return _VERDICTS[self.label]


class MarkedSpan(BaseModel):
    start: int
    end: int
    label: str


class LabelledText(BaseModel):
    text: str
    label: str | list[str] = Field(validation_alias=AliasChoices("label", "labels"))
    spans: list[MarkedSpan] = []

    @property
    def labels(self) -> list[str]:
        return [self.label] if isinstance(self.label, str) else self.label


class LabelledDraft(BaseModel):
    id: Id
    domain: str
    source: str
    text: str
    faithful: bool


class Query(BaseModel):
    text: str
    matches: list[Id]


@dataclass(frozen=True)
class DataSet:
    folder: Path

    @property
    def name(self) -> str:
        return self.folder.name

    def file(self, stem: str) -> Path:
        return self.folder / f"{stem}.jsonl"

    def read(self, split: str, kind: type[Record], limit: int | None = None) -> list[Record]:
        """Return the split's rows. One bad row raises BadInput, as a partial figure misleads."""
        path = self.file(split)
        text = read_text(path)
        try:
            found = records.read(text, ("text", "claim"), kind.model_validate)
        except BadInput as error:
            raise BadInput(f"cannot read {path}: {error}") from None
        if bad := next((row for row in found if row.problem), None):
            raise BadInput(f"{path}, {bad.place}: {bad.problem}")
        return [row.value for row in found if row.value][:limit]


def find_sets(data: Path, task: str, split: str, names: list[str]) -> list[DataSet]:
    """Return the task's sets that have the split: those named, or all if none is named."""
    if not data.is_dir():
        raise BadInput(f"there is no folder {data}")
    pattern = _SPLIT_FILES.get(task, "{task}/*/{split}.jsonl").format(task=task, split=split)
    found = [DataSet(path.parent) for path in sorted(data.glob(pattern))]
    return [data_set for data_set in found if data_set.name in names or not names]
