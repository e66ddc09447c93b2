"""Does a sentence hold a fact that can be checked, and does its article stand behind it?"""

import re

from claimstream.text.frames import mode_of
from claimstream.text.prose import Sentence

LEAST_WORDS = 3
LONGEST_HEADING = 20

_ENDED = re.compile(r"[.!?…:][\"'”’)\] ]*$|[\"”]$")
_ON_RECORD = re.compile(
    r"^(?!.*\b(?:could|might|may|if)\b).*\b(?:will .{0,300}\d{4}|accused|charged)\b"
)
_BOILERPLATE = re.compile(
    r"(?i)\b(?:subscribe|newsletter|cookies|copyright|click|promo code|sign up|read more"
    r"|rights reserved|contributed (?:to this|reporting)|reporting by|an earlier version of this"
    r"|getty|(?:requires?|needs?|enable|turn on) javascript)\b|[©|]|^\(?Photo\b"
)


def has_fact(sentence: Sentence) -> bool:
    """Whether the sentence holds a checkable fact. Reported speech counts, whatever was said."""
    form, text = sentence.form, sentence.text
    if len(text.split()) < LEAST_WORDS or _BOILERPLATE.search(text):
        return False
    if sentence.quotations or (sentence.speaker and sentence.speaker.words):
        return True
    if form.is_question:
        return False
    # A speaker's "we have the highest taxes" is a claim, and a writer's "we went along" is not.
    is_aside = form.is_personal and not (sentence.speaker or sentence.is_spoken)
    return bool(sentence.details) or (form.is_clause and not form.is_opinion and not is_aside)


def is_whole(sentence: Sentence, *, in_post: bool) -> bool:
    """Whether this is a full sentence, and not a heading, a caption or a fragment.

    In a post, a sentence needs neither a capital nor a full stop.
    """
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


def is_put_forward(sentence: Sentence) -> bool:
    """Whether the article, or someone whom it credits, gives the sentence as fact."""
    if mode_of(sentence.frames) in ("asks", "instructs") or sentence.form.is_question:
        return False
    is_disowned = any(frame.is_main and frame.is_disowned for frame in sentence.frames)
    return not is_disowned and not is_debunked(sentence)


def is_debunked(sentence: Sentence) -> bool:
    """Whether the article repeats the sentence only to call it false."""
    return mode_of(sentence.frames) == "debunks"


def is_speculation(sentence: Sentence) -> bool:
    """Whether the sentence is a forecast or a rumour.

    A dated announcement or an accusation is not, because it is itself a matter of record.
    """
    modes = {frame.mode for frame in sentence.frames}
    return bool(modes & {"predicts", "hedges", "alleges"}) and not _ON_RECORD.search(sentence.text)
