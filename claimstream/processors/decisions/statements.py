"""Turns an article into statements that can be checked alone, and picks the best of them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date

from claimstream import limits
from claimstream.identity import normalise
from claimstream.processors.decisions.scope import is_change
from claimstream.processors.decisions.standalone import (
    concreteness,
    is_clear,
    is_passable,
    is_plain_fact,
    stands_alone,
)
from claimstream.schemas.checks import Article
from claimstream.text import relative_dates, speech
from claimstream.text.clauses import main_clause, parts, subject
from claimstream.text.names import names
from claimstream.text.periods import periods
from claimstream.text.references import Cast
from claimstream.text.sentences import Span, sentences
from claimstream.text.terms import dateline_end
from claimstream.text.words import as_sentence, coverage

LEAST_WORTH = 0.45
MOST_SENTENCES = 1000
MOST_STATEMENTS = 200
"""Each is embedded, so only this many from the top of a very long article are considered."""

_ENDS = re.compile(r"[.][\"'”’)]*$")
_CONNECTIVE = re.compile(
    r"^(?:But|And|So|Yet|Still,|Also,|However,|Meanwhile,|Separately,|Moreover,|In fact,|Indeed,"
    r"|In addition,|Additionally,|Instead,|Overall,|For example,)\s+"
    r"|, (?:however|meanwhile),| also\b"
)
_BOILERPLATE = re.compile(
    r"(?i)\b(?:subscribe|newsletter|cookies|copyright|click|promo code|sign up|read more"
    r"|rights reserved|contributed to this|reporting by|getty|requests? for comment)\b"
    r"|https?://|www\.|[©@#|•…\[=]|\.\.\.|^\w+: | \.$"
)
_ON_RECORD = re.compile(r"^(?!.*\b(?:could|might|may|if)\b).*\b(?:will .*\d{4}|accused)\b")
# Framing that can go without changing what the main clause says.
_FRAMING = re.compile(
    r"^(?:While|Although|Though|Despite|Unlike|As if|In order to|To|Far from)\b[^,]*, (?=\w)"
    r"|, (?:which|saying|adding|citing|making|marking|leaving|bringing|prompting|raising) [^,]*$"
)


@dataclass(frozen=True)
class Statement:
    text: str
    """Reworded to stand alone."""
    span: Span
    speaker: str | None = None
    about: date | None = None
    """The article's date, for "Copper rose 1%", which means nothing without one."""


def statements(article: Article) -> list[Statement]:
    text = article.text or ""
    today = article.published_at.date() if article.published_at else None
    spans = sentences(text)[:MOST_SENTENCES]
    cast = Cast()
    found: dict[str, Statement] = {}
    for span, following in zip(spans, [*spans[1:], Span(0, 0)], strict=False):
        span = Span(span.start + dateline_end(span.of(text)), span.end)
        for one in _in_sentence(text, span, following.of(text), cast, today):
            # A fact-check is not answerable for the claim that it reviews.
            if all(coverage(one.text, review.claim) < 0.7 for review in article.fact_checks):
                found.setdefault(normalise(one.text), one)
        if len(found) >= MOST_STATEMENTS:
            break
    return list(found.values())


def pick(found: Sequence[Statement], worth: Sequence[float], limit: int) -> list[Statement]:
    """The most check-worthy, without near repeats, in the order of the text."""
    scored = [
        (chance**0.5 * concreteness(one.text) / (1 + place / 20), one)
        for place, (one, chance) in enumerate(zip(found, worth, strict=True))
        # The model learned from speeches, and slights a short, plain fact.
        if chance >= LEAST_WORTH or is_plain_fact(one.text)
    ]
    ranked = [one for _, one in sorted(scored, key=lambda pair: -pair[0])]
    room = len(found) <= limit
    clear = [one for one in ranked if is_clear(one.text) or (room and is_plain_fact(one.text))]
    picked: list[Statement] = []
    # One passable claim is better than an empty report.
    for one in clear or [one for one in ranked if is_passable(one.text)][:1]:
        if len(picked) < limit and all(coverage(one.text, other.text) < 0.9 for other in picked):
            picked.append(one)
    return sorted(picked, key=found.index)


def _in_sentence(
    text: str, span: Span, following: str, cast: Cast, today: date | None
) -> Iterator[Statement]:
    sentence = " ".join(span.of(text).split())
    cast.meet(sentence)
    said = speech.utterance(_CONNECTIVE.sub("", sentence), following)
    speaker = _tidy_speaker(cast.resolve(said.speaker)) if said.speaker else ""
    if speaker:
        cast.focus(speaker, "")
    content = cast.resolve(_FRAMING.sub("", _CONNECTIVE.sub("", said.content)))
    # A following "she" is the speaker, but a following "it" is not the newspaper that was cited.
    cast.focus(speaker if cast.is_person(speaker) else subject(content), content)
    if not _ENDS.search(sentence) or _BOILERPLATE.search(sentence) or sentence.endswith("?"):
        return
    # An announcement or an accusation is itself a matter of record.
    on_record = not speaker and said.mode in ("predicts", "alleges") and _ON_RECORD.search(content)
    credited = said.mode == "quotes" or (said.mode == "alleges" and names(speaker))
    if not (said.mode == "asserts" or credited or on_record):
        return
    if speaker and (
        speech.utterance(content).mode != "asserts" or speech.is_disowned(sentence, said)
    ):
        return
    for part in parts(content):
        claim = as_sentence(relative_dates.resolved(part, today) if today else part)
        if stands_alone(claim):
            at = text.find(part.rstrip("."), *span)
            literal = Span(at, at + len(part) - (not text.startswith(part, at)))
            passing = is_change(claim) or re.search(r"\b(?:now|currently|still)\b", claim)
            about = today if passing and not periods(claim) else None
            yield Statement(claim, span if at < 0 else literal, speaker or None, about)


def _tidy_speaker(speaker: str) -> str:
    return re.split(r", | (?:on|in|at|during) ", main_clause(speaker))[0][: limits.TITLE_CHARACTERS]
