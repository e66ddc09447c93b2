"""Maps fact-checkers' ratings to verdicts. A rating that is not listed gives no verdict."""

import re
from typing import NamedTuple

from claimstream.schemas.verdicts import Label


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
