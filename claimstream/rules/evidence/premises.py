"""Prepares a passage for the reader: with the context it needs, and only what it asserts.

A sentence is read as it stands unless the claim's own words are what it quotes, asks or foresees.
"""

from dataclasses import dataclass

from claimstream.rules.reading.source import labels_in, name_words
from claimstream.schemas.documents import Passage, with_title
from claimstream.schemas.dossiers import Candidate
from claimstream.schemas.locators import Locator, locator_at, locators_within
from claimstream.text import rebuttals
from claimstream.text.details import is_spelled_in
from claimstream.text.frames import Frame, Mode, mode_of
from claimstream.text.grammar import Parse
from claimstream.text.parsed import Parsed, ParsedClaim
from claimstream.text.sentences import sentences
from claimstream.text.turns import known_turns, turns
from claimstream.text.words import WORD, as_sentence, content, coverage, word_set

_LEANING_BACK = word_set("he she it they his her its their this that these yes no")

ONLY_SAID = "is a transcript, which shows what was said and not what is so"
SOMEONE_ELSE = "has someone else saying it"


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


def with_speakers(candidate: Candidate, document: str) -> Candidate:
    """Give a passage of a written transcript its speakers, whose labels may stand far above it."""
    if known_turns(candidate.locators) or not (labels := labels_in(document)):
        return candidate
    within = locators_within(labels, document.find(candidate.text), len(candidate.text))
    # A written transcript may be a PDF, which has pages.
    starts = sorted({one.start for one in [*within, *candidate.locators]})
    marked = candidate.model_copy()
    marked.locators = [
        Locator(
            start=start,
            page=locator_at(candidate.locators, start).page,
            speaker=locator_at(within, start).speaker,
        )
        for start in starts
    ]
    return marked


def as_reported(candidate: Candidate, claim: ParsedClaim) -> tuple[Candidate, str | None]:
    """Return the passage as the reader should have it, and why it cannot count, if so.

    Each sentence of a transcript is given its speaker, and other people's are left out.
    """
    if not (known := known_turns(candidate.locators)):
        return candidate, None
    if not any(sentence.reports_speech for sentence in claim.sentences):
        return candidate, ONLY_SAID
    credited = next((one.speaker for one in claim.sentences if one.speaker), None)
    # The parser does not know every surname for a person's.
    named = name_words(credited.name) if credited and credited.name.istitle() else set()
    kept = [
        f"{speaker.title()} said: {span.of(candidate.text)}" if speaker else span.of(candidate.text)
        for span, speaker in turns(candidate.text, sentences(candidate.text), known)
        if not (named and name_words(speaker or "")) or named & name_words(speaker or "")
    ]
    if not kept:
        return candidate, SOMEONE_ELSE
    reported = candidate.model_copy()
    reported.text = " ".join(kept)
    return reported, None
