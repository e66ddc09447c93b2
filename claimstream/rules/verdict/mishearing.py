"""A machine may mishear a figure or a name, so a refutation that rests on one is never sure."""

import re
from typing import TypeVar

from claimstream.rules.calibration import VERDICTS
from claimstream.schemas.locators import Medium
from claimstream.schemas.verdicts import FLAGGED, Finding, SentenceVerdict
from claimstream.text.dates import periods
from claimstream.text.numbers.quantities import quantities

Judged = TypeVar("Judged", Finding, SentenceVerdict)

_MAY_BE_MISHEARD = "{} transcribed by machine, which may have misheard it."
_SOUND_ALIKE = "The two figures sound alike, so listen to the recording."


def with_doubt(judged: Judged, text: str, transcribed_from: Medium | None) -> Judged:
    """Add a warning to a flagged verdict whose faulty figure or name was transcribed from speech.

    If the two figures sound alike, the verdict becomes unverified. The correction's offsets refer
    to `text`, and `transcribed_from` is the medium that `text` came from.
    """
    correction = judged.correction
    if judged.verdict not in FLAGGED or correction is None:
        return judged
    against = [quote for quote in judged.evidence if quote.stance == "refutes"]
    is_heard = transcribed_from == "speech"
    is_quote_heard = bool(against) and all(quote.transcribed_from == "speech" for quote in against)
    fault = text[correction.start : correction.end]
    is_name = all(word[0].isupper() for word in fault.split())
    if not (is_heard or is_quote_heard) or not (is_name or _has_figure(fault)):
        return judged
    warning = _MAY_BE_MISHEARD.format("This was" if is_heard else "The quote was")
    changes: dict[str, object] = {"explanation": f"{judged.explanation} {warning}"}
    if isinstance(judged, Finding):
        changes["confidence"] = min(judged.confidence, VERDICTS.misheard)
    if sound_alike(fault, correction.source_says):
        changes |= {
            "verdict": "unverified",
            "explanation": f"{changes['explanation']} {_SOUND_ALIKE}",
            "correction": None,
            "evidence": [quote.as_neutral() for quote in judged.evidence],
            "independent_sources": 0,
        }
        if isinstance(judged, Finding):
            changes |= {"status": "model_only", "leaning": "refuted"}
    return judged.model_copy(update=changes)


def sound_alike(heard: str, stated: str) -> bool:
    """Whether two figures sound alike: "fifteen" and "fifty", or "million" and "billion".

    Figures with the same digits, such as "4.5" and "45", do too.
    """
    return (
        any(
            _is_teen_for_ty(ours, theirs) or _is_teen_for_ty(theirs, ours) or ours == theirs
            for ours in _digits(heard)
            for theirs in _digits(stated)
        )
        and len(_digits(heard)) == len(_digits(stated)) == 1
    )


def _has_figure(words: str) -> bool:
    return bool(re.search(r"\d", words) or quantities(words) or periods(words))


def _digits(words: str) -> list[str]:
    """Return each figure's digits, without its decimal point or the zeros at either end."""
    values = [figure.value or (figure.low + figure.high) / 2 for figure in quantities(words)]
    return [f"{abs(value):.8e}".partition("e")[0].replace(".", "").rstrip("0") for value in values]


def _is_teen_for_ty(teen: str, ty: str) -> bool:
    return bool(re.fullmatch("[3-9]", ty)) and teen == f"1{ty}"
