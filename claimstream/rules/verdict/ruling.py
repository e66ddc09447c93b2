"""Decides what a dossier's passages show. The model gives chances, and these rules bound it."""

from typing import NamedTuple

from claimstream.rules.evidence.scope import ANOTHER_SUBJECT
from claimstream.rules.evidence.stance import PLAINLY_RELEVANT
from claimstream.rules.linear import Linear
from claimstream.rules.verdict.signals import counted, signals, strength
from claimstream.schemas.dossiers import Dossier, JointReading, Reading, Side, Wording
from claimstream.schemas.verdicts import Label

LEAST_STANCE = 0.05
"""Whatever the model expects, some quote must lean the verdict's way at least this much."""
MOST_RISK = 0.28
"""A claim is not called refuted while its chance of being supported is above this."""
FIRM_STANCE = 0.9


class Ruling(NamedTuple):
    label: Label
    confidence: float
    supporting: list[Reading]
    refuting: list[Reading]
    signals: dict[str, float]
    disputed: bool = False
    jointly: bool = False
    """No one passage decides, and the quotes were read as one."""
    true_and_false: tuple[str, str] | None = None
    cited_by: str | None = None
    """The LLM that pointed out the quote on which the ruling turns."""


def rule(claim: str, dossier: Dossier, model: Linear) -> Ruling:
    found = signals(claim, dossier)
    if mixed := _conflict(claim, dossier, model) or _true_in_part(dossier):
        return mixed._replace(signals=found)
    # The verdict is chosen as if the wording were plain. Wording only moves the confidence.
    plainly = signals(claim, dossier.model_copy(update={"wording": Wording()}))
    label = _likeliest(model.predict(plainly))
    chances = model.predict(found)
    if label != "unverified":
        side: Side = "supports" if label == "supported" else "refutes"
        quotes, jointly = _quotes(side, dossier)
        if quotes and not (label == "supported" and _has_open_part(dossier)):
            sides = (quotes, []) if label == "supported" else ([], quotes)
            return Ruling(label, chances[label], *sides, found, jointly=jointly)
    return Ruling("unverified", chances.get("unverified", 0.0), [], [], found)


def _likeliest(chances: dict[str, float]) -> Label:
    labels: tuple[Label, ...] = ("unverified", "supported", "refuted")
    label = max(labels, key=lambda label: chances.get(label, 0))
    return "unverified" if label == "refuted" and chances.get("supported", 0) > MOST_RISK else label


def _quotes(side: Side, dossier: Dossier) -> tuple[list[Reading], bool]:
    """The passages that take the side, strongest first, and whether they only do so together."""
    readings = counted(dossier)
    ranked = sorted(readings, key=lambda one: -strength(one, side, readings))
    taking = [one for one in ranked if getattr(one, side) > 0.5]
    if plain := [one for one in taking if strength(one, side, readings) > -1]:
        return plain, False
    leaning = [one for one in ranked if getattr(one, side) >= LEAST_STANCE][:1]
    alone = getattr(leaning[0], side) if leaning else LEAST_STANCE
    joint = max(dossier.joint_readings, key=lambda one: getattr(one, side), default=None)
    if joint and getattr(joint, side) >= alone:
        members = _members(joint, dossier)
        members = [one for one in members if one.set_aside != ANOTHER_SUBJECT] or members[:1]
        return members, len(members) > 1
    return leaning, False


def _has_open_part(dossier: Dossier) -> bool:
    whole = max((one.supports for one in dossier.joint_readings), default=1)
    return whole < 0.5 and any(part.supports < LEAST_STANCE for part in dossier.parts)


def _conflict(claim: str, dossier: Dossier, model: Linear) -> Ruling | None:
    """Two independent sources, each of which would settle the claim if it stood alone."""
    plain = [one for one in counted(dossier) if one.relevance >= PLAINLY_RELEVANT]
    supporting = [one for one in plain if one.supports >= FIRM_STANCE]
    refuting = [
        one
        for one in plain
        if one.refutes >= FIRM_STANCE
        and one.mutual > 0.5
        and any(other.group != one.group for other in supporting)
    ]
    if not refuting:
        return None
    alone = [
        model.predict(signals(claim, Dossier(readings=side, wording=dossier.wording))).get(label, 0)
        for side, label in ((supporting, "supported"), (refuting, "refuted"))
    ]
    return Ruling("mixed", alone[0] * alone[1], supporting, refuting, {}, disputed=True)


def _true_in_part(dossier: Dossier) -> Ruling | None:
    true = max(dossier.parts, key=lambda part: part.supports, default=None)
    false = max(dossier.parts, key=lambda part: part.refutes, default=None)
    if not (true and false and min(true.supports, false.refutes) >= FIRM_STANCE):
        return None
    members = _members(true, dossier)
    refuting = [one for one in members if one.refutes > 0.5] or members
    supporting = [one for one in members if one not in refuting]
    parts = true.statement, false.statement
    return Ruling("mixed", 0.5, supporting, refuting, {}, true_and_false=parts)


def _members(joint: JointReading, dossier: Dossier) -> list[Reading]:
    by_id = {one.passage_id: one for one in dossier.readings}
    return [by_id[passage_id] for passage_id in joint.passage_ids]
