"""Joins captions into sentences, each with its speaker and its time."""

import re
from bisect import bisect_right
from collections.abc import Collection, Iterator, Sequence
from itertools import accumulate, pairwise

from claimstream.schemas.broadcasts import Caption
from claimstream.schemas.locators import Locator
from claimstream.text.sentences import sentences
from claimstream.text.speakers import Cast, label_of, without_sounds

UNSTOPPED_WORDS = 60
"""So many words without a stop show that the captions have no punctuation."""
BREATH_WORDS = 18
"""Unpunctuated captions are cut at the end of the first caption to reach this many words."""
PARAGRAPH_CHARACTERS = 500

_NEW_VOICE = re.compile(r"\s*>{2,3}\s*|^\s*[-–] ?(?=[A-Z\[(])")
_STOP = re.compile(r"[.!?…][\"'”’)]*$")
_LEADING_MARK = re.compile(r"[.,;:!?](?: |$)")
_SPACE_BEFORE_A_MARK = re.compile(r" (?=[.,!?](?: |$))")


def sentences_in(captions: Sequence[Caption], common_words: Collection[str] = ()) -> list[Caption]:
    """Return the sentences of a complete transcript, including an unfinished last one."""
    ended, unfinished = finished_sentences(None, captions, common_words)
    return [*ended, *closed(unfinished)]


def closed(unfinished: Caption | None) -> list[Caption]:
    """Return the remainder of some captions as a sentence, if it has any words."""
    return [_with_full_stop(unfinished)] if unfinished and unfinished.text else []


def finished_sentences(
    unfinished: Caption | None, captions: Sequence[Caption], common_words: Collection[str] = ()
) -> tuple[list[Caption], Caption | None]:
    """Return the sentences that have ended, and the remainder to pass in with the next captions.

    The remainder may have no words, and only record who is speaking. `common_words` help to tell
    a word before a colon from a speaker's name.
    """
    turns = _turns(unfinished, captions, common_words)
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


def _turns(
    unfinished: Caption | None, captions: Sequence[Caption], common_words: Collection[str]
) -> list[list[Caption]]:
    """Group the captions into runs by one speaker, without labels or the names of sounds."""
    turns = [[unfinished]] if unfinished else []
    cast = Cast([caption.text for caption in captions], common_words)
    for caption in captions:
        for place, part in enumerate(_NEW_VOICE.split(caption.text)):
            before = turns[-1][-1] if turns and not place else Caption(text="")
            said = _as_spoken(caption.model_copy(update={"text": part}), before, cast)
            if not turns or place or said.speaker != before.speaker:
                turns.append([said])
                continue
            # A cue that repeats and extends the last may begin with a mark for the word before.
            if before.text and (mark := _LEADING_MARK.match(said.text)):
                marked = before.text.rstrip(",") + mark[0].strip()
                turns[-1][-1] = before.model_copy(update={"text": marked})
                said = said.model_copy(update={"text": said.text[mark.end() :]})
            if said.text:
                turns[-1].append(said)
    return turns


def _as_spoken(caption: Caption, before: Caption, cast: Cast) -> Caption:
    """Return the caption with its speaker, and with only the words that were said."""
    speaker = caption.speaker or before.speaker
    leading = before.text if speaker == before.speaker else ""
    words = without_sounds(caption.text, leading)
    label = label_of(words)
    if label and caption.speaker:
        words = label.speech if label.name.casefold() == caption.speaker.casefold() else words
    elif label and cast.is_speaker(label, speaker, leading):
        speaker, words = label.name, label.speech
    words = _SPACE_BEFORE_A_MARK.sub("", words)
    return Caption(text=words, at_seconds=caption.at_seconds, speaker=speaker)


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
