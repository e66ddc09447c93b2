"""Reads a claim as a question for a table: an operation, its periods, and what is asserted."""

import math
import re
from dataclasses import dataclass, replace
from datetime import date
from typing import Literal

from claimstream.rules.statistics import terms
from claimstream.rules.statistics.series import Unsure
from claimstream.rules.statistics.timing import COUNT, ORDINAL, Timing, Unread, rank_of, read_timing
from claimstream.text.numbers.figures import Figure, value_of
from claimstream.text.numbers.quantities import quantities
from claimstream.text.parsed import ParsedClaim
from claimstream.text.sentences import Span

Operation = Literal["value", "throughout", "change", "trend", "record", "rank", "overtaking"]
"""The calculation that a claim calls for. A "change" with two places compares those places."""

_CAUSE = re.compile(
    r"\b(?:because|due to|thanks to|owing to|reason|caus\w+|blam\w+|responsible|result\w*|led to"
    r"|dr[io]ven?|fuel+ed|triggered|pushed|sent|helped|explains?|why|credit\w*)\b",
    re.IGNORECASE,
)
_UP = (
    r"ris(?:e[sn]?|ing)|rose|gr[eo]w(?:n|s|ing)?|increas\w+|(?:climb|jump|soar|expand|gain|add"
    r"|swell|rocket|skyrocket|balloon|boom|leap)(?:s|ed|ing|t)?|surg(?:e[sd]?|ing)|up|higher"
    r"|bigger|larger|greater|longer|more|above|ahead of|exceed\w*|outnumber\w*|outstrip\w*"
)
_DOWN = (
    r"fall(?:s|en|ing)?|fell|drop\w*|declin\w+|decreas\w+|shr[aiu]nk\w*|contract(?:s|ed|ing|ion)"
    r"|cut|reduc\w+|los[te]s?|losing|shed|(?:slump|plummet|slash|lower|slow)(?:s|ed|ing)?|plung\w+"
    r"|tumbl\w+|collaps\w+|crashed|dipped|eased|slid|s[au]nk|down|smaller|shorter|fewer|less|below|behind"
)
_HIGHEST = r"highest|largest|biggest|greatest|longest|most|peak(?:ed)?|leads?|led"
_LOWEST = r"lowest|smallest|shortest|fewest|least|bottomed(?: out)?"
_EVER = r"(?:new )?record|all[- ]time|ever|(?:in )?history|since records began"
_PASSING = r"topped|tops|crossed|passed|surpass(?:ed|es)|exceed(?:ed|s)|broke(?: through)?|past"
_TOUCHING = re.compile(rf"\b(?:hit|reach\w*|touch\w*|briefly|slipped|at one point|{_PASSING})\b")
_ROUGHLY = (
    r"(?P<bound>(?:more than|less than|at least|just over|just under|over|nearly|almost|about"
    r"|roughly|around|close to) )?"
)
MOVEMENT = re.compile(
    rf"\b(?!more\b|less\b|up\b|down\b|add|cut|los[te]|led\b|lead|most\b(?! populous))"
    rf"(?:{_UP}|{_DOWN}|{_HIGHEST}|{_LOWEST}|high|low|doubled|tripled|halved|surpassed)\b"
)
"""Words that say that a measure moved, or how it ranks, and are seldom said of anything else."""
RANKING = re.compile(
    rf"\b(?:{_HIGHEST}|{_LOWEST}|worst|best|top|rank\w*|no other"
    r"|no (?:\w+ )?(?:country|nation|state))\b",
    re.IGNORECASE,
)
_EACH_YEAR = re.compile(
    r"\baverag(?:ed|ing)\b|\b(?:on|an) average\b|(?:%|cent) (?:a|per) year\b|\bannually\b"
)
_OR_BEYOND = re.compile(r" or (?:(?P<up>higher|more|above|over|greater)|lower|less|below|under)\b")
_TIMES = {"halv": 0.5, "half": 0.5, "doub": 2, "twic": 2, "trip": 3, "treb": 3, "quad": 4}
_SHARES = {"half": 2, "third": 3, "quarter": 4, "fifth": 5, "sixth": 6, "eighth": 8, "tenth": 10}


@dataclass(frozen=True)
class Question:
    operation: Operation
    timing: Timing
    rest: str
    """The claim with its parsed words blanked out, which leaves its measure and its places."""
    today: date
    is_dated: bool
    is_past: bool
    direction: int = 0
    """1 for up, higher or highest, and -1 for the opposite."""
    level: Figure | None = None
    origin: Figure | None = None
    """The level that a change started from."""
    size: Figure | None = None
    """The size of a change, or of a gap between places, without its sign."""
    is_relative: bool = False
    """Whether the size is a share of the start, as in "doubled", and so cannot be in points."""
    ranks: range = range(1, 2)
    is_peak: bool = False
    """Whether the claim is of a peak or a trough: a record only among the years around it."""
    is_at_some_point: bool = False
    """Whether any part of the period can make the claim true, as in "hit 10% in 2009"."""


