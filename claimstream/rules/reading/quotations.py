"""Compares a quotation with a source word for word."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from difflib import Match, SequenceMatcher
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import NamedTuple

from claimstream.text.attribution import QUOTED_WORDS
from claimstream.text.grammar import negatives
from claimstream.text.names import TITLES
from claimstream.text.numbers.quantities import quantities
from claimstream.text.prose import Sentence
from claimstream.text.sentences import Span, covering
from claimstream.text.words import WORD, content, fold, word_set

SAME_PASSAGE = 0.6
"""The share of a quotation's words that a passage must have, in order, to be the one quoted."""
LONGEST_CUT = 150
"""The most words that an ellipsis stands for."""
SLACK = 8
"""The most words that brackets stand for, or that may be cut with no mark and still be found."""
PLACES_TRIED = 6
MOST_MENTIONS = 2_000
"""A word that a source has more often does not help to find a place in it."""

_ELLIPSIS = re.compile(r"…|\. ?\. ?\.")
_EDITORS = r"(?:\b\w{1,30})?\[[^\[\]]{0,80}\]|\([A-Z][\w .]{0,20}\)"
_TOKEN = re.compile(rf"(?!\[\w\]\w)(?:{_EDITORS})|((?:\[\w\])?{WORD.pattern}|%)")
"""A word, as in "[W]e", or else what an editor has put in, as in "[the mayor]" or "walk[ed]"."""
_QUOTATION_MARK = re.compile(r"[“”\"]")
_IN_SINGLE_MARKS = re.compile(r"(?<!\w)[‘'](?=\w)(.+?)(?<=\S)[’'](?!\w)")
_CLAUSE_END = re.compile(r"[.,;:?!—–“”\"]|\b(?:but|and|because)\b")
_INTERRUPTION = re.compile(r"\W*[”\"][^“”\"]*[“\"]\W*")
_HESITATIONS = word_set("um uh er erm ah oh mm hmm")
_FILLERS = _HESITATIONS | word_set("like well so okay right yeah actually basically")
_FILLING_PHRASES = re.compile(r"\b(?:you know|i mean|sort of|kind of)\b")
_IN_FULL = {"can't": "can not", "cannot": "can not", "won't": "will not", "%": "percent"} | {
    "gonna": "going to",
    "wanna": "want to",
    "ok": "okay",
}
_ENDINGS = {"n't": "not", "'m": "am", "'re": "are", "'ll": "will", "'ve": "have", "'s": "is"}


class Difference(NamedTuple):
    ours: Span
    """In the checked text."""
    theirs: Span
    """In the source."""
    reverses: bool = False
    """The words are the source's, but a "not" that governs them is left out."""
    is_absent: bool = False
    """The source quotes less of the remark, and so has no version of these words."""


class Quoted(NamedTuple):
    """The passage of a source from which a quotation comes."""

    place: Span
    share: float
    differences: list[Difference]


class Verbatim:
    """A text's words, as they would be spoken. Those in brackets are an editor's, and left out."""

    def __init__(self, text: str, within: Span | None = None) -> None:
        self.text = text
        tokens = (one for one in _TOKEN.finditer(text, *(within or ())) if one[1])
        found = [(word, one.span()) for one in tokens for word in _in_full(one[1])]
        self.words = [word for word, _ in found]
        self._spans = [span for _, span in found]

    def span(self, start: int, end: int) -> Span:
        return Span(self._spans[start][0], self._spans[end - 1][1])

    def between(self, first: int, last: int) -> str:
        """Return the text between two words."""
        return self.text[self._spans[first][1] : self._spans[last][0]]

    def is_quotation_edge(self, place: int) -> bool:
        """Whether a quotation opens or closes just before this word."""
        return bool(_QUOTATION_MARK.search(self.between(place - 1, place)))

    def starts_like(self, words: Sequence[str]) -> list[int]:
        """Return the likeliest places for a run of these words to start."""
        places = (self._places.get(word, []) for word in words)
        votes = Counter(
            place - at for at, own in enumerate(places) for place in own[:MOST_MENTIONS]
        )
        return [start for start, _ in votes.most_common(PLACES_TRIED)]

    @cached_property
    def _places(self) -> dict[str, list[int]]:
        places = defaultdict(list)
        for place, word in enumerate(self.words):
            places[word].append(place)
        return places


