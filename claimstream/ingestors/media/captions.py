"""Reads SRT, WebVTT and podcasts' transcripts, whole or a line at a time as they come."""

import html
import re
import textwrap
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from claimstream import limits
from claimstream.errors import BadInput
from claimstream.ingestors.pages.markup import as_title, parse_html
from claimstream.ingestors.pages.visibility import keep_visible
from claimstream.models import linear
from claimstream.rules.extraction import transcripts
from claimstream.schemas.broadcasts import Caption
from claimstream.schemas.documents import Entry
from claimstream.schemas.locators import Medium

TOUCHING_SECONDS = 0.5
"""The longest gap between two cues after which a sentence may still be on the screen."""
PAUSE_SECONDS = 3.0
"""The longest gap after which half a sentence may still be on the screen."""

_TIME = r"(?:(\d{1,4}):)?(\d{1,2}):(\d{1,2})(?:[.,:](\d{1,3}))?"
_TIMING = re.compile(rf"\s*{_TIME}\s*-->\s*(?:{_TIME}|\d)")
_UNSPOKEN_BLOCK = re.compile(r"(?:NOTE(?:\s|$)|(?:STYLE|REGION)\s*$)")
_VOICE = re.compile(r"<v(?:\.[^\s<>]*)?\s+([^<>]{1,200})>")
_WORD_TIME = re.compile(r"<\d[\d:]+\.\d{3}>")
_MARKUP = re.compile(
    r"<rt>[^<]*</rt>|</?[a-zA-Z][^<>]*>|<[\d:.]+>|\{\\[^{}]*\}|\x1b\[[\d;]*[a-zA-Z]"
)
_BREAK_BETWEEN_WORDS = re.compile(r"\s|[.,;:!?…]+(?:\s|$)")

NEARLY_ALL = 0.8

_OPENING = re.compile(r"\s*(?:WEBVTT|(?:\d+\s*\n\s*)?[\d:.,]{5,14}\s*-->)")
_HTML_TURN = re.compile(r"</(?:cite|time)>\s*<p\b", re.IGNORECASE)
_CLOCK = re.compile(r"[\[(]?(?:(\d{1,4}):)?(\d{1,4}):(\d\d(?:\.\d+)?)[\])]?")


class _Line(NamedTuple):
    voice: str
    """Who began the line, or "" if no cue has yet said."""
    words: str


class CaptionParser:
    """Call `read` with each line, and then `finish`.

    Until it meets a timestamp or a WebVTT header it takes every line for a caption, unless
    `is_timed` is set.
    """

    def __init__(self, *, is_timed: bool = False) -> None:
        self.is_machine_made = False
        """Whether the captions have shown a mark of speech recognition."""
        self._is_timed = is_timed
        self._is_webvtt = False
        self._start: float | None = None
        self._end = 0.0
        self._in_a_cue = False
        self._in_a_comment = False
        self._held = ""
        """A line that is the next cue's number or id if a time follows it, and else is speech."""
        self._voice = ""
        self._shown: list[_Line] = []
        self._still_shown: list[_Line] = []
        """The lines of the cue before, which this one may begin by repeating."""

    def read(self, line: str) -> Iterator[Caption]:
        if timing := _TIMING.match(line):
            self._held = ""
            self._begin_cue(timing)
            return
        # A number may stand apart from its time, where every line break has been doubled.
        if line.strip() or self._in_a_cue or not self._held.isdecimal():
            yield from self._release()
        if line.startswith("WEBVTT"):
            self._is_timed = self._is_webvtt = self._in_a_comment = True
        elif not line.strip("\r\n"):
            self._in_a_cue = self._in_a_comment = False
        elif line.strip() and not self._in_a_comment:
            yield from self._text(line.strip())

    def finish(self) -> Iterator[Caption]:
        # After a cue that has its words, a last number is that of a cue which was cut off.
        if self._in_a_cue or not (self._is_timed and self._held.isdecimal()):
            yield from self._release()

    def _begin_cue(self, timing: re.Match[str]) -> None:
        times = timing.groups("0")
        start, end = _seconds(*times[:4]), _seconds(*times[4:])
        is_ended = bool(self._shown) and self._shown[-1].words.endswith((".", "!", "?"))
        touches = start - self._end <= (TOUCHING_SECONDS if is_ended else PAUSE_SECONDS)
        # YouTube's recogniser bridges each two cues with one of 10 ms, which conversions keep.
        self.is_machine_made |= bool(self._shown) and round(end - start, 3) == 0.01
        self._shown, self._still_shown = [], self._shown if touches else []
        self._start, self._end = start, end
        self._is_timed, self._in_a_cue, self._in_a_comment = True, True, False

    def _text(self, line: str) -> Iterator[Caption]:
        if self._in_a_cue or not self._is_timed:
            if line.isdecimal():
                self._held = line
            else:
                yield from self._words(line)
        elif _UNSPOKEN_BLOCK.match(line):
            self._in_a_comment = True
        # An empty line ends a cue, but some files leave one after the time, or within SRT's words.
        elif self._start is not None and not (self._is_webvtt and self._shown):
            self._held = line

    def _release(self) -> Iterator[Caption]:
        held, self._held = self._held, ""
        if held:
            yield from self._words(held)

    def _words(self, line: str) -> Iterator[Caption]:
        self.is_machine_made |= bool(_WORD_TIME.search(line))
        opening, *voiced = _VOICE.split(line)
        for name, marked in zip(["", *voiced[::2]], [opening, *voiced[1::2]], strict=True):
            words = " ".join(html.unescape(_MARKUP.sub("", marked)).split())
            if name or words:
                self._voice = name or self._voice
                new = self._new_words(name, words) if self._is_timed and words else words
                if new or not words:
                    yield caption_of(new, self._start, html.unescape(name))

    def _new_words(self, name: str, words: str) -> str:
        """Return the words that were not already on the screen, which captions may roll up."""
        still_shown, self._still_shown = self._still_shown, []
        voice, new = self._voice, words
        for place, line in enumerate(still_shown):
            rest = words.removeprefix(line.words)
            grows = place == len(still_shown) - 1 and _BREAK_BETWEEN_WORDS.match(rest)
            if name in ("", line.voice) and rest != words and (grows or not rest):
                self._still_shown = still_shown[place + 1 :]
                voice, new = line.voice, rest.strip()
                break
        self._shown = [*self._shown[-3:], _Line(voice, words)]
        return new


