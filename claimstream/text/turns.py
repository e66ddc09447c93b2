"""Takes the labels and datelines off a text's sentences, and says whose turn each is in."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple, Protocol

from claimstream.text.sentences import Span
from claimstream.text.speakers import PARTICLES, is_lead_in
from claimstream.text.words import dateline_end

_WORD = r"[A-ZÀ-Þ][\w.'’-]*"
_NAME = rf"{_WORD}(?:(?: (?:{'|'.join(sorted(PARTICLES))})){{0,2}} {_WORD}){{0,4}}"
_LABEL = re.compile(rf"^[ \t]*(?P<name>{_NAME})(?:(?:, | \()[^:\n]{{1,60}})?:\s+(?=\S)", re.M)
_HEADS = ("breaking", "update", "updated", "exclusive", "watch", "note", "related", "correction")
_PLACE_LINE = re.compile(r"[A-Z][\w.]+(?:,? [A-Z][\w.]+){0,4} [–—―] (?=[A-Z“\"])")
# Noise around a sentence: "(APPLAUSE)", or the "🚨BREAKING🚨" and the hashtags of a post.
_NOISE = r"[(\[][A-Z ]{4,}[)\]]"
_SYMBOL = r"[\u2190-\u2bff\ufe0f\u200d\U0001f000-\U0001faff]"
_BEFORE = re.compile(rf"(?:\s|{_NOISE}|{_SYMBOL}|[A-Z ]{{4,20}}(?:{_SYMBOL}|[:!]+))*+")
_AFTER = re.compile(rf"\s|{_NOISE}|{_SYMBOL}|(?<!\S)(?:#\w+|https?://\S+)")


class Turn(NamedTuple):
    start: int
    """The offset of the speaker's first word, after any label."""
    speaker: str | None


class Place(Protocol):
    @property
    def start(self) -> int: ...
    @property
    def at_seconds(self) -> float | None: ...
    @property
    def speaker(self) -> str | None: ...


def known_turns(places: Sequence[Place]) -> tuple[Turn, ...]:
    """Return the turns that a text's locators give, or none if it is not a recording's."""
    is_spoken = any(place.speaker or place.at_seconds is not None for place in places)
    return tuple(Turn(place.start, place.speaker) for place in places) if is_spoken else ()


def turns(
    text: str, spans: Sequence[Span], known: Sequence[Turn] = ()
) -> list[tuple[Span, str | None]]:
    """Pair each sentence with its speaker, from the `known` turns or else from `NAME:` labels."""
    labels = _known_labels(text, known) if known else _labels(text)
    found, speaker, label_end = [], None, 0
    for span in spans:
        while labels and labels[-1][0] < span.end:
            _, (label_end, speaker) = labels.pop()
        bare = _bare(Span(min(max(span.start, label_end), span.end), span.end), text)
        if bare.start < bare.end:
            found.append((bare, speaker))
    return found


def labelled_turns(text: str) -> list[Turn]:
    """Return the turns that `NAME:` labels mark, in order."""
    return [turn for _, turn in reversed(_labels(text))]


def _known_labels(text: str, known: Sequence[Turn]) -> list[tuple[int, Turn]]:
    """Return the turns, last first, each with the offset of its label or else of its first word."""
    found = []
    for turn in reversed(known):
        label = f"{turn.speaker}: "
        is_labelled = text.endswith(label, 0, turn.start)
        found.append((turn.start - len(label) if is_labelled else turn.start, turn))
    return found


def _labels(text: str) -> list[tuple[int, Turn]]:
    """Return the turns that `NAME:` labels mark, last first, each with its label's offset.

    There are none unless the text looks like a transcript: one "Note:" does not make it one.
    """
    labels = list(_LABEL.finditer(text))
    turns_of = Counter(label["name"] for label in labels)
    paragraphs = sum(1 for line in text.splitlines() if line.strip())
    opens = bool(labels) and not text[: labels[0].start()].strip() and labels[0]["name"].isupper()
    takes_turns = max(turns_of.values(), default=0) > 1 and 5 * len(labels) >= paragraphs
    if not opens and not takes_turns:
        return []
    return [
        # The "Q" and "A" of an interview name no one.
        (label.start(), Turn(label.end(), label["name"] if len(label["name"]) > 1 else None))
        for label in reversed(labels)
        if label["name"].split()[0].lower() not in _HEADS
        and (label["name"].isupper() or not is_lead_in(label["name"]))
    ]


def _bare(span: Span, text: str) -> Span:
    sentence = span.of(text)
    place = _PLACE_LINE.match(sentence)
    start = place.end() if place else dateline_end(sentence)
    lead_in = _BEFORE.match(sentence, start)
    start, end = lead_in.end() if lead_in else start, len(sentence)
    for noise in reversed(list(_AFTER.finditer(sentence, start))):
        if noise.end() == end:
            end = noise.start()
    return Span(start, end).moved(span.start)
