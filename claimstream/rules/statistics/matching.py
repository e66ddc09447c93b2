"""Decides whether a measure is the very one that a claim is about, and is defined as it means."""

import re
from dataclasses import dataclass, replace

from claimstream.rules.statistics import places, terms
from claimstream.rules.statistics.cells import Calculation, Cell, is_level, within
from claimstream.rules.statistics.question import Question
from claimstream.rules.statistics.series import CURRENCIES, Measure, Period, Place, Unsure
from claimstream.rules.statistics.terms import ADULT, DOLLARS, GDP, GROWTH, NOMINAL, PER_HEAD, REAL
from claimstream.text.numbers.figures import Figure
from claimstream.text.parsed import ParsedClaim
from claimstream.text.words import WORD, stem

_BRACKETS = re.compile(r"\([^()]*\)|\[[^\[\]]*\]")
_BREAKDOWN = re.compile(r"\bby [\w ]+$")
_PARTICIPLE = re.compile(r"(?<=\w )(?:generat|produc|record|report|measur)ed\b")
_WHOLE = re.compile(
    r"\b(?:towns|cities|counties|districts|provinces|regions|areas|boroughs)\b"
    r"(?: (?:of|in) [A-Z]\w+)?|\bin [A-Z]\w+$"
)
_COUNTING = re.compile(r"\b(?:number|fewer|more (?!than)|jobs)\b", re.IGNORECASE)
_SHARE = re.compile(r"\b(?:rates?|share|proportion|percentage)\b", re.IGNORECASE)

NATIONAL_RATE = 2
"""A country's own count of the jobless may be up to this many times the harmonised survey's."""
WITHIN_A_YEAR = 0.3
"""The share by which a monthly rate may stray from its year's average."""

_SHORTFALL = {"deficit", "balanc", "loss"}
_MODELLED = re.compile(r"\bmodell?ed\b", re.IGNORECASE)
_HARMONISED = re.compile(r"harmoni[sz]ed|\bILO\b|15[-–]74", re.IGNORECASE)
_RELATIVE = re.compile(r"anomal(?:y|ies)|\d{4} ?= ?100", re.IGNORECASE)
_THOUSAND = re.compile(r"(?<!per )\b1[ ,.]?000\b|\b10(?:\^3|³)|\bk\b", re.IGNORECASE)
_AVERAGE = re.compile(r"\baverag", re.IGNORECASE)


@dataclass(frozen=True)
class Fit:
    question: Question
    """The question, restated for this measure: on a table of inflation, a price rise is a value."""
    places: list[str]
    doubt: str | None
    """If set, the reason why this measure may support the claim but may not refute it."""


def is_near(claim: ParsedClaim, measure: Measure) -> bool:
    """Return whether the measure shares a term with the claim, other than a mere qualifier."""
    measure_terms = terms.terms_in(_without_places(f"{measure.title}, {measure.label}"))
    return bool((measure_terms - terms.QUALIFIERS - {REAL}) & _topic(claim.text))


def is_named(claim: ParsedClaim, measure: Measure) -> bool:
    """Return whether the claim has all of the measure's name, and is not of another unit."""
    said = terms.terms_in(claim.text) | {REAL, NOMINAL, DOLLARS, ADULT}
    title = _BREAKDOWN.sub("", _BRACKETS.sub("", _without_places(measure.title)).strip())
    phrases = [terms.terms_in(one) for one in re.split(r"[,;:] | and (?!over)", title)]
    label = terms.terms_in(_without_places(_BRACKETS.sub("", measure.label)))
    has_title = any(phrase - terms.QUALIFIERS - {REAL} and phrase <= said for phrase in phrases)
    is_rate = measure.unit.kind == "percent" or bool(_SHARE.search(measure.name.partition("(")[0]))
    wants_rate = bool(re.search(r"\brates?\b", claim.text))
    return has_title and label <= said and (is_rate or not wants_rate)


