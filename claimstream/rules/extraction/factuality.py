"""Does a sentence hold a fact that can be checked, and does its article stand behind it?"""

import re

from claimstream.text import speech
from claimstream.text.prose import Sentence

LEAST_WORDS = 3
LONGEST_HEADING = 20

_ENDED = re.compile(r"[.!?…:][\"'”’)\] ]*$|[\"”]$")
_BOILERPLATE = re.compile(
    r"(?i)\b(?:subscribe|newsletter|cookies|copyright|click|promo code|sign up|read more"
    r"|rights reserved|contributed (?:to this|reporting)|reporting by|an earlier version of this"
    r"|getty|(?:requires?|needs?|enable|turn on) javascript)\b|[©|]|^\(?Photo\b"
)


def has_fact(sentence: Sentence) -> bool:
    """That someone said a thing is a fact, whatever they said."""
    form, text = sentence.form, sentence.text
    if len(text.split()) < LEAST_WORDS or _BOILERPLATE.search(text):
        return False
    if sentence.quotations or (sentence.speaker and sentence.speaker.words):
        return True
    if form.is_question:
        return False
    # A speaker's "we have the highest taxes" is a claim, and a writer's "we went along" is not.
    is_aside = form.is_personal and not sentence.speaker
    return bool(sentence.details) or (form.is_clause and not form.is_opinion and not is_aside)


def is_whole(sentence: Sentence, *, in_post: bool) -> bool:
    """Not a heading, a caption or a piece. A post need not end its sentences with a stop."""
    text = sentence.text
    ended = in_post or _ENDED.search(text) or len(text.split()) > LONGEST_HEADING
    opens = text.lstrip("“\"‘'$£€")[:1]
    begun = in_post or opens.isdigit() or opens.isupper() or text[1:2].isupper()
    paired = all(text.count(a) == text.count(b) for a, b in ("()", "[]")) and text.count(
        "”"
    ) <= text.count("“")
    return bool(ended and begun and paired and sentence.form.is_clause) and not text.endswith(
        (":", "…", "...")
    )


def is_put_forward(sentence: Sentence, following: str) -> bool:
    """Whether the article, or someone whom it credits, gives it as fact."""
    said = speech.utterance(sentence.text, following)
    if said.mode in ("asks", "debunks", "instructs") or sentence.form.is_question:
        return False
    return not said.speaker or not speech.is_disowned(sentence.text, said)


def is_debunked(sentence: Sentence, following: str) -> bool:
    """Whether the article repeats it only to call it false."""
    return speech.utterance(sentence.text, following).mode == "debunks"


def is_speculation(claim: str) -> bool:
    """A forecast or a rumour. An announcement or an accusation is itself a matter of record."""
    mode = speech.utterance(claim).mode
    return mode in ("predicts", "alleges") and not _ON_RECORD.search(claim)


_ON_RECORD = re.compile(r"^(?!.*\b(?:could|might|may|if)\b).*\b(?:will .*\d{4}|accused|charged)\b")
