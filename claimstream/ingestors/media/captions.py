"""Reads captions from SRT, WebVTT or a podcast's JSON transcript, a line at a time."""

import html
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from claimstream import limits
from claimstream.errors import BadInput
from claimstream.rules.extraction import transcripts
from claimstream.schemas.broadcasts import Caption
from claimstream.schemas.documents import Entry
from claimstream.schemas.locators import Medium

_TIMING = re.compile(r"\s*(?:(\d{1,4}):)?(\d{1,2}):(\d{1,2})(?:[.,:](\d{1,3}))?\s*-->\s*\d")
_OPENING = re.compile(r"\s*(?:WEBVTT|(?:\d+\s*\n\s*)?[\d:.,]{5,14}\s*-->)")
_VOICE = re.compile(r"<v(?:\.[^\s<>]*)?\s+([^<>]{1,200})>")
_MARKUP = re.compile(
    r"<rt>[^<]*</rt>|</?[a-zA-Z][^<>]*>|<[\d:.]+>|\{\\[^{}]*\}|\x1b\[[\d;]*[a-zA-Z]"
)


def are_captions(text: str) -> bool:
    return bool(_OPENING.match(text[:1_000]))


def read_captions(text: str) -> Entry:
    """Return the transcript in an SRT or WebVTT file. Raises BadInput."""
    reader = CaptionParser(is_timed=True)
    return as_entry(caption for line in text.split("\n") for caption in reader.read(line))


def is_json_transcript(whole: Any) -> bool:
    segments = whole.get("segments") if isinstance(whole, dict) else None
    return isinstance(segments, list) and all(isinstance(part, dict) for part in segments)


def read_json_transcript(whole: Mapping[str, Any]) -> Entry:
    """Return the transcript in a podcast's JSON, or in the JSON that Whisper's command writes."""
    return as_entry(
        _caption(
            str(segment.get("body") or segment.get("text") or ""),
            float(segment.get("startTime") or segment.get("start") or 0),
            str(segment.get("speaker") or ""),
        )
        for segment in whole["segments"]
    )


def as_entry(captions: Iterable[Caption], transcribed_from: Medium | None = None) -> Entry:
    sentences = transcripts.sentences_in(list(captions))
    if not sentences:
        raise BadInput("no words are spoken in it")
    if len(sentences) > limits.LOCATORS:
        raise BadInput(f"it has more than {limits.LOCATORS:,} sentences")
    text, locators = transcripts.written_out(sentences)
    return Entry(text=text, locators=locators, transcribed_from=transcribed_from)


class CaptionParser:
    """Parses captions one line at a time.

    Until it meets a timestamp or a WebVTT header it takes every line for a caption, unless
    `is_timed` is set.
    """

    def __init__(self, *, is_timed: bool = False) -> None:
        self._is_timed = is_timed
        self._at_seconds: float | None = None
        self._in_a_cue = False
        self._number = ""
        """A line of digits, which is a cue's number if a time comes next."""
        self._shown: list[str] = []
        self._shown_before: list[str] = []

    def read(self, line: str) -> Iterator[Caption]:
        if timing := _TIMING.match(line):
            hours, minutes, seconds, part = timing.groups("0")
            self._at_seconds = float(
                f"{3600 * int(hours) + 60 * int(minutes) + int(seconds)}.{part}"
            )
            self._is_timed = self._in_a_cue = True
            self._number, self._shown, self._shown_before = "", [], self._shown
            return
        if self._number:
            yield _caption(self._number, self._at_seconds)
            self._number = ""
        if line.startswith("WEBVTT"):
            self._is_timed = True
        elif not line.strip():
            # Some files leave an empty line between a time and its words.
            self._in_a_cue = self._in_a_cue and (not self._shown or bool(line.strip("\r\n")))
        elif self._in_a_cue or not self._is_timed:
            if line.strip().isdecimal():
                self._number = line.strip()
            else:
                yield from self._words(line)

    def _words(self, line: str) -> Iterator[Caption]:
        opening, *voiced = _VOICE.split(line)
        parts = zip(["", *voiced[::2]], [opening, *voiced[1::2]], strict=True)
        said = [(name, html.unescape(_MARKUP.sub("", words)).strip()) for name, words in parts]
        shown = " ".join(words for _, words in said).strip()
        # Captions that roll up the screen begin by repeating the lines that are still on it.
        is_repeated = shown in self._shown_before and set(self._shown) <= set(self._shown_before)
        self._shown = [*self._shown[-3:], shown]
        if not (is_repeated and self._is_timed):
            for name, words in said:
                if name or words:
                    yield _caption(words, self._at_seconds, html.unescape(name))


def _caption(words: str, at_seconds: float | None, speaker: str = "") -> Caption:
    if len(words) > limits.CAPTION_CHARACTERS:
        raise BadInput(f"a caption is longer than {limits.CAPTION_CHARACTERS:,} characters")
    name = " ".join(speaker.split())[:200] if any(map(str.isalnum, speaker)) else None
    return Caption(text=unicodedata.normalize("NFC", words), at_seconds=at_seconds, speaker=name)
