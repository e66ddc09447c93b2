"""Works out what a claim says of several places: a comparison, an overtaking or a rank."""

from dataclasses import replace

from claimstream.rules.statistics import cells, places
from claimstream.rules.statistics.cells import Calculation, Cell, cell
from claimstream.rules.statistics.over_time import gap
from claimstream.rules.statistics.question import Question
from claimstream.rules.statistics.series import Measure, Series, Unit, Unsure

COVERED = 0.85
"""The share of a group's places that must have a figure before a rank can be confirmed."""
OVERTAKING_YEARS = 2
"""To have overtaken another, a place must have been behind it within this many years."""


def comparison(question: Question, ours: Series, theirs: Series, unit: Unit) -> Calculation:
    if question.timing.base or question.timing.months_back or question.level or question.origin:
        raise Unsure("the claim compares both places and periods")
    period = cells.period_asked(question, ours)
    return gap(question, cell(theirs, period, unit), cell(ours, period, unit), unit)


def overtaking(question: Question, ours: Series, theirs: Series, unit: Unit) -> Calculation:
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


def rank(question: Question, measure: Measure, named: list[str]) -> Calculation:
    members = {
        member.place.key: member for member in measure.series if member.place.kind != "group"
    }
    subjects = [key for key in named if key in members]
    if len(subjects) != 1 or len(members) < 3:
        raise Unsure("it is not clear which place the claim ranks, and among which")
    ranked_series, unit = members[subjects[0]], measure.unit
    group = _group(
        ranked_series, members, [key for key in named if key not in members], measure.title
    )
    ours = cell(ranked_series, cells.period_asked(question, ranked_series), unit)
    ranked = sorted(
        (
            Cell(series, ours.period, series.cells[ours.period])
            for key, series in members.items()
            if key in group and ours.period in series.cells
        ),
        key=lambda entry: -question.direction * entry.value,
    )
    if ranked_series.place.key not in group or ours.period not in ranked_series.cells:
        raise Unsure(f"{ranked_series.place.name} cannot be ranked in that group and period")
    ahead = [entry for entry in ranked if (entry.value - ours.value) * question.direction > 0]
    tied = sum(entry.value == ours.value for entry in ranked)
    holds = any(len(ahead) + step in question.ranks for step in range(1, tied + 1))
    needed = places.sizeable(group) if ranked_series.place.kind == "country" else group
    present = len(needed & {entry.series.place.key for entry in ranked})
    # Missing places could only push this place further down. So a rank that is already too low
    # stands, but any other needs figures for most of the group.
    if len(ahead) < question.ranks[-1] and present < COVERED * len(needed):
        raise Unsure(f"the table has too few of the places for {ours.period}")
    others = [entry for entry in ranked if entry.series is not ranked_series]
    shown = [others[0], *ahead[1:][-1:]]
    extreme = "highest" if question.direction > 0 else "lowest"
    instead = f"number {len(ahead) + 1} of {len(ranked)}"
    beside = ", and ".join(
        f"{other.series.place.name} had {unit.show(other.value)}" for other in shown
    )
    working = (
        f"In {ours.period}, {ranked_series.place.name} had {unit.show(ours.value)}: {instead}, "
        f"counting from the {extreme}. {beside}."
    )
    calculation = Calculation(holds, [ours, *shown], working, instead=instead)
    if holds and question.level:
        at_level = cells.is_level(ours, question.level, unit)
        return replace(
            calculation, holds=at_level, fault=question.level, instead=unit.show(ours.value)
        )
    return calculation


def _group(own: Series, members: dict[str, Series], scope: list[str], title: str) -> frozenset[str]:
    """Return the keys of the places among which `own` is ranked. Raises Unsure."""
    if own.place.kind == "part":
        if not set(scope) <= {mention.key for mention in places.mentioned(title)}:
            raise Unsure("the claim ranks it among places that the table does not have")
        return frozenset(key for key, series in members.items() if series.place.kind == "part")
    if len(scope) > 1 or not set(scope) <= places.groups().keys():
        raise Unsure("it is not known which countries that group has")
    return places.groups()[scope[0] if scope else places.WORLD]