def read_question(claim: ParsedClaim, about: date | None, today: date) -> Question:
    """Parse a claim into a question.

    Raises Unsure if it asserts nothing to calculate, or more than a table can show.
    """
    if len(claim.sentences) != 1:
        raise Unsure("the claim has several sentences")
    unread, topic = Unread(claim.text), terms.terms_in(claim.text)
    for term in terms.glossary_terms(claim.text):
        # Blank out glossary terms first, so that "aged 16 to 24" is not read as two figures.
        unread.remove(term.span)
    timing = read_timing(unread, about or today)
    if timing.base or timing.at:
        unread.take(r"when (?-i:[A-Z]\w+|he|she)[\w ]{0,30}?(?= in  )|under (?-i:[A-Z][a-z]+)")
    factor, factor_direction = _factor(unread)
    top = unread.take(rf"(?:top[- ]|(?<=the )(?={COUNT} (?:{_HIGHEST}|{_LOWEST})))({COUNT})")
    figures = [figure for figure in claim.amounts if unread.has(Span(figure.start, figure.end))]
    figures = [_with_bound(figure, claim.text) for figure in figures]
    for figure in figures:
        unread.remove(Span(figure.start, figure.end))
    is_never = bool(unread.take(r"never(?: once)?|(?:did|has|have)(?: not|n['’]t)|at no point"))
    is_unbeaten = bool(unread.take(r"no(?: other)?(?= +(?:\w+ +)?(?:country|nation|state))"))
    is_always = bool(unread.take(r"stayed|remained|throughout|always|consistently|at any point"))
    is_overtaking = bool(unread.take(r"overt(?:ook|aken|akes)|leapfrogged"))
    is_passing = bool(figures and unread.take(_PASSING))
    extreme, ranks, is_record = _extreme(unread, topic)
    direction = _direction(unread, topic) or factor_direction
    level, origin, size = _roles(figures, unread, direction and not extreme and not is_never)
    if re.search(r"\bdeflation\b", claim.text, re.IGNORECASE) and not figures:
        level = Figure(0, 0, "percent", -math.inf, -1e-9)
    if level and is_passing and level.value is not None:
        level = replace(level, low=level.value, high=math.inf, value=None)
    if not (level or size or factor or direction or extreme or top or is_overtaking):
        raise Unsure("the claim gives no figure that can be tested")
    _require_plain(claim, unread)
    asked = Question(
        operation="value",
        timing=timing,
        rest=_with_terms(unread),
        today=about or today,
        is_dated=about is not None,
        is_past=claim.verb is not None and claim.verb.tag_ == "VBD",
        direction=extreme or direction,
        level=level,
        origin=origin,
        size=factor or size,
        is_relative=factor is not None,
        ranks=range(1, int(value_of(top[0][1])) + 1) if top else ranks,
        is_peak=bool(re.search(r"\b(?:peak|bottomed)", claim.text, re.IGNORECASE)),
        is_at_some_point=bool(_TOUCHING.search(claim.text.lower()) or (direction and level)),
    )
    has_span = bool(timing.base or timing.months_back)
    is_long = timing.base or (timing.months_back or 0) > 12
    if is_long and not extreme and _EACH_YEAR.search(claim.text):
        raise Unsure("the claim gives an average over several years")
    if factor and size:
        raise Unsure("the claim has more figures than one sum can use")
    if is_never:
        return replace(asked, operation="throughout", level=_opposite(level))
    if is_overtaking and not extreme:
        return replace(asked, operation="overtaking", direction=1)
    if extreme and (is_record or has_span or asked.is_peak):
        return replace(asked, operation="record")
    if extreme or top or is_unbeaten:
        return replace(asked, operation="rank", direction=asked.direction or 1)
    if level and not (asked.size or origin or (direction and has_span)):
        is_throughout = is_always or timing.each or timing.is_since
        return replace(asked, operation="throughout" if is_throughout else "value")
    return replace(asked, operation="trend" if timing.each else "change")


def _with_bound(figure: Figure, text: str) -> Figure:
    """Read "8% or higher" as one figure."""
    if figure.value is None or not (beyond := _OR_BEYOND.match(text, figure.end)):
        return figure
    low, high = (figure.value, math.inf) if beyond["up"] else (-math.inf, figure.value)
    return replace(figure, end=beyond.end(), low=low, high=high, value=None)


def _require_plain(claim: ParsedClaim, unread: Unread) -> None:
    if _CAUSE.search(claim.text):
        raise Unsure("the claim gives a cause, and no table shows one")
    if claim.is_tentative:
        raise Unsure("the claim is about what may or will be")
    if any(unread.has(span) for span in claim.denials):
        raise Unsure("it is not clear what the claim denies")
    if unread.take(r"if|unless|whether|excluding|except|without|apart from|outside|combined|per"):
        raise Unsure("the claim sets a condition that the table does not")


def _with_terms(unread: Unread) -> str:
    """Return the unread text with the glossary's terms put back."""
    rest = unread.text
    for (start, end), _ in terms.glossary_terms(unread.whole):
        rest = rest[:start] + unread.whole[start:end] + rest[end:]
    return rest


