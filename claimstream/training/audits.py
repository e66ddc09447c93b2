"""Articles whose sentences are labelled against other outlets' reports, with errors planted."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator

from claimstream.schemas.fields import Id
from claimstream.schemas.verdicts import FLAGGED, Label, Report
from claimstream.text.sentences import Span
from claimstream.training.metrics import Figures, share


class NewsArticle(BaseModel):
    id: Id
    text: str
    event: str = ""
    title: Annotated[str, BeforeValidator(lambda title: title or "")] = ""
    url: str | None = None
    published_at: datetime | None = None


class PlantedError(BaseModel):
    kind: str
    start: int
    end: int
    new: str


class LabelledSentence(BaseModel):
    start: int
    end: int
    label: Literal["confirmed", "partly", "uncovered", "disputed", "none"]
    error: PlantedError | None = None


class Audit(BaseModel):
    id: Id
    sentences: list[LabelledSentence]


Judgement = tuple[Label, str]
"""A verdict, and the words of the article that it judges."""


def plant(text: str, audit: Audit) -> tuple[str, list[LabelledSentence]]:
    """Return the text with the audit's errors planted, and its sentences at their new offsets."""
    moved, growth = [], 0
    for sentence in audit.sentences:
        start = sentence.start + growth
        if error := sentence.error:
            at = error.start + growth
            text = text[:at] + error.new + text[error.end + growth :]
            growth += len(error.new) - (error.end - error.start)
            error = PlantedError(kind=error.kind, start=at, end=at + len(error.new), new=error.new)
        end = sentence.end + growth
        moved.append(LabelledSentence(start=start, end=end, label=sentence.label, error=error))
    return text, moved


def score(audited: Sequence[tuple[Sequence[LabelledSentence], Report]]) -> Figures:
    shares: defaultdict[str, list[bool]] = defaultdict(list)
    false_alarms = false_refutations = 0
    for sentences, report in audited:
        for sentence, judgements in zip(sentences, _by_sentence(sentences, report), strict=True):
            verdicts = {verdict for verdict, _ in judgements}
            is_flagged = not verdicts.isdisjoint(FLAGGED)
            if sentence.label != "none":
                shares["checked"].append(bool(verdicts))
            if error := sentence.error:
                shares["caught"].append(is_flagged)
                shares[f"caught_{error.kind}"].append(is_flagged)
                if is_flagged:
                    planted = Span(error.start, error.end)
                    shares["corrected"].append(any(map(planted.overlaps, _faults(report))))
                supported = [words for verdict, words in judgements if verdict == "supported"]
                shares["endorsed"].append(any(error.new in words for words in supported))
                continue
            if sentence.label != "disputed":
                false_alarms += is_flagged
                false_refutations += "refuted" in verdicts
            if sentence.label == "confirmed":
                shares["corroborated"].append("supported" in verdicts and not is_flagged)
            if "supported" in verdicts:
                shares["unfounded_support"].append(sentence.label in ("uncovered", "none"))
    return {name: share(flags) for name, flags in sorted(shares.items())} | {
        "false_alarms": round(false_alarms / len(audited), 2),
        "false_refutations": round(false_refutations / len(audited), 2),
    }


def _faults(report: Report) -> list[Span]:
    corrections = (sentence.correction for sentence in report.sentences)
    return [Span(found.start, found.end) for found in corrections if found]


def _by_sentence(sentences: Sequence[LabelledSentence], report: Report) -> list[list[Judgement]]:
    """Assign each claim and each judged clause to the labelled sentence that it overlaps most."""
    judged = [(Span(claim.start, claim.end), claim.verdict) for claim in report.claims]
    judged += [
        (Span(sentence.start, sentence.end), sentence.verdict)
        for sentence in report.sentences
        if sentence.verdict
    ]
    found: list[list[Judgement]] = [[] for _ in sentences]
    for span, verdict in judged:
        overlaps = [
            min(span.end, labelled.end) - max(span.start, labelled.start) for labelled in sentences
        ]
        found[overlaps.index(max(overlaps))].append((verdict, span.of(report.text)))
    return found
