"""Says in plain words how a verdict follows from its evidence."""

from collections.abc import Sequence

from claimstream.identity import source_of
from claimstream.rules.calibration import RELEVANCE
from claimstream.rules.verdict.ruling import Nearest, Ruling
from claimstream.schemas.comparisons import Peer
from claimstream.schemas.dossiers import Dossier, PassageReading, Research
from claimstream.schemas.verdicts import Label, Match, Words

NAMED_SOURCES = 3
READING_MODELS = {"entailer": "NLI model", "parser": "parser"}
"""The models without which no evidence can be read."""


def explain(
    ruling: Ruling, rated: list[tuple[Match, Label]], dossier: Dossier, unsupported: list[Words]
) -> str:
    sentences = [_rating(match) for match, _ in rated[:NAMED_SOURCES]]
    if ruling.true_and_false:
        true, false = ruling.true_and_false
        sentences.append(f"True in part: the evidence supports “{true}” and contradicts “{false}”.")
    elif ruling.supporting or ruling.refuting:
        sentences += _sides(ruling)
    if ruling.cited_by and (ruling.supporting or ruling.refuting):
        sentences.append(
            f"{ruling.cited_by} pointed out a quote, and the NLI model agrees with it."
        )
    missing = [dossier.claim[words.start : words.end] for words in unsupported]
    undecided = _undecided(ruling.nearest, dossier, missing) + _search(dossier.research)
    return " ".join(sentences) or undecided


def _search(research: Research | None) -> str:
    if research is None:
        return ""
    asked = dict.fromkeys(step.provider for step in research.steps if step.provider)
    answered = [name for name in asked if name not in research.degraded]
    note = f" A search of {listed(answered)} did not decide it." if answered else ""
    if research.degraded:
        note += f" Could not search {listed(research.degraded)}."
    return note


def listed(names: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def quoted(phrases: list[str]) -> str:
    return listed([f"“{phrase}”" for phrase in phrases[:NAMED_SOURCES]])


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"


def _rating(match: Match) -> str:
    which = "this claim" if match.relation == "same" else "the opposite claim"
    when = f" in {match.published_at.year}" if match.published_at else ""
    return f"{source_of(match.url) or 'A fact-check'} rated {which} “{match.rating}”{when}."


def _sides(ruling: Ruling) -> list[str]:
    sentences = []
    if ruling.supporting:
        together = ", read together" if ruling.jointly else ""
        sentences.append(f"Supported by {named(ruling.supporting)}{together}.")
    if ruling.refuting:
        best = ruling.refuting[0]
        how = ", read together" if ruling.jointly else ""
        if best.grounds == "denial":
            how = ": the claim is called false there"
        elif best.grounds == "figures":
            how = ": the figures or dates differ"
        sentences.append(f"Contradicted by {named(ruling.refuting)}{how}.")
    return sentences


def _undecided(nearest: Nearest | None, dossier: Dossier, missing: list[str]) -> str:
    if down := [READING_MODELS[role] for role in dossier.missing if role in READING_MODELS]:
        return f"The evidence could not be read, since the {down[0]} is unavailable."
    if rated := [
        match for match in dossier.matches if match.relation != "related" and match.rating
    ]:
        why = "" if rated[0].trusted else ", since its publisher is not a known fact-checker"
        return f"{_rating(rated[0])} That does not settle it{why}."
    if missing := missing or (nearest.lacks if nearest else []):
        return f"The nearest evidence agrees in part, but does not give {quoted(missing)}."
    if nearest:
        way = "towards" if nearest.leaning == "supported" else "against"
        return f"The nearest evidence leans {way} this, but does not settle it."
    near = [reading for reading in dossier.readings if reading.relevance >= RELEVANCE.related]
    if not near and (own := [r for r in dossier.left_out if r.relevance >= RELEVANCE.related]):
        return (
            f"No independent evidence was found. What memory has on this, from {named(own)}, "
            "is this article or another that makes the same claim."
        )
    if not near:
        return "No evidence on this was found in memory."
    if near[0].set_aside:
        return f"The closest evidence {near[0].set_aside}."
    return "Related evidence was found, but it does not settle this."


def name_of(cited: PassageReading | Peer) -> str:
    return cited.source or (f"“{cited.title}”" if cited.title else f"document {cited.document_id}")


def named(cited: Sequence[PassageReading | Peer]) -> str:
    """List the sources in prose, naming copies and one publisher's pages only once."""
    firsts = {one.group: one for one in reversed(cited)}
    *others, last = dict.fromkeys(name_of(one) for one in cited if firsts[one.group] is one)
    if len(others) >= NAMED_SOURCES:
        others, last = others[: NAMED_SOURCES - 1], f"{len(others) + 2 - NAMED_SOURCES} others"
    return listed([*others, last])
