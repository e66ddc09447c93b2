"""Sums a dossier up as signals for the verdict model, and bounds the chances that it gives.

They are few, and none says what a claim is about, so that the model carries over to other subjects.
"""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from claimstream.identity import page_key
from claimstream.rules.calibration import RELEVANCE, STANCES, VERDICTS
from claimstream.rules.evidence.scope import ANOTHER_SUBJECT
from claimstream.rules.linear import LOGIT_LIMIT, Linear, logit
from claimstream.schemas.dossiers import Dossier, JointReading, PassageReading
from claimstream.schemas.readings import Side
from claimstream.schemas.verdicts import Label, Leaning

FEATURE_SET = 3

_NAMES: dict[Side, str] = {"supports": "support", "refutes": "refutation"}

_SIDES: dict[Leaning, Side] = {"supported": "supports", "refuted": "refutes"}
_ROW = re.compile(r"- [^:\n]{1,60}: ")


def readings_with_stance(dossier: Dossier) -> list[PassageReading]:
    """The readings that take any stance at all, most relevant first."""
    read = [r for r in dossier.readings if r.supports + r.refutes > 0 and not r.set_aside]
    return sorted(read, key=lambda reading: -reading.relevance)


def strength(reading: PassageReading, side: Side, readings: Sequence[PassageReading]) -> float:
    behind = max(other.relevance for other in readings) - reading.relevance
    return logit(getattr(reading, side)) - RELEVANCE.cost * behind


def signals(dossier: Dossier) -> dict[str, float]:
    readings, opinion = readings_with_stance(dossier), dossier.second_opinion
    relevances = [read.relevance for read in (*readings, opinion) if read]
    found = {
        "relevance": max(relevances, default=RELEVANCE.minimum),
        "vague_subject": dossier.has_vague_subject,
        "style_fake": dossier.wording.style_fake,
        "manipulation": dossier.wording.manipulation,
    }
    for side, name in _NAMES.items():
        found[name] = max([-LOGIT_LIMIT, *(strength(one, side, readings) for one in readings)])
        for step, joint in (("together", dossier.together), ("second", opinion)):
            if joint:
                found[f"{name}_{step}"] = logit(getattr(joint, side))
    return {name: round(float(value), 3) for name, value in found.items()}


def features(found: Mapping[str, float]) -> dict[str, float]:
    """Return the signals that the verdict model reads. Wording is shown, but decides nothing.

    Each further reading makes the earlier signals count for less, so each step has its own weights.
    """
    step = next((step for step in ("second", "together") if f"support_{step}" in found), "alone")
    evidence = {name: found[name] for name in found.keys() - {"style_fake", "manipulation"}}
    return {f"{step} {name}": value for name, value in (evidence | {"bias": 1}).items()}


class Nearest(NamedTuple):
    """Evidence that points one way, too weakly to decide."""

    leaning: Leaning
    reading: PassageReading
    lacks: list[str]


class Ruling(NamedTuple):
    label: Label
    confidence: float
    supporting: list[PassageReading]
    refuting: list[PassageReading]
    signals: dict[str, float]
    disputed: bool = False
    jointly: bool = False
    """No one passage decides, and the quotes were read as one."""
    true_and_false: tuple[str, str] | None = None
    cited_by: str | None = None
    """The LLM that pointed out the quote on which the ruling turns."""
    nearest: Nearest | None = None


class Quotes(NamedTuple):
    readings: list[PassageReading]
    jointly: bool = False


def rule(dossier: Dossier, model: Linear) -> Ruling:
    found = signals(dossier)
    if mixed := _conflict(dossier) or _true_in_part(dossier):
        return mixed._replace(signals=found)
    chances = model.predict(features(found))
    label = max(_SIDES, key=lambda label: chances.get(label, 0))
    quotes, jointly = _quotes(_SIDES[label], dossier)
    least_chance = _least_chance(label, quotes)
    lacks = _lacking(quotes) if label == "supported" else []
    is_whole = label == "refuted" or not (lacks or _has_open_part(dossier))
    if quotes and is_whole and chances.get(label, 0) >= least_chance:
        sides = (quotes, []) if label == "supported" else ([], quotes)
        return Ruling(label, chances[label], *sides, found, jointly=jointly)
    leans = quotes and chances.get(label, 0) >= VERDICTS.leaning
    nearest = Nearest(label, quotes[0], lacks) if leans else None
    return Ruling("unverified", chances.get("unverified", 0.0), [], [], found, nearest=nearest)


def is_settled(dossier: Dossier, model: Linear) -> bool:
    """Whether the verdict on independent evidence is so sure that more reading would not pay."""
    ruling = rule(dossier.independent(), model)
    return ruling.label in _SIDES and ruling.confidence >= VERDICTS.settled


