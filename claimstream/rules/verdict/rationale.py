"""Explains to an editor a claim's rank, and each step of its reasoning."""

from claimstream.rules.verdict.explanation import counted
from claimstream.schemas.dossiers import Dossier, PassageReading
from claimstream.schemas.readings import Entailment
from claimstream.schemas.verdicts import Verdict

_GROUNDS = {"denial": "calls the claim false", "figures": "gives another figure or date"}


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
