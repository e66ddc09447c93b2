"""Says in plain words how a verdict follows from its evidence, step by step, and why it ranks."""

from collections.abc import Sequence

from claimstream.identity import source_of
from claimstream.rules.calibration import RELEVANCE
from claimstream.rules.verdict.ruling import Nearest, Ruling
from claimstream.schemas.dossiers import Dossier, PassageReading, Research
from claimstream.schemas.readings import Entailment, Peer
from claimstream.schemas.verdicts import Label, Match, Verdict, Words

NAMED_SOURCES = 3
READING_MODELS = {"entailer": "NLI model", "parser": "parser"}
"""The models without which no evidence can be read."""

_GROUNDS = {"denial": "calls the claim false", "figures": "gives another figure or date"}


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


def why_ranked(
    verdict: Verdict | None,
    worth: float | None,
    sightings: int,
    outlets: int,
    disputes: int,
    repeated_by: str | None = None,
) -> str:
    reasons = [f"{counted(disputes, 'dispute')} from readers"] if disputes else []
    if repeated_by:
        reasons.append(f"Repeated by {repeated_by} since its review")
    if verdict and verdict.review and verdict.review.flagged:
        reasons.append("Contrary evidence came after its review")
    if verdict and verdict.correction and outlets:
        reasons.append("Outlets disagree" if verdict.verdict == "mixed" else "Sources differ")
    else:
        reasons.append("Asked directly" if worth is None else f"{worth:.0%} check-worthy")
    if outlets:
        # An outlet that reports the fact counts, though it was no key claim there.
        reasons.append(
            f"{counted(max(sightings, outlets), 'sighting')} in {counted(outlets, 'outlet')}"
        )
    elif sightings > 1:
        reasons.append(counted(sightings, "sighting"))
    return " · ".join(reasons)


def steps(dossier: Dossier) -> list[str]:
    lines = [f"Searched memory, and read {counted(len(dossier.readings), 'passage')} closely."]
    if table := dossier.table:
        lines.append(f"Read the table “{table.evidence.title}”. {table.evidence.working}")
    lines += [f"{_name(reading)} {_stance(reading)}." for reading in dossier.readings]
    if dossier.together and len(dossier.together.passage_ids) > 1:
        several = counted(len(dossier.together.passage_ids), "passage")
        lines.append(f"Read as one, {several} gave: {_chances(dossier.together)}.")
    lines += [f"On the part “{part.statement}”: {_chances(part)}." for part in dossier.parts]
    if dossier.second_opinion:
        lines.append(f"A larger model's second opinion: {_chances(dossier.second_opinion)}.")
    lines += [
        f"An earlier fact-check rated the {match.relation} claim “{match.rating}”."
        for match in dossier.matches
        if match.relation != "related"
    ]
    for vote in dossier.llm_votes.votes if dossier.llm_votes else ():
        valid = sum(citation.model == vote.model for citation in dossier.citations)
        lines.append(f"{vote.model} voted {vote.verdict}, with {counted(valid, 'valid citation')}.")
    lines += [f"{failure.model} failed: {failure.message}." for failure in dossier.diagnostics]
    searched = [step.summary for step in dossier.research.steps] if dossier.research else []
    return searched + list(dict.fromkeys(lines))


def _name(reading: PassageReading) -> str:
    where = f" ({reading.source})" if reading.source else ""
    return f"“{reading.title}”{where}" if reading.title else f"A passage{where}"


def _stance(reading: PassageReading) -> str:
    if reading.own:
        return "is, or copies, an article that makes the claim, so it is not independent"
    if reading.set_aside:
        return f"was set aside: it {reading.set_aside}"
    if reading.side == "supports" and reading.lacks:
        return f"gave {_chances(reading)}, but lacks {', '.join(reading.lacks)}"
    if reading.grounds:
        return _GROUNDS[reading.grounds]
    if not reading.supports + reading.refutes:
        return "was read only with the others"
    return f"gave: {_chances(reading)}"


def _chances(stance: Entailment) -> str:
    return f"{stance.supports:.0%} for, {stance.refutes:.0%} against"
