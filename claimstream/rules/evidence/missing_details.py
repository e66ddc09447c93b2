"""Which of a claim's names, figures and dates a source leaves unaccounted for.

An NLI model reads for the gist, and lets one detail in a long claim pass.
"""

from collections.abc import Iterator
from datetime import datetime

from claimstream.rules.evidence.alignment import comparable
from claimstream.text.names import MONTHS, WEEKDAYS
from claimstream.text.numbers.changes import changes
from claimstream.text.numbers.figures import Figure, agreement
from claimstream.text.parsed import Parsed, ParsedClaim
from claimstream.text.periods import DAY_OF_YEAR
from claimstream.text.proper_names import Name, is_spelled_in
from claimstream.text.relative_dates import relative_dates
from claimstream.text.words import WORD


def unaccounted(
    claim: ParsedClaim,
    passage: Parsed,
    around: str,
    published: datetime | None,
    *,
    foreign: bool = False,
) -> list[str]:
    """Return the details that the passage lacks, in the claim's own words.

    `around` is the text of the other passages found in the same document.
    """
    known = _numbers_and_days(f"{passage.text} {around} {_dates(passage.text, published)}")
    figures = [
        claim.text[figure.start : figure.end]
        for figure in claim.figures
        if not _has_figure(figure, claim, passage, known)
    ]
    if foreign:
        return figures
    names = [
        name.span.of(claim.text) for name in claim.names if not _has_name(name, passage, around)
    ]
    days = [day for day in _days(claim) if not _numbers_and_days(day) <= known]
    return list(dict.fromkeys(names + figures + days))


def _has_name(name: Name, passage: Parsed, around: str) -> bool:
    # A group ("Texan", "Democratic") has too many wordings to look for, so it is never missing.
    if name.sort == "group":
        return True
    found = passage.mention(name.key)
    if found != "absent":
        return found == "named" or is_spelled_in(name.key, around)
    return is_spelled_in(name.key[-1:] if name.sort == "person" else name.key, around)


def _has_figure(claimed: Figure, claim: Parsed, passage: Parsed, known: set[str]) -> bool:
    stated = comparable(claimed, claim, passage, changes(passage.figures, passage.text))
    if any(agreement(claimed, figure) == "agrees" for figure in stated):
        return True
    # "In May" and "2019" may stand apart, and a year may be only in the source's own date.
    written = _numbers_and_days(claim.text[claimed.start : claimed.end])
    return bool(written) and written <= known


def _days(claim: ParsedClaim) -> Iterator[str]:
    """Yield the claim's weekdays and its dates without a year, which `claim.figures` omits."""
    for day in DAY_OF_YEAR.finditer(claim.text):
        if not any(period.start <= day.start() < period.end for period in claim.periods):
            yield day[0]
    yield from (word.text for word in claim.words if word.text in WEEKDAYS)


def _dates(text: str, published: datetime | None) -> str:
    if published is None:
        return ""
    meant = [reference.meaning for reference in relative_dates(text, published.date())]
    return " ".join([f"{published:%A %d %B %Y}", *meant])


def _numbers_and_days(text: str) -> set[str]:
    words = WORD.findall(text.replace(",", ""))
    days = {name[:3] for name in MONTHS + WEEKDAYS}
    numbers = {word.lower().rstrip("stndrh").lstrip("0") for word in words if word[0].isdigit()}
    return numbers | {word[:3] for word in words if word[:3] in days}