def quotations_of(sentence: Sentence) -> list[Span]:
    """Return the places in the whole text of what the sentence has in quotation marks."""
    single = (Span(*found.span(1)) for found in _IN_SINGLE_MARKS.finditer(sentence.text))
    spans = sentence.quotations or [one for one in single if " " in one.of(sentence.text)]
    return [span.moved(sentence.span.start) for span in spans if WORD.search(sentence.text, *span)]


def passages(ours: Verbatim, source: Verbatim, *, is_denied: bool = False) -> list[Quoted]:
    """Return the passages that the quotation may come from, the nearest to it first.

    With `is_denied`, the sentence around it has a "not", and so may stand for the source's.
    """
    cuts = [at for at in range(1, len(ours.words)) if _ELLIPSIS.search(ours.between(at - 1, at))]
    first, last = max(pairwise([0, *cuts, len(ours.words)]), key=lambda run: run[1] - run[0])
    reach = SLACK + LONGEST_CUT * min(len(cuts), 3)
    found = []
    for start in source.starts_like(ours.words[first:last]):
        window = max(start - first - reach, 0), start - first + len(ours.words) + reach
        runs = _runs(ours, source, *window)
        share = sum(run.size for run in runs) / len(ours.words)
        has_enough = len(ours.words) >= QUOTED_WORDS and share >= SAME_PASSAGE
        differences = list(_differences(ours, source, runs)) if runs else []
        is_telling = any(_is_telling(ours, run) for run in runs)
        if runs and (not differences or (has_enough and is_telling)):
            ends = [source.span(run.b, run.b + run.size) for run in runs]
            place = covering([*ends, *(one.theirs for one in differences)])
            if not (differences or is_denied) and len(ours.words) >= QUOTED_WORDS:
                differences += _dropped_denial(ours, source, place)
            found.append(Quoted(place, share, differences))
    return sorted(found, key=nearness)


def nearness(found: Quoted) -> tuple[bool, float, int]:
    return bool(found.differences), -found.share, len(found.differences)


@lru_cache(maxsize=50_000)
def _in_full(written: str) -> tuple[str, ...]:
    written = written.replace("[", "").replace("]", "")
    word = fold(written).replace(".", "") if written[0].isalpha() else written
    for ending, meaning in _ENDINGS.items():
        if word.endswith(ending) and word not in _IN_FULL:
            return word.removesuffix(ending), meaning
    return tuple(_IN_FULL.get(word, word).split())


def _runs(ours: Verbatim, source: Verbatim, start: int, end: int) -> list[Match]:
    """Return the runs of words that the two share, without a chance match at an end."""
    matcher = SequenceMatcher(None, ours.words, source.words[start:end], autojunk=False)
    runs = [run._replace(b=run.b + start) for run in matcher.get_matching_blocks()[:-1]]

    def is_apart(first: Match, second: Match) -> bool:
        skipped = (second.b - first.b) - (second.a - first.a)
        is_resumed = _INTERRUPTION.fullmatch(source.between(first.b + first.size - 1, second.b))
        return skipped > 3 and not (is_resumed or _is_marked(ours, first.a + first.size, second.a))

    def is_slight(run: Match) -> bool:
        return run.size == 1 or not _is_telling(ours, run)

    while len(runs) > 1 and is_slight(runs[0]) and is_apart(*runs[:2]):
        runs = runs[1:]
    while len(runs) > 1 and is_slight(runs[-1]) and is_apart(*runs[-2:]):
        runs = runs[:-1]
    return runs


def _is_telling(ours: Verbatim, run: Match) -> bool:
    return bool(content(ours.span(run.a, run.a + run.size).of(ours.text)))


def _is_marked(ours: Verbatim, start: int, end: int) -> bool:
    """Whether an ellipsis or brackets stand where the quotation's words are not the source's."""
    written = ours.between(start - 1, end)
    return bool(_ELLIPSIS.search(written)) or "[" in written


