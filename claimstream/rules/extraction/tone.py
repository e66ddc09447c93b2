"""Marks wording that is meant to sway a reader. Tone says nothing about what is true."""

import re
from collections.abc import Iterator, Mapping, Sequence

from claimstream.schemas.verdicts import Severity, ToneAlert
from claimstream.text.grammar import Parse
from claimstream.text.parsed import mode_in
from claimstream.text.sentences import Span
from claimstream.text.words import any_of, terms

MOST_OF_A_KIND = 3
"""Each alert costs points, and a long article must not lose them all for its length."""
PERVASIVE = 1 / 3
"""If a smaller share of the sentences looks slanted, only the plainly loaded ones are marked."""
PLAINLY_LOADED = 0.9

_PHRASES: dict[tuple[str, Severity], str] = {
    ("conspiracy", "high"): r"""
        (?:don't|do not|doesn't|does not) want (?:you|us|people) to (?:know|see|hear|find out),
        (?:won't|will never|refuses? to) tell you, wake up\W+(?:people|sheeple|america), sheeple,
        false flag, crisis actors?, plandemic, new world order, globalist (?:elites?|cabal|agenda),
        (?:media|government|elites?|doctors) (?:is|are) (?:hiding|covering up|lying to)""",
    ("conspiracy", "medium"): """
        deep state, (?:massive|huge|giant) cover-?up, hidden agenda, secret (?:plot|cabal|agenda),
        do your own research, the truth is being (?:hidden|suppressed), puppet masters?, big pharma,
        powers that be, connect the dots""",
    ("emotional_manipulation", "high"): r"""
        share (?:this )?(?:now )?before (?:it's|it is|it gets|they), before it's too late,
        your (?:children|kids|family|life) (?:is|are|will be|could be) (?:next|in danger|at risk),
        (?:is|are) coming for (?:you|your \w+), be (?:very )?afraid,
        blood on (?:your|their) hands""",
    ("emotional_manipulation", "medium"): """
        you (?:won't|will not) believe, will (?:shock|horrify|terrify|enrage|disgust) you,
        make your blood boil, (?:shocking|terrifying|horrifying) truth, act now,
        how dare (?:they|you), if you (?:really )?(?:care about|love) your,
        every parent(?:'s worst nightmare| must),
        (?:you|we) should (?:all )?be (?:outraged|terrified|furious|ashamed)""",
    ("one_sided", "low"): """
        everyone knows, everybody knows, no one can deny, nobody can deny, undeniabl[ey],
        any (?:sane|sensible|reasonable|honest) person, only (?:an idiot|a fool), end of story,
        anyone with a brain, there is no debate, it's obvious that, beyond (?:any|all) doubt""",
    ("cherry_picking", "medium"): r"""
        (?:one|a single) (?:study|case|example|poll|chart) (?:alone )?(?:proves|proved|disproves),
        so much for (?:global warming|climate change|the experts), if you (?:ignore|leave out),
        (?:ignore|forget) (?:all )?the other (?:studies|data|years|polls),
        all the proof (?:you|we) need,
        my (?:grand\w+|uncle|aunt|neighbou?r|friend) [^.]{5,80}?\W(?:so|which proves)""",
}
_PATTERNS = [
    (kind, severity, re.compile(rf"\b{any_of(phrases)}\b", re.IGNORECASE))
    for (kind, severity), phrases in _PHRASES.items()
]
_QUOTATION = re.compile(r"“[^“”]{20,}”|\"[^\"\n]{20,}\"")
_REPORTED = ("quotes", "debunks")
_RANK: dict[Severity, int] = {"high": 0, "medium": 1, "low": 2}


def alerts(
    text: str,
    spans: Sequence[Span],
    loaded: Sequence[float],
    lexicon: Mapping[str, float],
    parse: Parse | None,
) -> list[ToneAlert]:
    """Return the text's tone alerts.

    `loaded` gives the chance that each sentence is slanted, and `lexicon` the same for words.
    """
    flagged = sorted((p for p in zip(loaded, spans, strict=True) if p[0] >= 0.5), reverse=True)
    # Among many sentences a few always look slanted by chance.
    if len(flagged) < PERVASIVE * len(spans):
        flagged = [pair for pair in flagged if pair[0] >= PLAINLY_LOADED]
    found = [*_phrases(text), *(_loaded(text, span, chance, lexicon) for chance, span in flagged)]
    return filter_alerts(found, text, spans, parse)


def filter_alerts(
    found: Sequence[ToneAlert], text: str, spans: Sequence[Span], parse: Parse | None
) -> list[ToneAlert]:
    """Drop alerts that overlap, that fall on others' words, or that exceed the limit per kind."""
    if len(spans) > 1:
        marked = [span for span in spans if any(span.start <= a.start < span.end for a in found)]
        quoted = _others_words(text, marked, parse)
        found = [alert for alert in found if not any(a <= alert.start < b for a, b in quoted)]
    kept: list[ToneAlert] = []
    for alert in sorted(found, key=lambda alert: _RANK[alert.severity]):
        overlaps = any(alert.start < other.end and other.start < alert.end for other in kept)
        if not overlaps and sum(other.kind == alert.kind for other in kept) < MOST_OF_A_KIND:
            kept.append(alert)
    return sorted(kept, key=lambda alert: alert.start)


def manipulation(found: Sequence[ToneAlert], loaded: Sequence[float]) -> float:
    """Score a short text from 0 to 1 by its most manipulative phrase or sentence."""
    by_phrase = [
        1 - 0.2 * _RANK[alert.severity] for alert in found if alert.kind != "loaded_language"
    ]
    return max([*loaded, *by_phrase], default=0.0)


def _phrases(text: str) -> Iterator[ToneAlert]:
    plain = text.replace("’", "'")
    for kind, severity, pattern in _PATTERNS:
        for match in pattern.finditer(plain):
            yield ToneAlert(kind=kind, severity=severity, start=match.start(), end=match.end())


def _loaded(text: str, span: Span, chance: float, lexicon: Mapping[str, float]) -> ToneAlert:
    """Put an alert on the sentence's most loaded word, or on all of it if no word stands out."""
    words = [(lexicon.get(term.name, 0), term) for term in terms(span.of(text))]
    if words and max(words)[0] >= 0.5:
        span = Span(span.start + max(words)[1].start, span.start + max(words)[1].end)
    severity: Severity = "medium" if chance >= PLAINLY_LOADED else "low"
    return ToneAlert(kind="loaded_language", severity=severity, start=span.start, end=span.end)


def _others_words(text: str, spans: Sequence[Span], parse: Parse | None) -> list[tuple[int, int]]:
    """Return the spans that the article quotes or debunks, whose tone is not its own.

    Without the parser, only text in quotation marks is found.
    """
    reported = [span for span in spans if parse and mode_in(span.of(text), parse) in _REPORTED]
    return [*reported, *(match.span() for match in _QUOTATION.finditer(text))]
