"""Prepares a passage for the NLI model: with the context it needs, and only what it asserts.

A sentence is read as it stands unless the claim's own words are what it quotes, asks or foresees.
"""

from dataclasses import dataclass

from claimstream.schemas.documents import Passage, with_title
from claimstream.text import rebuttals
from claimstream.text.frames import Frame, Mode, mode_of
from claimstream.text.grammar import Parse
from claimstream.text.parsed import Parsed, ParsedClaim
from claimstream.text.proper_names import is_spelled_in
from claimstream.text.sentences import sentences
from claimstream.text.words import WORD, as_sentence, content, coverage, word_set

_LEANING_BACK = word_set("he she it they his her its their this that these yes no")


@dataclass(frozen=True)
class Premise:
    opening: str
    """The passage's title and heading, as far as they assert nothing that is in doubt."""
    asserted: str
    debunked: list[str]
    withheld: Mode | None
    """How the passage mentions the claim without asserting it, if it does."""
    passed_over: tuple[str, ...] = ()
    """The sentences that mention the claim without asserting it, unless they call it false."""

    @property
    def text(self) -> str:
        return self.opening + self.asserted


def leans_back(sentence: str) -> bool:
    first = WORD.search(sentence)
    return first is not None and first[0].lower() in _LEANING_BACK


def in_context(before: str, passage: str, after: str) -> str:
    """The passage, with any sentence before that it leans on, or after that answers it.

    The three are adjoining parts of one document, so the result can be quoted.
    """
    previous, following = sentences(before)[-1:], sentences(after)[:1]
    is_answer = before.rstrip().endswith("?") or rebuttals.calls_it_false(passage)
    if previous and (leans_back(passage) or is_answer):
        passage = before[previous[0].start :] + passage
    answer = following[0].of(after) if following else ""
    is_answered = rebuttals.answers_no(answer) or rebuttals.answers_yes(answer)
    if following and (passage.endswith("?") or is_answered):
        passage += after[: following[0].end]
    return passage


def prepare(claim: ParsedClaim, passage: Passage, parse: Parse) -> Premise:
    body = Parsed(passage.text, parse)
    texts = [sentence.span.of(passage.text) for sentence in body.sentences]
    in_a_list = rebuttals.announces_falsehoods(passage.heading or passage.title)
    is_announced = is_answer = False
    asserted: list[str] = []
    passed_over: list[str] = []
    cut: list[Frame] = []
    for sentence, found in zip(texts, body.frames, strict=True):
        if is_announced or (in_a_list and _is_listed(sentence, passage)):
            found = [Frame("debunks" if is_announced else "alleges", sentence)]
        is_announced = is_announced or (
            "following" in sentence and rebuttals.announces_falsehoods(sentence)
        )
        held = [frame for frame in found if _is_withheld(frame, claim, passage)]
        # Drop a bare "This is false." once what it denies is cut, or it would deny something else.
        if is_answer and len(content(sentence)) < 3 and rebuttals.answers_no(sentence):
            sentence = ""
        is_answer = mode_of(held) == "debunks"
        cut += held
        if mode_of(held) and not is_answer:
            passed_over.append(sentence)
        if not held:
            asserted.append(sentence)
        elif len(held) == 1 and held[0].rest:
            asserted.append(as_sentence(held[0].rest))
    debunked = [as_sentence(frame.content) for frame in cut if frame.mode == "debunks"]
    withheld = next((frame.mode for frame in cut if claim.share_in(frame.content) >= 0.5), None)
    title, heading = (
        _topic(Parsed(text, parse), claim, doubtful=bool(cut))
        for text in (passage.title, passage.heading)
    )
    opening = with_title(title, "", heading)
    return Premise(
        opening, " ".join(filter(None, asserted)), debunked, withheld, tuple(passed_over)
    )


def _is_listed(sentence: str, passage: Passage) -> bool:
    """Whether the sentence is an item in a list of falsehoods.

    Under "Five myths", the items are the myths, and the prose is what corrects them.
    """
    label, _ = rebuttals.label_of(sentence)
    is_item = not passage.text[0].isalpha() or len(sentences(passage.text)) == 1
    return is_item and label.isdisjoint(["fact", "truth"])


def _is_withheld(frame: Frame, claim: ParsedClaim, passage: Passage) -> bool:
    if frame.mode == "instructs":
        return True
    elsewhere = passage.titled.replace(frame.content.strip('."” '), "")
    inside = claim.share_in(frame.content)
    holds_the_claim = inside >= 0.5 or inside > claim.share_in(elsewhere)
    return holds_the_claim and not _is_what_is_claimed(frame, claim, passage.title)


def _is_what_is_claimed(frame: Frame, claim: ParsedClaim, title: str) -> bool:
    """Whether the claim is itself about such a quotation or forecast, so that the frame counts.

    A claim about speech is settled by speech, and a forecast by a forecast.
    """
    if frame.mode in ("predicts", "hedges"):
        return claim.is_tentative
    if frame.mode == "debunks":
        # That Orr falsely said something confirms that Orr said it.
        is_told = any(mode_of(found) in ("quotes", "alleges") for found in claim.frames)
        return is_told and bool(frame.speaker) and coverage(claim.text, frame.content) < 0.8
    speaker = title if leans_back(frame.speaker) else frame.speaker
    # Someone's word about themselves is still only their word.
    about_speaker = any(
        is_spelled_in(name.key[-1:], speaker) and not is_spelled_in(name.key[-1:], frame.content)
        for name in claim.names
    )
    return frame.mode != "asks" and (
        claim.is_about_speech or (frame.mode == "quotes" and about_speaker)
    )


def _topic(title: Parsed, claim: ParsedClaim, *, doubtful: bool) -> str:
    """The title, or only its names where it could pass for a statement of the claim."""
    is_hedged = any(map(mode_of, title.frames)) and len(title.words) > 3
    if is_hedged or (doubtful and coverage(claim.text, title.text) > 0.7):
        return ", ".join(name.span.of(title.text) for name in title.names if len(name.key) <= 3)
    return title.text
