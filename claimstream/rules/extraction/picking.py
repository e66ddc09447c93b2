"""Picks an article's key claims: those that a fact-checker would most want to check."""

from collections.abc import Mapping, Sequence

from claimstream.rules.extraction.factuality import is_speculation
from claimstream.rules.extraction.statements import LEAD, SHORT_TEXT, Statement
from claimstream.text.prose import Sentence
from claimstream.text.words import coverage

ORDINARY_WORDS = 1200
"""Up to this length, a text gets the number of claims that the operator has set."""
WORDS_PER_SHARE = 300
"""Each further run of this many words earns that number of claims again."""
LARGEST_SHARE = 0.039
"""The share of a long text that its claims may fill, per claim that an ordinary article gets."""
LEAST_WORTH = 0.3
PLAIN_WORDS = 14
WIELDY_WORDS = 22
VAGUE = 0.75
"""The weight of a claim about an "it" or a "they" that we could not resolve."""


def pick(
    found: Mapping[Statement, Sentence],
    worth: Sequence[float],
    text: str,
    usual: int,
    least: int = 0,
) -> list[Statement]:
    """Return the most check-worthy claims, without near repeats, in the order of the text.

    `usual` is the limit for an ordinary article. Weaker claims are added to reach `least`.
    """
    chances = dict(zip(found, worth, strict=True))
    opening = list(found)[:LEAD]
    in_post = len(found) <= SHORT_TEXT
    ranked = sorted(
        found, key=lambda claim: -chances[claim] * _weight(claim, found[claim], claim in opening)
    )
    worthy = [
        claim
        for claim in ranked
        if _is_worthy(claim, found[claim], chances[claim], in_post or claim in opening)
    ]
    beyond = max(0, len(text.split()) - ORDINARY_WORDS)
    limit = round(usual * (1 + beyond / WORDS_PER_SHARE))
    picked = _add([], worthy, usual)
    picked = _add(picked, worthy, limit, room=usual * LARGEST_SHARE * len(text))
    return sorted(_add(picked, ranked, min(least, limit)), key=lambda claim: claim.span)


def is_worth_checking_live(claim: Statement, sentence: Sentence, chance: float) -> bool:
    """Judge a sentence alone, since in a live broadcast it cannot be ranked against the rest."""
    is_plain = bool(sentence.details) and not sentence.form.is_personal
    return _is_worthy(claim, sentence, chance, prominent=is_plain)


def _add(
    picked: list[Statement], ranked: list[Statement], limit: int, room: float = float("inf")
) -> list[Statement]:
    picked = list(picked)
    room -= sum(len(claim.text) for claim in picked)
    for claim in ranked:
        if len(picked) >= limit:
            break
        if len(claim.text) <= room and not any(_repeats(claim, other) for other in picked):
            picked.append(claim)
            room -= len(claim.text)
    return picked


def _repeats(claim: Statement, other: Statement) -> bool:
    return coverage(claim.reading or claim.text, other.reading or other.text) >= 0.9


def _is_worthy(claim: Statement, sentence: Sentence, chance: float, prominent: bool) -> bool:
    form = sentence.form
    is_said = claim.speaker or sentence.is_spoken
    if not is_said and (form.is_opinion or form.is_personal or is_speculation(sentence)):
        return False
    # The model learned from speeches, and slights a short, plain fact and a dated event.
    plain = claim.standalone and len(claim.text.split()) <= PLAIN_WORDS
    specific = any(detail.kind != "name" for detail in sentence.details)
    return chance >= LEAST_WORTH or (prominent and not form.is_opinion and (plain or specific))


def _weight(claim: Statement, sentence: Sentence, opens: bool) -> float:
    """Return a factor for the qualities of a claim that the check-worthiness model ignores."""
    kinds = {detail.kind for detail in sentence.details}
    specific = 1 + (0.3 if kinds & {"figure", "tally"} else 0) + (0.1 if kinds else 0)
    contestable = 1 + (0.2 if claim.speaker else 0) - (0.3 if is_speculation(sentence) else 0)
    # A long sentence makes several claims, and no one passage settles them all.
    brevity = min(1, WIELDY_WORDS / len(claim.text.split()))
    subject = sentence.form.pronoun_subject
    is_vague = subject and not any(
        reference.span.overlaps(subject) for reference in sentence.references
    )
    return specific * contestable * brevity * (VAGUE if is_vague else 1) * (1.2 if opens else 1)