def _lacking(readings: list[PassageReading]) -> list[str]:
    """The claim's names, figures and dates that none of them accounts for."""
    first = readings[0].lacks if readings else []
    return [detail for detail in first if all(detail in reading.lacks for reading in readings)]


def _least_chance(label: Leaning, quotes: list[PassageReading]) -> float:
    if label == "refuted":
        return VERDICTS.refuted
    is_a_row = bool(quotes and _ROW.match(quotes[0].quote))
    return VERDICTS.supported_by_a_row if is_a_row else VERDICTS.supported


def _quotes(side: Side, dossier: Dossier) -> Quotes:
    """The passages that take the side, the deciding one first. There may be none."""
    readings = readings_with_stance(dossier)
    ranked = sorted(readings, key=lambda reading: -strength(reading, side, readings))
    taking = [reading for reading in ranked if reading.side == side]
    plain = [taken for taken in taking if strength(taken, side, readings) > VERDICTS.least_strength]
    joints = sorted(dossier.joint_readings, key=lambda joint: -getattr(joint, side))
    together = [_together(joint, side, dossier) for joint in joints if joint.side == side]
    options = [Quotes(plain), *together]
    if side == "supports":
        options.insert(0, Quotes([reading for reading in plain if not reading.lacks]))
        options.sort(key=lambda option: bool(_lacking(option.readings)))
    return next((option for option in options if option.readings), Quotes(taking[:1]))


def _has_open_part(dossier: Dossier) -> bool:
    whole = max((joint.supports for joint in dossier.joint_readings), default=1)
    return whole < STANCES.likely and any(
        part.supports < STANCES.unlikely for part in dossier.parts
    )


def _conflict(dossier: Dossier) -> Ruling | None:
    """Rule "mixed" if one source states the claim and another contradicts that very statement."""
    near = [reading for reading in dossier.readings if reading.relevance >= RELEVANCE.related]
    supporting = [r for r in near if r.supports >= STANCES.clear and not (r.lacks or r.set_aside)]
    refuting = [
        reading
        for reading in near
        if _contests(reading) and any(_are_apart(reading, other) for other in supporting)
    ]
    if not refuting:
        return None
    supporting.sort(key=lambda reading: -reading.supports)
    refuting.sort(key=lambda reading: -reading.refutes)
    return Ruling("mixed", VERDICTS.mixed, supporting, refuting, {}, disputed=True)


def _contests(reading: PassageReading) -> bool:
    """Whether the reading firmly contradicts the claim, or calls it a hoax, and is on its point.

    That a lake is salty contradicts nothing that is said of whom it supplies.
    """
    is_firm = reading.refutes >= STANCES.clear
    is_on_point = reading.coverage >= VERDICTS.conflict_coverage or reading.grounds is not None
    doubts = reading.calls_it_a_hoax and reading.relevance >= RELEVANCE.strong
    return is_on_point and ((is_firm and not reading.set_aside) or doubts)


def _are_apart(first: PassageReading, other: PassageReading) -> bool:
    """Whether the readings are from different pages.

    Two pages of one publisher may disagree too, as an encyclopedia's often do.
    """
    pages = [page_key(reading.url) or reading.document_id for reading in (first, other)]
    return pages[0] != pages[1]


def _true_in_part(dossier: Dossier) -> Ruling | None:
    true = max(dossier.parts, key=lambda part: part.supports, default=None)
    false = max(dossier.parts, key=lambda part: part.refutes, default=None)
    if not (true and false and true.side == "supports" and false.refutes >= STANCES.clear):
        return None
    members = _members(true, "refutes", dossier)
    refuting = [reading for reading in members if reading.side == "refutes"] or members
    supporting = [reading for reading in members if reading not in refuting]
    parts = true.statement, false.statement
    return Ruling("mixed", VERDICTS.mixed, supporting, refuting, {}, true_and_false=parts)


def _members(joint: JointReading, side: Side, dossier: Dossier) -> list[PassageReading]:
    """Return the passages of a joint reading, starting with the nearest to deciding alone."""
    by_id = {reading.passage_id: reading for reading in dossier.readings}
    members = [by_id[passage_id] for passage_id in joint.passage_ids]
    needed = [
        member for member in members if member.set_aside != ANOTHER_SUBJECT or side == "supports"
    ]
    return sorted(
        needed or members[:1],
        key=lambda member: (bool(member.set_aside), -getattr(member, side) - member.coverage),
    )


def _together(joint: JointReading, side: Side, dossier: Dossier) -> Quotes:
    """Return a joint reading's quotes, without any passage that alone takes the other side."""
    members = [member for member in _members(joint, side, dossier) if member.side in (side, None)]
    return Quotes(members, jointly=len(members) > 1)