def is_a_namesake(claim: str, place: Place) -> bool:
    """Return whether the claim calls a country a state, as it may Georgia."""
    is_called_a_part = re.search(r"(?<!member )\b(?:state|province)\b", claim)
    return bool(is_called_a_part) and place.kind == "country" and place.key in places.namesakes()


def fit(claim: ParsedClaim, question: Question, measure: Measure) -> Fit:
    """Match the claim to the measure. Raises Unsure if they differ in subject or in unit."""
    rest = question.rest
    for term in terms.glossary_terms(rest):
        rest = terms.blanked(rest, term.span)
    named = places.mentioned(rest, {series.place.key for series in measure.series})
    for mention in named:
        rest = terms.blanked(rest, mention.span)
    measure_terms = terms.terms_in(f"{measure.title}, {measure.label}, {measure.heading}")
    topic = {meaning for term in terms.glossary_terms(question.rest) for meaning in term.meanings}
    unknown = _unknown_words(claim, rest, measure_terms | terms.terms_in(str(measure.unit)))
    topic |= terms.terms_in(rest) & measure_terms
    is_implied = not topic and _is_of_people(claim.text)
    if is_implied:
        topic = {terms.POPULATION}
    if lacking := [word for word, is_minor in unknown if is_implied or not is_minor]:
        raise Unsure(f"the table says nothing of “{lacking[0]}”")
    question, topic = _for_growth(question, topic, measure_terms)
    keys = list(dict.fromkeys(mention.key for mention in named))
    if any(
        one.place.key in keys and is_a_namesake(claim.text, one.place) for one in measure.series
    ):
        raise Unsure("the table is of a country with that name")
    is_of_a_part = any(
        series.place.kind == "part" and series.place.key in keys for series in measure.series
    )
    whole = terms.terms_in(" ".join(_WHOLE.findall(measure.title))) if is_of_a_part else set()
    _require_same_measure(topic, measure_terms, whole, measure, claim.text)
    _require_same_unit(question, measure, claim.text)
    doubt = f"“{unknown[0][0]}” may mean something else" if unknown else None
    return Fit(question, keys, doubt or _doubt_of_prices(question, topic, measure_terms, measure))


def _topic(text: str) -> set[str]:
    return terms.terms_in(text) | ({terms.POPULATION} if _is_of_people(text) else set())


def _is_of_people(text: str) -> bool:
    names = (mention.span.of(text) for mention in places.mentioned(text))
    has_nationals = any(name.endswith(("ans", "ons", "ards")) for name in names)
    return has_nationals or not terms.PEOPLE.isdisjoint(map(stem, WORD.findall(text)))


def _unknown_words(claim: ParsedClaim, rest: str, known: set[str]) -> list[tuple[str, bool]]:
    """List the claim's words that the measure does not account for.

    Each comes with whether it is a verb or an adverb, since those seldom change what is measured.
    """
    parts = {word.idx + claim.sentences[0].span.start: word.pos_ for word in claim.words}
    return [
        (word[0], parts.get(word.start()) in ("VERB", "ADV"))
        for word in WORD.finditer(rest)
        if (word[0].isdigit() or not terms.is_general(word[0])) and stem(word[0]) not in known
    ]


def _for_growth(
    question: Question, topic: set[str], measure_terms: set[str]
) -> tuple[Question, set[str]]:
    """Restate the question if either the claim or the measure, but not both, is a growth rate."""
    level, size, timing = question.level, question.size, question.timing
    is_one_period = not timing.base and timing.months_back in (None, 12)
    if (
        GROWTH in measure_terms - topic
        and question.operation == "change"
        and is_one_period
        and not level
    ):
        size = size or Figure(0, 0, "percent", 1e-9, float("inf"))
        low, high = sorted(end * question.direction for end in (size.low, size.high))
        as_value = replace(question, operation="value", size=None, direction=0)
        return replace(as_value, level=replace(size, low=low, high=high)), topic | {GROWTH}
    if (
        GROWTH in topic - measure_terms
        and question.operation == "value"
        and level
        and level.low >= 0
    ):
        as_change = replace(question, operation="change", level=None, size=level, direction=1)
        if timing.at and timing.at.period.frequency == "month":
            as_change = replace(as_change, timing=replace(timing, months_back=12))
        return as_change, topic - {GROWTH}
    return question, topic


