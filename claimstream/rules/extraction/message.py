"""Boils a check down for a client that wants one answer."""

import re
from collections.abc import Sequence
from typing import Literal

from claimstream import limits
from claimstream.schemas.checks import MessageReply
from claimstream.schemas.verdicts import Analysis, Label, Verdict
from claimstream.text.sentences import sentences
from claimstream.text.words import WORD, any_of

LEAST_WORDS = 3

_REPLY_VERDICTS: dict[Label, Literal["real", "fake"]] = {"supported": "real", "refuted": "fake"}
_GRAVEST_FIRST = ("refuted", "mixed", "unverified", "supported")
_GREETING = re.compile(
    r"\W*(?:hi|hello|hey|thanks|thank you|sorry|good (?:morning|afternoon|evening|night))"
    r"(?: \w+){0,3}?(?:[,!.]+ ?|$)",
    re.IGNORECASE,
)
_OPENERS = any_of(
    """please, (?:what|when|where|why|how)(?! [^,]+,), (?-i:[Ww]ho), tell me, let['’]s, see you,
    (?:can|could|would|will|do|are) you, i (?:feel|love|like|hate|hope|want|wish|prefer|need|am),
    i['’]m, have an?"""
)
_CHAT = re.compile(rf"\W*{_OPENERS}\b|.*\?$", re.IGNORECASE | re.DOTALL)
_ASKING = re.compile(
    r"\W*(?:is it true|(?:please )?(?:fact[- ]?)?check|i (?:heard|read|think))"
    r"(?: that|:| if| whether) ?",
    re.IGNORECASE,
)


def statements(message: str) -> list[str]:
    """Return the message's sentences, leaving out greetings, questions and feelings."""
    found = []
    for span in sentences(message):
        text = span.of(message)
        text = text[greeting.end() :] if (greeting := _GREETING.match(text)) else text
        if asking := _ASKING.match(text):
            text = text[asking.end() :].rstrip("? ")
        elif _CHAT.match(text):
            continue
        if len(WORD.findall(text)) >= LEAST_WORDS:
            found.append(text)
    return found


def is_one_claim(found: Sequence[str]) -> bool:
    return len(found) == 1 and len(found[0]) <= limits.CLAIM_CHARACTERS


def reply(
    verdicts: Sequence[Verdict], analysis: Analysis, check_id: str | None, why_none: str
) -> MessageReply:
    """Summarise a message's verdicts. Of several claims, the gravest verdict is reported."""
    worst = min(verdicts, key=lambda verdict: _GRAVEST_FIRST.index(verdict.verdict), default=None)
    decided = worst if worst and worst.verdict in _REPLY_VERDICTS else None
    lean = worst.signals.get("llm") if worst else None
    against = None
    if decided:
        against = (1 + decided.confidence * (1 if decided.verdict == "refuted" else -1)) / 2
    elif worst and worst.verdict == "mixed":
        against = 0.5
    quotes = [quote for quote in worst.evidence if quote.stance != "neutral"] if worst else []
    styled = "shipped style model" not in analysis.degraded
    about = f"On “{worst.claim}”: " if worst and len(verdicts) > 1 else ""
    return MessageReply(
        is_claim=worst is not None,
        verdict=_REPLY_VERDICTS[decided.verdict] if decided else "uncertain",
        confidence=decided and decided.confidence,
        ml_score=analysis.style_fake if styled else None,
        ai_score=round((1 - lean) / 2, 3) if isinstance(lean, int | float) else None,
        evidence_score=against and round(against, 3),
        manipulation_score=analysis.manipulation,
        explanation=about + worst.explanation if worst else why_none,
        evidence=list(dict.fromkeys(quote.url for quote in quotes if quote.url)),
        highlights=analysis.phrases,
        check_id=check_id,
        degraded=list(dict.fromkeys(name for verdict in verdicts for name in verdict.degraded)),
    )