def _differences(ours: Verbatim, source: Verbatim, runs: Sequence[Match]) -> Iterator[Difference]:
    if runs[0].a:
        yield from _before(ours, source, runs[0])
    for before, after in pairwise(runs):
        (start, end), (since, until) = ((before[at] + before.size, after[at]) for at in (0, 1))
        around = ours.span(start - 1, end + 1), source.span(since - 1, until + 1)
        left_out = source.between(since - 1, until)
        if start < end and _QUOTATION_MARK.search(left_out) and since < until:
            yield Difference(ours.span(start, end), source.span(since, until), is_absent=True)
        elif start < end and since < until:
            said = [at for at in range(since, until) if source.words[at] not in _HESITATIONS]
            theirs = source.span(said[0], said[-1] + 1) if said else source.span(since, until)
            yield from _unless_alike(ours, source, ours.span(start, end), theirs)
        elif start < end:
            yield from _unless_alike(ours, source, *around)
        elif _is_marked(ours, start, end):
            clauses = _CLAUSE_END.split(left_out)
            if negatives(f"{clauses[0]} {clauses[-1]}") and not negatives(around[0].of(ours.text)):
                yield Difference(*around, reverses=True)
        elif not (_INTERRUPTION.fullmatch(left_out) or _is_filler(source, since, until)):
            yield Difference(*around)
    if runs[-1].a + runs[-1].size < len(ours.words):
        yield from _after(ours, source, runs[-1])


def _before(ours: Verbatim, source: Verbatim, run: Match) -> Iterator[Difference]:
    """Compare the words before the first run, as far back as the source's own quotation goes."""
    start = run.b
    while start > max(run.b - run.a, 0) and not source.is_quotation_edge(start):
        start -= 1
    theirs = source.span(start, run.b + 1)
    if start == run.b:
        yield Difference(ours.span(0, run.a), theirs, is_absent=True)
    else:
        yield from _unless_alike(ours, source, ours.span(0, run.a + 1), theirs)


def _after(ours: Verbatim, source: Verbatim, run: Match) -> Iterator[Difference]:
    """Compare the words after the last run, to the end of the source's quotation or sentence."""
    rest = ours.span(run.a + run.size, len(ours.words))
    start = end = run.b + run.size
    last = min(run.b + len(ours.words) - run.a, len(source.words))
    while end < last and not source.is_quotation_edge(end):
        end += 1
    if end == start:
        yield Difference(rest, source.span(start - 1, start), is_absent=True)
        return
    theirs = source.span(start, end)
    stop = re.search(r"[.?!]\s", theirs.of(source.text))
    theirs = Span(theirs.start, theirs.start + stop.start()) if stop else theirs
    yield from _unless_alike(ours, source, rest, theirs)


def _unless_alike(
    ours: Verbatim, source: Verbatim, span: Span, other: Span
) -> Iterator[Difference]:
    """Speech has no spelling: "20" is "twenty", and "health care" is "healthcare"."""
    both = span.of(ours.text), other.of(source.text)
    first, second = ("".join(map(_as_title, Verbatim(words).words)) for words in both)
    values = [_value(words) for words in both]
    if first != second and (values[0] is None or values[0] != values[1]):
        yield Difference(span, other)


def _as_title(word: str) -> str:
    """Cut a title to its first letters, so that "Sen." is "Senator"."""
    return word[:3] if word in TITLES else word


def _value(words: str) -> float | None:
    """Return the number that the words are, if they are nothing else."""
    found = quantities(words)
    is_whole = len(found) == 1 and found[0].end - found[0].start >= len(words)
    return found[0].value if is_whole else None


def _is_filler(source: Verbatim, start: int, end: int) -> bool:
    """Whether the words are an "um", or a false start that the speaker then made again."""
    words = _FILLING_PHRASES.sub("", " ".join(source.words[start:end])).split()
    length = end - start + 1
    repeated = {*source.words[max(start - length, 0) : start], *source.words[end : end + length]}
    is_broken_off = bool(re.search(r"(?:—|--|–)\W*$", source.between(end - 1, end)))
    is_false_start = is_broken_off and len(words) <= 3 and "not" not in words
    return is_false_start or set(words) <= _FILLERS | (repeated - {"not"})


def _dropped_denial(ours: Verbatim, source: Verbatim, place: Span) -> Iterator[Difference]:
    """Yield a difference if the quotation starts after the "not" of its own clause."""
    before = _CLAUSE_END.split(source.text[max(place.start - 60, 0) : place.start])[-1].lstrip()
    if negatives(before) and " only " not in before:
        whole = ours.span(0, len(ours.words))
        yield Difference(whole, Span(place.start - len(before), place.end), reverses=True)