def _require_same_measure(
    topic: set[str], measure_terms: set[str], whole: set[str], measure: Measure, claim: str
) -> None:
    """Raise Unsure unless the claim and the measure account for each other's terms.

    `whole` holds the terms for what the claim's place is a part of, which the claim need not say.
    """
    implied = {ADULT} if topic & terms.LABOUR else set()
    if measure.unit.kind in CURRENCIES and REAL not in measure_terms:
        implied |= {NOMINAL, DOLLARS} if measure.unit.kind == "$" else {NOMINAL}
    if re.search(r"\b(?:average|typical|each)\b", claim, re.IGNORECASE):
        implied |= measure_terms & {PER_HEAD}
    if _SHARE.search(claim):
        implied |= measure_terms & {terms.PER_MANY}
    if extra := topic - measure_terms - implied:
        raise Unsure(f"the table is not of {_spelled(extra)}")
    said = topic | implied | whole | {REAL, NOMINAL, DOLLARS}
    label = terms.terms_in(_BRACKETS.sub("", measure.label))
    if len(measure.series) == 1:
        # A column may name the table's own place: "Job vacancies; Australia; Private".
        label -= terms.terms_in(measure.series[0].place.name)
    title = _BREAKDOWN.sub("", _BRACKETS.sub("", _without_places(measure.title)).strip())
    title = _PARTICIPLE.sub("", title)
    # A title may list several things, and the claim need be of only one.
    phrases = [terms.terms_in(phrase) for phrase in re.split(r"[,;:] | and (?!over)", title)]
    touched = [phrase for phrase in phrases if (phrase - terms.QUALIFIERS) & topic]
    # The column "Net migration" says all that is needed of "Long-term international migration".
    needed = set[str]().union(*(phrase for phrase in touched if not _refines(label, phrase)))
    if topic - {terms.POPULATION} and _is_of_people(claim):
        needed.discard(terms.POPULATION)
    if missing := (label | needed | (measure_terms & terms.QUALIFIERS)) - said:
        raise Unsure(f"the table is of {_spelled(missing)}, and the claim does not say so")
    # A label such as "% of the population" says what the measure is a share of, and not what it is.
    is_named = label - terms.QUALIFIERS and not measure.label.startswith("%")
    if not touched and not is_named:
        raise Unsure("the claim does not name the table's measure")


def _refines(label: set[str], phrase: set[str]) -> bool:
    return bool(label & phrase and label - phrase - terms.QUALIFIERS)


def _require_same_unit(question: Question, measure: Measure, claim: str) -> None:
    kind = measure.unit.kind
    allowed = {kind, "count"} if measure.unit.name else {kind}
    sizes = allowed | {"percent"} | ({"points"} if kind == "percent" else set())
    levels = [figure for figure in (question.level, question.origin) if figure]
    is_other = any(figure.kind not in allowed for figure in levels)
    is_other |= question.size is not None and question.size.kind not in sizes
    if not levels:
        is_share = bool(_SHARE.search(claim))
        is_rate = kind == "percent" or bool(_SHARE.search(measure.name.partition("(")[0]))
        is_other |= (is_share and not is_rate) or (
            kind == "percent" and not is_share and bool(_COUNTING.search(claim))
        )
    if is_other:
        raise Unsure("the table is in another unit")


def _doubt_of_prices(
    question: Question, topic: set[str], measure_terms: set[str], measure: Measure
) -> str | None:
    if measure.unit.kind not in CURRENCIES or topic & {REAL, NOMINAL, DOLLARS}:
        return None
    has_amount = any(
        figure and figure.kind in CURRENCIES for figure in (question.level, question.size)
    )
    if REAL in measure_terms:
        return "the table is in real terms" if has_amount else None
    is_over_time = question.operation in ("change", "trend", "record") and not has_amount
    has_two_places = len(places.mentioned(question.rest)) > 1
    is_of_growth = GDP in measure_terms and is_over_time and not has_two_places
    return "the table is not adjusted for inflation" if is_of_growth else None