def _seconds(hours: str, minutes: str, seconds: str, part: str) -> float:
    return float(f"{3600 * int(hours) + 60 * int(minutes) + int(seconds)}.{part}")


def caption_of(words: str, at_seconds: float | None, speaker: str = "") -> Caption:
    if len(words) > limits.CAPTION_CHARACTERS:
        raise BadInput(f"a caption is longer than {limits.CAPTION_CHARACTERS:,} characters")
    name = " ".join(speaker.split())[:200] if any(map(str.isalnum, speaker)) else None
    return Caption(text=unicodedata.normalize("NFC", words), at_seconds=at_seconds, speaker=name)


def are_captions(text: str) -> bool:
    return bool(_OPENING.match(text[:1_000]))


def read_captions(text: str) -> Entry:
    """Return the transcript in an SRT or WebVTT file. Raises BadInput."""
    parser = CaptionParser(is_timed=True)
    found = [caption for line in re.split(r"\r*\n|\r", text) for caption in parser.read(line)]
    return as_entry([*found, *parser.finish()], "speech" if parser.is_machine_made else None)


def is_json_transcript(whole: Any) -> bool:
    segments = whole.get("segments") if isinstance(whole, dict) else None
    return isinstance(segments, list) and all(isinstance(part, dict) for part in segments)


def read_json_transcript(whole: Mapping[str, Any]) -> Entry:
    """Return the transcript in a podcast's JSON or in Whisper's. Recognisers write both."""
    found = [
        caption_of(
            str(segment.get("body") or segment.get("text") or ""),
            float(segment.get("startTime") or segment.get("start") or 0),
            str(segment.get("speaker") or ""),
        )
        for segment in whole["segments"]
    ]
    return as_entry(found, "speech")


def read_html_transcript(html: str) -> Entry | None:
    """Return a podcast's transcript of `cite`, `time` and `p` elements, or None for another page.

    The comments under an article have those elements too, but neither begin it nor fill it.
    """
    if not _HTML_TURN.search(html):
        return None
    root = parse_html(html)
    title = as_title(root.findtext("head/title") or "")
    keep_visible(root)
    for line_break in root.iter("br"):
        line_break.tail = f" {line_break.tail or ''}"
    elements = root.xpath("//body//*[self::cite or self::time or self::p][not(ancestor::p)]")
    parts = [(element.tag, " ".join(element.text_content().split())) for element in elements]
    shown = len("".join(root.xpath("string(//body)").split()))
    fills_it = sum(len(words.replace(" ", "")) for _, words in parts) >= NEARLY_ALL * shown
    if not parts or parts[0][0] == "p" or not fills_it:
        return None
    found, speaker, at_seconds = [], "", None
    for tag, words in parts:
        if tag == "p":
            pieces = textwrap.wrap(words, limits.CAPTION_CHARACTERS, break_on_hyphens=False)
            found += [caption_of(piece, at_seconds, speaker) for piece in pieces]
        elif tag == "cite":
            speaker, at_seconds = words.removesuffix(":"), None
        elif clock := _CLOCK.fullmatch(words):
            hours, minutes, seconds = map(float, clock.groups("0"))
            at_seconds = 3600 * hours + 60 * minutes + seconds
        else:
            return None
    entry = as_entry(found, "speech")
    entry.title = title
    return entry


def as_entry(captions: Iterable[Caption], transcribed_from: Medium | None = None) -> Entry:
    sentences = transcripts.sentences_in(list(captions), linear.common_words())
    if not sentences:
        raise BadInput("no words are spoken in it")
    if len(sentences) > limits.LOCATORS:
        raise BadInput(f"it has more than {limits.LOCATORS:,} sentences")
    text, locators = transcripts.written_out(sentences)
    return Entry(text=text, locators=locators, transcribed_from=transcribed_from)
