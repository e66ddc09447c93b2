"""Turns an article into statements that can be checked alone."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date

from claimstream import limits
from claimstream.identity import normalise
from claimstream.rules.evidence.scope import is_change
from claimstream.rules.extraction.factuality import is_descriptive
from claimstream.rules.extraction.standalone import (
    gaps,
    is_about,
    is_plain_fact,
    is_specific,
    is_statement,
    is_timeless,
    loose_ends,
)
from claimstream.schemas.checks import Article
from claimstream.text import relative_dates, speech
from claimstream.text.clauses import main_clause, subject
from claimstream.text.grammar import Parse
from claimstream.text.names import names, proper_names
from claimstream.text.periods import periods
from claimstream.text.propositions import propositions, reported
from claimstream.text.quantities import quantities
from claimstream.text.references import Cast
from claimstream.text.sentences import Span, sentences
from claimstream.text.terms import dateline_end
from claimstream.text.words import as_sentence, coverage

SHORT_TEXT = 10
"""In sentences: a post or a teaser, and not an article."""
PARSED_TOGETHER = 32
LEAD = 3
"""How many sentences make an article's opening."""
MOST_SENTENCES = 300
MOST_STATEMENTS = 100
"""Each is embedded, so only this many from the top of a very long article are considered."""

# A line with no full stop is a heading, unless it is too long for one.
_WHOLE = re.compile(r"[^(].*[.][\"'”’]*$|[A-Z]\S*(?: \S+){19,}\w$")
_CONNECTIVE = re.compile(
    r"^(?:But|And|So|Yet|(?:Still|However|Meanwhile|In fact|In addition|For example),)\s+"
    r"|, (?:however|meanwhile),| \([^()]*\)"
)
_BOILERPLATE = re.compile(
    r"(?i)\b(?:subscribe|newsletter|cookies|copyright|click|promo code|sign up|read more"
    r"|rights reserved|contributed (?:to this|reporting)|reporting by"
    r"|getty|requests? for comment|(?:requires?|needs?|enable|turn on) javascript)\b"
    r"|https?://|www\.|[©@#_|•…\[=]|\.\.\.|^\w+: "
)
_STRAY_SPACE = re.compile(r" (?=[,.](?: |$)|’s )")
_PLACE_LINE = re.compile(r"[A-Z][\w.]+(?:,? [A-Z][\w.]+){0,4} [–—] (?=[A-Z])")
_ON_RECORD = re.compile(r"^(?!.*\b(?:could|might|may|if)\b).*\b(?:will .*\d{4}|accused)\b")
_PASSING = re.compile(r"\b(?:now|currently|still|will|ha(?:s|ve) (?:been )?\w+(?:ed|n))\b")


@dataclass(frozen=True)
class Statement:
    text: str
    """Reworded to stand alone."""
    span: Span
    speaker: str | None = None
    about: date | None = None
    """The article's date, for "Copper rose 1%", which means nothing without one."""
    gaps: int = 0
    """How many things it still leaves for its reader to guess."""
    plain: bool = False
    """It is short and concrete."""
    leading: bool = True
    """It is in the article's opening, which is written to be understood alone."""


def statements(article: Article, parse: Parse) -> list[Statement]:
    text = article.text or ""
    today = article.published_at.date() if article.published_at else None
    spans = sentences(text)[:MOST_SENTENCES]
    cast = Cast(parse)
    prose = [span for span in spans if _WHOLE.match(span.of(text))] or spans
    lead = f"{article.title or ''} {text[: prose[:LEAD][-1].end]}" if prose else ""
    found: dict[str, Statement] = {}
    for number, following in enumerate([*spans[1:], Span(0, 0)][: len(spans)]):
        if number % PARSED_TOGETHER == 0:
            coming = spans[number : number + PARSED_TOGETHER]
            _parse_ahead([_tidy(_undated(one, text).of(text)) for one in coming], parse)
        span = _undated(spans[number], text)
        for one in _in_sentence(text, span, following.of(text), cast, today):
            if len(prose) <= SHORT_TEXT and is_specific(cast.parse(one.text)):
                one = replace(one, gaps=loose_ends(cast.parse(one.text)), plain=True)
            elif span.end > prose[:LEAD][-1].end:
                one = _from_body(one, lead, cast.parse)
            elif span.end == prose[0].end and proper_names(one.text):
                parsed = cast.parse(one.text)
                one = replace(one, gaps=loose_ends(parsed) + 2 * is_descriptive(parsed))
            # A fact-check is not answerable for the claim that it reviews.
            if all(coverage(one.text, review.claim) < 0.7 for review in article.fact_checks):
                found.setdefault(normalise(one.text), one)
        if len(found) >= MOST_STATEMENTS:
            break
    return list(found.values())