def _without_places(title: str) -> str:
    bare = title
    for term in terms.glossary_terms(title):
        bare = terms.blanked(bare, term.span)
    for mention in places.mentioned(bare):
        title = terms.blanked(title, mention.span)
    return title


def _spelled(found: set[str]) -> str:
    return f"“{min(found).replace('_', ' ')}”"


def doubt(claim: str, question: Question, measure: Measure, worked: Calculation) -> str | None:
    """Return why the claim may be true by another definition, although the table has it false."""
    described = f"{measure.name}, {measure.heading}"
    subject, level = terms.terms_in(described), question.level
    is_a_rate = measure.unit.kind == "percent"
    if measure.supports_only:
        return "the table's definition may not be the speaker's"
    if _MODELLED.search(described) and not _MODELLED.search(claim):
        return "the table is a model's estimate, and not the official figure"
    if level and not is_a_rate and _RELATIVE.search(described):
        return "the figure depends on a base period, which may not be the speaker's"
    if level and is_a_rate and _may_be_a_fraction(worked.cells[0], level, measure):
        return "the table's values may be fractions of one, and not percentages"
    is_scale_unread = measure.unit.scale == 1 and _THOUSAND.search(described)
    if level and is_scale_unread and _fits_times(1000, worked.cells[0], level, measure):
        return "the table's values may be in thousands"
    if any(cell.value < 0 for cell in worked.cells) and _may_be_unsigned(question, worked, measure):
        return "the table gives as negative what the claim may give as a size"
    is_yearly = is_a_rate and worked.cells[0].series.frequencies[0].endswith("year")
    is_brief = question.is_at_some_point or question.operation == "record"
    is_reachable = level and within(worked.cells[0].value, level, WITHIN_A_YEAR) is not False
    if is_yearly and is_brief and is_reachable and subject & {"unemployment", "price"}:
        return "the table has only a year's average, and one month may have reached that"
    is_inflation = is_a_rate and {"price", terms.GROWTH} <= subject
    is_open = is_inflation and question.operation == "value" and not _AVERAGE.search(claim)
    if level and is_open and _may_fit_december(worked.cells[0], level, measure):
        return "a year's inflation is given either as an average or from December to December"
    if is_a_rate and level and "unemployment" in subject and _HARMONISED.search(described):
        value = worked.cells[0].value
        if value < level.low <= NATIONAL_RATE * value and not _HARMONISED.search(claim):
            return "the table is of a harmonised survey, and a country's own rate may be higher"
    return None


def _may_be_unsigned(question: Question, worked: Calculation, measure: Measure) -> bool:
    """Return whether the claim may be of a deficit, which grows as the table's figure falls."""
    if _SHORTFALL.isdisjoint(terms.terms_in(measure.name)):
        return False
    return not question.level or any(
        _fits_times(-1, one, question.level, measure) for one in worked.cells
    )


def _may_be_a_fraction(cell: Cell, level: Figure, measure: Measure) -> bool:
    """Return whether the claim fits if 0.074 stands for 7.4%, as in a spreadsheet's raw export."""
    are_small = all(abs(value) <= 1 for value in cell.series.cells.values())
    return are_small and _fits_times(100, cell, level, measure)


def _fits_times(factor: int, cell: Cell, level: Figure, measure: Measure) -> bool:
    return bool(is_level(cell._replace(value=factor * cell.value), level, measure.unit))


def _may_fit_december(cell: Cell, level: Figure, measure: Measure) -> bool:
    """Return whether the cell is a year's, and the table does not show its December to differ."""
    if cell.period.frequency != "year":
        return False
    december = Period.of("month", cell.period.year, 12)
    value = cell.series.cells.get(december)
    return (
        value is None
        or is_level(Cell(cell.series, december, value), level, measure.unit) is not False
    )
