"""Works out what a claim says of several places: a comparison, an overtaking or a rank."""

from dataclasses import replace

from claimstream.rules.statistics import cells, places
from claimstream.rules.statistics.cells import Cell, Sum, cell
from claimstream.rules.statistics.over_time import gap
from claimstream.rules.statistics.question import Question
from claimstream.rules.statistics.series import Measure, Series, Unit, Unsure

COVERED = 0.85
"""The share of a group that must have a figure, for a rank in it to be borne out."""
OVERTAKING_YEARS = 2
"""How lately one place must have been behind the other."""


def comparison(question: Question, ours: Series, theirs: Series, unit: Unit) -> Sum:
    if question.timing.base or question.timing.months_back or question.level or question.origin:
        raise Unsure("the claim compares both places and periods")
    period = cells.period_asked(question, ours)
    return gap(question, cell(theirs, period, unit), cell(ours, period, unit), unit)


def overtaking(question: Question, ours: Series, theirs: Series, unit: Unit) -> Sum:
    after = comparison(question, ours, theirs, unit)
    if not after.holds or not question.timing.at:
        return after
    for years in range(1, OVERTAKING_YEARS + 1):
        period = cells.before(after.cells[0].period, 12 * years)
        earlier = gap(question, cell(theirs, period, unit), cell(ours, period, unit), unit)
        both = replace(
            after, cells=earlier.cells + after.cells, working=f"{earlier.working} {after.working}"
        )
        if not earlier.holds:
            return both
    return replace(both, holds=False, instead=f"already ahead in {period}")


def rank(question: Question, measure: Measure, named: list[str]) -> Sum:
    members = {s.place.key: s for s in measure.series if s.place.kind != "group"}
    subjects = [key for key in named if key in members]
    if len(subjects) != 1 or len(members) < 3:
        raise Unsure("it is not clear which place the claim ranks, and among which")
    own, unit = members[subjects[0]], measure.unit
    group = _group(own, members, [key for key in named if key not in members], measure.title)
    ours = cell(own, cells.period_asked(question, own), unit)
    ranked = sorted(
        (
            Cell(series, ours.period, series.cells[ours.period])
            for key, series in members.items()
            if key in group and ours.period in series.cells
        ),
        key=lambda one: -question.direction * one.value,
    )
    if own.place.key not in group or ours.period not in own.cells:
        raise Unsure(f"{own.place.name} cannot be ranked in that group and period")
    ahead = [one for one in ranked if (one.value - ours.value) * question.direction > 0]
    tied = sum(one.value == ours.value for one in ranked)
    holds = any(len(ahead) + step in question.ranks for step in range(1, tied + 1))
    needed = places.sizeable(group) if own.place.kind == "country" else group
    present = len(needed & {one.series.place.key for one in ranked})
    # More places could only push it further down.
    if len(ahead) < question.ranks[-1] and present < COVERED * len(needed):
        raise Unsure(f"the table has too few of the places for {ours.period}")
    others = [one for one in ranked if one.series is not own]
    shown = [others[0], *ahead[1:][-1:]]
    extreme = "highest" if question.direction > 0 else "lowest"
    instead = f"number {len(ahead) + 1} of {len(ranked)}"
    beside = ", and ".join(f"{c.series.place.name} had {unit.show(c.value)}" for c in shown)
    working = (
        f"In {ours.period}, {own.place.name} had {unit.show(ours.value)}: {instead}, counting "
        f"from the {extreme}. {beside}."
    )
    found = Sum(holds, [ours, *shown], working, instead=instead)
    if holds and question.level:
        at_level = cells.is_level(ours, question.level, unit)
        return replace(found, holds=at_level, fault=question.level, instead=unit.show(ours.value))
    return found


def _group(own: Series, members: dict[str, Series], scope: list[str], title: str) -> frozenset[str]:
    if own.place.kind == "part":
        if not set(scope) <= {mention.key for mention in places.mentioned(title)}:
            raise Unsure("the claim ranks it among places that the table does not have")
        return frozenset(key for key, series in members.items() if series.place.kind == "part")
    if len(scope) > 1 or not set(scope) <= places.groups().keys():
        raise Unsure("it is not known which countries that group has")
    return places.groups()[scope[0] if scope else places.WORLD]