def _undated(span: Span, text: str) -> Span:
    place = _PLACE_LINE.match(span.of(text))
    return Span(span.start + (place.end() if place else dateline_end(span.of(text))), span.end)


def _tidy(sentence: str) -> str:
    return _STRAY_SPACE.sub("", " ".join(sentence.split()))


def _parse_ahead(written: Sequence[str], parse: Parse) -> None:
    """A guess at what `_in_sentence` will ask for. It changes only the speed."""
    plain = [one for sentence in written if (one := _CONNECTIVE.sub("", sentence))]
    parse.ahead([*written, *plain])
    contents = [_utterance(one, "", parse).content for one in plain if _WHOLE.match(one)]
    clauses = [as_sentence(clause) for content in contents for clause in content.split("; ")]
    parse.ahead(clauses)
    parse.ahead(one for clause in clauses for found in propositions(parse(clause)) for one in found)


def _from_body(one: Statement, lead: str, parse: Parse) -> Statement:
    """Below the opening, a sentence takes the story as read, unless something anchors it."""
    dated = periods(one.text) and not speech.is_prediction(one.text)
    parsed = parse(one.text)
    anchored = dated or is_timeless(parsed) or is_about(parsed, lead) or _counts_many(one.text)
    return replace(one, gaps=one.gaps + (not anchored), leading=False)


def _counts_many(claim: str) -> bool:
    """As in "More than 600,000 Israelis live in settlements"."""
    return bool(quantities(subject(claim)))


def _in_sentence(
    text: str, span: Span, following: str, cast: Cast, today: date | None
) -> Iterator[Statement]:
    sentence = _tidy(span.of(text))
    if not (plain := _CONNECTIVE.sub("", sentence)):
        return
    said = _utterance(plain, following, cast.parse)
    cast.meet(sentence)
    speaker = _tidy_speaker(cast.resolve(said.speaker)) if said.speaker else ""
    if speaker:
        cast.focus(speaker, "")
    content = cast.resolve(_CONNECTIVE.sub("", said.content))
    # A following "she" is the speaker, but a following "it" is not the newspaper that was cited.
    cast.focus(speaker if cast.is_person(speaker) else subject(content), content)
    if not is_vouched_for(sentence, said, speaker):
        return
    clauses = [cast.parse(as_sentence(clause)) for clause in content.split("; ")]
    for wordings in (one for clause in clauses for one in propositions(clause)):
        drafts = [cast.in_full(one) for one in wordings]
        dated = [
            as_sentence(relative_dates.resolved(one, today) if today else one) for one in drafts
        ]
        parsed = [one for one in map(cast.parse, dated) if is_statement(one)]
        claim = min(parsed, key=lambda one: (gaps(one), len(one.text.split()) > 24), default=None)
        if claim is None or _is_hedged(claim.text, speaker):
            continue
        passing = is_change(claim.text) or _PASSING.search(claim.text)
        yield Statement(
            claim.text,
            _place(wordings[dated.index(claim.text)], text, span),
            speaker or None,
            today if passing and not periods(claim.text) else None,
            gaps(claim) + cast.is_ambiguous(claim.text),
            is_plain_fact(claim),
        )


def _utterance(sentence: str, following: str, parse: Parse) -> speech.Utterance:
    said = speech.utterance(sentence, following)
    if said.mode == "asserts" and not said.speaker and (found := reported(parse(sentence))):
        return speech.Utterance("quotes", as_sentence(found[1]), found[0])
    return said


def is_vouched_for(sentence: str, said: speech.Utterance, speaker: str) -> bool:
    """Whether the article, or someone whom it names, puts the content forward as fact."""
    if not _WHOLE.match(sentence) or _BOILERPLATE.search(sentence):
        return False
    if not speaker:
        # A forecast or an allegation may stand beside a plain fact, so each is judged apart.
        unframed = said.content == _CONNECTIVE.sub("", sentence)
        return said.mode == "asserts" or (said.mode in ("predicts", "alleges") and unframed)
    credited = said.mode != "alleges" or names(speaker)
    return (
        bool(credited)
        and said.mode not in ("asks", "debunks")
        and not speech.is_disowned(sentence, said)
    )


def _is_hedged(claim: str, speaker: str) -> bool:
    # An announcement or an accusation is itself a matter of record.
    on_record = not speaker and _ON_RECORD.search(claim)
    return speech.utterance(claim).mode != "asserts" and not on_record


def _place(wording: str, text: str, sentence: Span) -> Span:
    """The words themselves, where they stand together in the text. Else the whole sentence."""
    at = text.find(wording, *sentence)
    end = at + len(wording)
    return sentence if at < 0 else Span(at, end + text.startswith(".", end))


def _tidy_speaker(speaker: str) -> str:
    own = main_clause(speaker).rpartition(" after ")[2]
    return re.split(r", | (?:on|in|at|during) ", own)[0][: limits.TITLE_CHARACTERS]
