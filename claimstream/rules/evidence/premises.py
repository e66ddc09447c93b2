"""Prepares a passage for the NLI model: with the context it needs, and only what it asserts."""

import re
from dataclasses import dataclass
from itertools import pairwise

from claimstream.schemas.documents import Passage, with_title
from claimstream.text import speech
from claimstream.text.names import mention, names
from claimstream.text.sentences import sentences
from claimstream.text.speech import Mode, Utterance
from claimstream.text.words import as_sentence, content, coverage

_LEANS_BACK = re.compile(r"\W*(?:he|she|it|they|his|her|its|their|this|that|these|yes|no)\b", re.I)
_PRONOUN = re.compile(r"(?:he|she|they|it)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Premise:
    title: str
    asserted: str
    debunked: list[str]
    withheld: Mode | None
    """How the passage mentions the claim without asserting it, if it does."""

    @property
    def text(self) -> str:
        return with_title(self.title, self.asserted)


def in_context(before: str, passage: str, after: str) -> str:
    """The passage, with any sentence before that it leans on, or after that answers it.

    The three are adjoining parts of one document, so the result can be quoted.
    """
    previous, following = sentences(before)[-1:], sentences(after)[:1]
    if previous and (_LEANS_BACK.match(passage) or before.rstrip().endswith("?")):
        passage = before[previous[0].start :] + passage
    if following and (passage.endswith("?") or speech.is_rebuttal(following[0].of(after))):
        passage += after[: following[0].end]
    return passage


def prepare(claim: str, passage: Passage) -> Premise:
    # What follows a semicolon is outside any "she said" before it.
    texts = [
        clause
        for span in sentences(passage.text)
        for clause in re.split(r"(?<=;) (?![^(]*\))", span.of(passage.text))
    ]
    asserted: list[str] = []
    debunked: list[str] = []
    withheld = None
    answered = heralded = False
    for sentence, following in pairwise([*texts, ""]):
        said = Utterance("debunks", sentence) if heralded else speech.utterance(sentence, following)
        heralded = heralded or speech.heralds_falsehoods(sentence)
        if answered and len(content(sentence)) < 3:
            sentence = ""  # "This is false." would be read as denying the wrong thing.
        answered = said.mode == "debunks" and speech.is_rebuttal(following)
        if _counts(said, claim, passage.title):
            asserted.append(sentence)
            continue
        asserted.append(said.aside and as_sentence(said.aside))
        if said.mode == "debunks":
            debunked.append(as_sentence(said.content))
        if coverage(claim, said.content) >= 0.5:
            withheld = said.mode
    text = " ".join(filter(None, asserted))
    title = _topic(passage.title, claim, doubtful=bool(withheld or debunked))
    return Premise(title, text, debunked, withheld)


def _counts(said: Utterance, claim: str, title: str) -> bool:
    """Whether the sentence may be read as it stands. A claim about speech is settled by speech."""
    if said.mode == "instructs":
        return False
    if said.mode == "asserts" or not content(claim) & content(said.content):
        return True
    if said.mode == "predicts":
        return speech.is_prediction(claim)
    if said.mode in ("quotes", "alleges"):
        speakers = names(title if _PRONOUN.match(said.speaker) else said.speaker)
        # Someone's word about themselves is still only their word.
        bystanders = [name for name in speakers if mention(name, said.content) != "named"]
        about_speaker = any(mention(name, claim) == "named" for name in bystanders)
        return speech.is_about_speech(claim) or (said.mode == "quotes" and about_speaker)
    # That Orr falsely said something confirms that Orr said it.
    return (
        said.mode == "debunks"
        and bool(speech.utterance(claim).speaker)
        and coverage(claim, said.content) < 0.8
    )


def _topic(title: str, claim: str, *, doubtful: bool) -> str:
    """The title, or only its names where it could pass for a statement of the claim."""
    floated = speech.utterance(title).mode != "asserts" and len(title.split()) > 3
    if floated or (doubtful and coverage(claim, title) > 0.7):
        return ", ".join(" ".join(name) for name in names(title) if len(name) <= 3)
    return title
