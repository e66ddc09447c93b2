"""Joins captions into sentences, each with its speaker and its time."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise

from claimstream.schemas.broadcasts import Caption
from claimstream.schemas.locators import Locator
from claimstream.text.sentences import sentences
from claimstream.text.words import FUNCTION_WORDS

UNSTOPPED_WORDS = 60
"""So many words without a stop show that the captions have no punctuation."""
BREATH_WORDS = 18
"""Unpunctuated captions are cut at the end of the first caption to reach this many words."""
PARAGRAPH_CHARACTERS = 500

_NAME = r"[A-ZÀ-Þ][\w.'’-]*(?: (?:[A-ZÀ-Þ][\w.'’-]*|\d{1,2})){0,3}"
_LABEL = re.compile(
    rf"(?:(?P<name>{_NAME})(?: \([^()]{{1,40}}\))?:|\[(?P<tag>{_NAME})\]:)(?:\s+|$)"
)
_NEW_VOICE = re.compile(r"\s*>{2,3}\s*|^\s*[-–] ?(?=[A-Z\[(])")
_SOUND = re.compile(
    r"\[[^\[\]]{1,60}\](?!:)|\((?:[A-Z ]{4,40}|[a-z]+(?: [a-z]+)?)\)(?!:)|[♪♫\x00-\x1f]+"
)
_STOP = re.compile(r"[.!?…][\"'”’)]*$")
_SPACE_BEFORE_A_MARK = re.compile(r" (?=[.,!?](?: |$))")


def sentences_in(captions: Sequence[Caption]) -> list[Caption]:
    """Return the sentences of a complete transcript, including an unfinished last one."""
    ended, unfinished = finished_sentences(None, captions)
    return [*ended, _with_full_stop(unfinished)] if unfinished and unfinished.text else ended


def finished_sentences(
    unfinished: Caption | None, captions: Sequence[Caption]
) -> tuple[list[Caption], Caption | None]:
    """Return the sentences that have ended, and the remainder to pass in with the next captions.

    The remainder may have no words, and only record who is speaking.
    """
    turns = _turns(unfinished, captions)
    ended = [_with_full_stop(said) for turn in turns[:-1] for said in _sentences(turn)]
    if not turns:
        return [], None
    last = list(_sentences(turns[-1]))
    rest = Caption(text="", speaker=turns[-1][0].speaker)
    if last and _is_open(last[-1].text):
        rest = last.pop()
    return [*ended, *map(_with_full_stop, last)], rest


def _is_open(sentence: str) -> bool:
    """Whether the sentence may go on. Only the next words tell if "Mr." or "U.S." ended it."""
    may_go_on = re.search(r"(?:\b[A-Z]\.){2}$|\.\.\.$|…$", sentence)
    return bool(may_go_on) or len(sentences(f"{sentence} Then it went on.")) == 1


def written_out(said: Sequence[Caption]) -> tuple[str, list[Locator]]:
    """Return the transcript as text, with a locator for each sentence.

    Each turn opens a paragraph with its speaker's name.
    """
    parts: list[str] = []
    locators = []
    length, paragraph_start, speaker = 0, 0, None
    for sentence in said:
        is_new = sentence.speaker != speaker or length - paragraph_start > PARAGRAPH_CHARACTERS
        lead = ("\n\n" if is_new else " ") if parts else ""
        if is_new:
            paragraph_start = length
        if sentence.speaker and sentence.speaker != speaker:
            lead += f"{sentence.speaker}: "
        speaker = sentence.speaker
        start = length + len(lead)
        locators.append(Locator(start=start, at_seconds=sentence.at_seconds, speaker=speaker))
        parts.append(lead + sentence.text)
        length = start + len(sentence.text)
    return "".join(parts), locators


def _turns(unfinished: Caption | None, captions: Sequence[Caption]) -> list[list[Caption]]:
    """Group the captions into runs by one speaker, without labels or the names of sounds."""
    turns = [[unfinished]] if unfinished else []
    for caption in captions:
        for place, words in enumerate(_NEW_VOICE.split(caption.text)):
            words = _SPACE_BEFORE_A_MARK.sub("", " ".join(_SOUND.sub(" ", words).split()))
            before = turns[-1][-1] if turns else Caption(text="")
            speaker = caption.speaker or (None if place else before.speaker)
            label = _LABEL.match(words)
            if label and _names_a_speaker(label, "" if place else before.text, caption.speaker):
                speaker, words = (
                    caption.speaker or label["name"] or label["tag"],
                    words[label.end() :],
                )
            if not turns or place or speaker != before.speaker:
                turns.append([])
            elif not words:
                continue
            turns[-1].append(Caption(text=words, at_seconds=caption.at_seconds, speaker=speaker))
    return turns


def _names_a_speaker(label: re.Match[str], before: str, given: str | None) -> bool:
    """Whether a label names a speaker, unlike "Ohio:" in mid-sentence or "First: we" in a list."""
    name = label["name"] or label["tag"]
    if given:
        return name.casefold() == given.casefold()
    goes_on = label.string[label.end() : label.end() + 1].islower()
    is_led_up_to = before.endswith(",") or before.rpartition(" ")[2] in FUNCTION_WORDS
    return name.isupper() or not (goes_on or is_led_up_to)


def _sentences(turn: Sequence[Caption]) -> Iterator[Caption]:
    """Yield a turn's sentences, each timed by the caption in which it begins."""
    spoken = [caption for caption in turn if caption.text]
    text = " ".join(caption.text for caption in spoken)
    starts = [0, *accumulate(len(caption.text) + 1 for caption in spoken)]
    for run in _punctuated_runs(spoken):
        offset = starts[run.start]
        part = text[offset : starts[run.stop] - 1]
        for span in sentences(part):
            first = spoken[bisect_right(starts, offset + span.start) - 1]
            if any(map(str.isalnum, span.of(part))):
                yield first.model_copy(update={"text": span.of(part)})


def _punctuated_runs(spoken: Sequence[Caption]) -> Iterator[range]:
    """Yield ranges of captions: a single one, unless unpunctuated stretches must be cut up."""
    cuts, since_stop, breath, is_unstopped = [0], 0, 0, False
    breaths: list[int] = []
    for end, caption in enumerate(spoken, start=1):
        count = len(caption.text.split())
        since_stop, breath = since_stop + count, breath + count
        if re.search(r"[.!?,](?!\w)", caption.text):
            since_stop, breaths, breath, is_unstopped = 0, [], 0, False
        elif breath >= BREATH_WORDS:
            breaths, breath = [*breaths, end], 0
        if is_unstopped or since_stop >= UNSTOPPED_WORDS:
            cuts, breaths, is_unstopped = cuts + breaths, [], True
    return (range(*pair) for pair in pairwise([*cuts, len(spoken)]) if pair[0] < pair[1])


def _with_full_stop(sentence: Caption) -> Caption:
    """Add a capital and a full stop, so that sentences stay apart when they are written out."""
    text = sentence.text if _STOP.search(sentence.text) else f"{sentence.text.rstrip(',;:')}."
    opening = text[0].upper() if text[1:2].islower() or text[1:2] == " " else text[0]
    return sentence.model_copy(update={"text": opening + text[1:]})