def _factor(unread: Unread) -> tuple[Figure | None, int]:
    """Read a change or a gap in words, such as "doubled", as a percentage and a direction."""
    multiple = (
        r"(?P<word>halv(?:ed|ing)|(?:doubl|tripl|trebl|quadrupl)(?:ed?|ing)|twice|half(?= (?:as"
        r"|the (?:level|size|rate)|that|what|of (?:what|that|its (?:\w+ )?(?:level|size|peak)))\b))"
        rf"|(?P<count>{COUNT}(?:\.\d)?)(?: times|[- ]?fold)"
    )
    for match in unread.take(rf"{_ROUGHLY}(?:{multiple})(?: as \w+)?"):
        times = _TIMES[match["word"][:4].lower()] if match["word"] else value_of(match["count"])
        bound = (match["bound"] or "about ").lower()
        if times < 1 and "halv" not in match[0].lower():
            # Less than half of something is further from it than half is.
            bound = {"less than ": "more than ", "more than ": "less than "}.get(bound, "about ")
        return _percentage(match, bound, 100 * abs(times - 1)), 1 if times > 1 else -1
    share = rf"(?:(?P<count>an?|one|two|three|four)[- ])?(?P<share>{'|'.join(_SHARES)})s?"
    for match in unread.take(
        rf"(?:by|in|(?<=up)|(?<=down)) ?{_ROUGHLY}{share}(?! (?:of )?an? | of)"
    ):
        count_word = (match["count"] or "an").lower()
        count = 1 if count_word == "an" else value_of(count_word)
        percent = 100 * count / _SHARES[match["share"].lower()]
        return _percentage(match, match["bound"] or "about ", percent), 0
    return None, 0


def _percentage(match: re.Match[str], bound: str, percent: float) -> Figure:
    (figure,) = quantities(f"{bound}{percent:.1f}%")
    return replace(figure, start=match.start(), end=match.end())


def _extreme(unread: Unread, topic: set[str]) -> tuple[int, range, bool]:
    """Read a superlative: its direction or 0, the claimed rank, and whether it is of all time."""
    worst = 1 if topic & terms.UNWELCOME else 0
    nth = rf"(?:(?P<nth>{ORDINAL})[- ])?"
    ends = r"(?<=  ){0}|(?:record|all[- ]time) {0}"
    for direction, pattern in (
        (1, f"{_HIGHEST}|{ends.format('high')}"),
        (-1, f"{_LOWEST}|{ends.format('low')}"),
        (worst, "worst"),
        (-worst, "best"),
        (1, "a record"),
    ):
        for match in unread.take(f"{nth}(?:{pattern})") if direction else ():
            if re.match(rf" +(?:\w+ )?(?:{_UP}|{_DOWN})\b", unread.text[match.end() :]):
                raise Unsure("the claim ranks a change, and not a level")
            rank = rank_of(match["nth"]) if match["nth"] else 1
            is_record = bool(unread.take(_EVER) or re.search("record|time", match[0].lower()))
            return direction, range(rank, rank + 1), is_record
    for match in unread.take(rf"(?<=rank\w\w )({ORDINAL})|(?<=ranks )({ORDINAL})"):
        return 1, range(rank_of(match[0]), rank_of(match[0]) + 1), False
    return 0, range(1, 2), False


def _direction(unread: Unread, topic: set[str]) -> int:
    up, down = _UP, _DOWN
    if topic & terms.UNWELCOME:
        up, down = f"{up}|worse(?:ned)?", f"{down}|better|improved"
    rises, falls = unread.take(up), unread.take(down)
    if rises and falls:
        raise Unsure("the claim speaks of both a rise and a fall")
    if rises:
        return 1
    return -1 if falls else 0


def _roles(
    figures: list[Figure], unread: Unread, is_change: object
) -> tuple[Figure | None, Figure | None, Figure | None]:
    """Sort the figures into the level, the level at the start, and the size of the change."""
    found: dict[str, Figure] = {}
    for figure in figures:
        link = unread.before(figure.start).rpartition(" ")[2]
        words = unread.whole[figure.start : figure.end].lower()
        is_level = link in ("to", "at", "past") or words.startswith(("above", "below", "up to"))
        is_size = link == "by" or figure.kind == "points" or (is_change and not is_level)
        role = "origin" if link == "from" else "size" if is_size else "level"
        if words.startswith("up to") and is_change:
            (exact,) = quantities(words.removeprefix("up to ")) or [figure]
            figure = replace(exact, start=figure.start, end=figure.end)
        if found.setdefault(role, figure) is not figure:
            raise Unsure("the claim has more figures than one sum can use")
    return found.get("level"), found.get("origin"), found.get("size")


def _opposite(level: Figure | None) -> Figure:
    """Return the range that every value must lie in, if the given level is never reached."""
    if level and level.high == math.inf:
        return replace(level, low=-math.inf, high=level.low)
    if level and level.low == -math.inf:
        return replace(level, low=level.high, high=math.inf)
    raise Unsure("it is not clear what the claim denies")
