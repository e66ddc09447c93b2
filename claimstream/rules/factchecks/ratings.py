"""Maps fact-checkers' ratings to verdicts, and says whose ratings may decide one."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from claimstream.identity import source_of
from claimstream.schemas.verdicts import Label, Match, Tier
from claimstream.text.words import word_set

ESTABLISHED = word_set(
    """20minutes.fr aap.com.au afp.com africacheck.org agencialupa.org altnews.in aosfatos.org
    apnews.com bbc.co.uk bbc.com boomlive.in chequeado.com correctiv.org dpa-factchecking.com
    dubawa.org dw.com factcheck.org factcheckhub.com factcheckni.org factly.in feedback.org
    fullfact.org leadstories.com lemonde.fr maldita.es mimikama.org newtral.es pesacheck.org
    politifact.com rappler.com reuters.com snopes.com usatoday.com washingtonpost.com"""
)
"""Fact-checkers, and newsrooms with a fact-checking desk, that need no tier to be known."""


class Meaning(NamedTuple):
    verdict: Label | None
    outright: bool = False
    """Wholly true or wholly false, so that something follows for the opposite claim."""


_WORDINGS = {
    Meaning("supported", outright=True): """true, correct, accurate, verified, confirmed,
        correct attribution, geppetto checkmark, verdadero, verdadeiro, vero, vrai, wahr, richtig,
        waar, prawda, doğru, benar, 正確""",
    Meaning("supported"): """mostly true, mostly correct, mostly accurate, largely true,
        largely correct, one pinocchio, plutôt vrai, größtenteils richtig""",
    Meaning("refuted", outright=True): """false, incorrect, not true, untrue, wrong, fake,
        fake news, hoax, pants on fire, really false, totally false, completely false, fabricated,
        fabricated content, fabricated news, four pinocchios, falso, falsa, faux, falsch, bulo,
        frei erfunden, onwaar, fałsz, yanlış, salah, 錯誤, 错误, زائف, خطأ""",
    Meaning("refuted"): """mostly false, largely false, inaccurate, three pinocchios, scam,
        misattributed, miscaptioned, altered, altered image, altered photo, altered video,
        altered photo video, doctored, manipulated, manipulated media, fake post, satire,
        labeled satire, originated as satire, plutôt faux, größtenteils falsch""",
    Meaning("mixed"): """mixture, mixed, half true, partly true, partially true, somewhat true,
        partly false, partlyfalse, partially false, somewhat false, misleading, misleading claim,
        misleading content, missing context, lacks context, needs context, out of context,
        decontextualized, exaggerated, exaggeration, cherry picks, two pinocchios, engañoso,
        enganoso, verdad a medias, exagerado, distorcido, impreciso, sem contexto,
        não é bem assim, trompeur, irreführend, teilweise falsch, fehlender kontext, 部分錯誤""",
    Meaning("unverified"): """unproven, unverified, unsubstantiated, unsupported, unfounded,
        no evidence, research in progress, unbelegt, insustentável, 證據不足""",
}


def _key(rating: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", rating.casefold()))


_MEANINGS = {
    _key(wording): known for known, wordings in _WORDINGS.items() for wording in wordings.split(",")
}


def meaning(rating: str | None) -> Meaning:
    """Look up a rating, allowing for an explanation after it: "False. The photo is from 2011"."""
    if not rating or "?" in rating:
        return Meaning(None)
    opening, *rest = re.split(r"[.:!] ", rating, maxsplit=1)
    known = _MEANINGS.get(_key(opening), Meaning(None))
    # What follows a "True" tends to take it back: "Verified: false", "True. But misleading".
    if rest and known.verdict == "supported":
        known = Meaning(None)
    return _MEANINGS.get(_key(rating), known)


def is_known_publisher(url: str | None, tier: Tier | None) -> bool:
    """`tier` is what the operator has set for the address's source, or None if nothing."""
    return source_of(url) in ESTABLISHED if tier is None else tier != "unknown"


def best(matches: Sequence[Match], count: int) -> list[Match]:
    """Return the closest matches. Strangers' copies never crowd out the closest trusted one."""
    ranked = sorted(matches, key=lambda match: -match.score)
    trusted = next((match for match in ranked if match.trusted), None)
    if trusted is None or trusted in ranked[:count]:
        return ranked[:count]
    return [*ranked[: count - 1], trusted]
