"""A short text, such as a claim or a passage, with what its sentences show together."""

from __future__ import annotations

from dataclasses import replace
from datetime import date
from functools import cached_property
from typing import TYPE_CHECKING

from claimstream.text import clauses, grammar, prose, speech
from claimstream.text.details import Mention, Name, mention
from claimstream.text.frames import Mode, mode_of
from claimstream.text.grammar import Parse
from claimstream.text.names import TITLES, Key, is_in_title_case
from claimstream.text.numbers.amounts import figures
from claimstream.text.numbers.figures import Figure
from claimstream.text.sentences import Span, sentences
from claimstream.text.words import FUNCTION_WORDS, content, stem, word_set

if TYPE_CHECKING:
    from spacy.tokens import Token

_QUANTIFIERS = word_set("some all many most every always often only")
_NOW = word_set("now today yesterday currently still recently")
_PASSING_STATES = TITLES | word_set(
    "manager leader head member open closed alive legal illegal own"
)


class Parsed:
    """A parsed text. The constructor blocks while the parser works on sentences new to it."""

    def __init__(self, text: str, parse: Parse, today: date | None = None) -> None:
        self.text, self.span = text, Span(0, len(text))
        self.sentences = prose.analyse(text, [(one, None) for one in sentences(text)], parse, today)
        self.trees = parse([grammar.without_shouting(one.text) for one in self.sentences])
        self._both = list(zip(self.sentences, self.trees, strict=True))
        self.words = [word for tree in self.trees for word in tree]
        self.frames = [sentence.frames for sentence in self.sentences]
        self.names = [
            replace(name, span=name.span.moved(sentence.span.start))
            for sentence in self.sentences
            for name in sentence.names
        ]

    @cached_property
    def figures(self) -> list[Figure]:
        """The text's amounts, tallies and dates."""
        return [
            figure.moved(sentence.span.start)
            for sentence, tree in self._both
            for figure in figures(tree)
        ]

    @cached_property
    def periods(self) -> list[Figure]:
        return [figure for figure in self.figures if figure.kind == "date"]

    @cached_property
    def amounts(self) -> list[Figure]:
        return [figure for figure in self.figures if figure.kind != "date"]

    @cached_property
    def denials(self) -> list[Span]:
        return [
            denial.moved(sentence.span.start)
            for sentence in self.sentences
            for denial in sentence.denials
        ]

    @cached_property
    def lemmas(self) -> set[str]:
        """The stemmed lemmas of the content words, equal for "did not sell" and "sold"."""
        return {
            stem(word.lemma_)
            for word in self.words
            if word.text[0].isalnum() and FUNCTION_WORDS.isdisjoint([word.lower_, word.norm_])
        } - {"never"}

    def mention(self, name: Key) -> Mention:
        return mention(name, self.text, [own.key for own in self._names_outside_headlines])

    @cached_property
    def _names_outside_headlines(self) -> list[Name]:
        """The names outside headlines, whose capitals do not show where a name ends."""
        headlines = [one.span for one, tree in self._both if is_in_title_case(tree.text)]
        return [name for name in self.names if not any(map(name.span.overlaps, headlines))]

    def names_in(self, span: Span) -> list[Name]:
        return [name for name in self.names if span.overlaps(name.span)]


class ParsedClaim(Parsed):
    """A parsed claim. If it has several sentences, the first gives its verb and subject."""

    @cached_property
    def verb(self) -> Token | None:
        return grammar.root(self.trees[0]) if self.trees else None

    @cached_property
    def subject(self) -> Span:
        """The span of the claim's subject, which is empty if none is found."""
        words = [] if self.verb is None else clauses.subject_words(self.verb)
        words = [word for word in words if not word.is_punct]
        if not words:
            return Span(0, 0)
        return Span(words[0].idx, words[-1].idx + len(words[-1])).moved(
            self.sentences[0].span.start
        )

    @property
    def has_vague_subject(self) -> bool:
        doer = None if self.verb is None else grammar.subject(self.verb)
        return doer is not None and doer.tag_ in ("PRP", "DT")

    @cached_property
    def predicate(self) -> set[str]:
        """The stems of what the claim says about its subject."""
        everything = content(self.text)
        return everything - content(self.subject.of(self.text)) or everything

    def share_in(self, text: str) -> float:
        """Return the share of the claim's predicate that the text mentions."""
        return len(self.predicate & content(text)) / (len(self.predicate) or 1)

    @cached_property
    def parts(self) -> list[Span]:
        return [
            part.moved(sentence.span.start)
            for sentence, tree in self._both
            for part in clauses.parts(tree)
        ]

    @cached_property
    def is_about_speech(self) -> bool:
        return any(map(speech.is_about_speech, self.trees))

    @cached_property
    def is_tentative(self) -> bool:
        return any(map(speech.is_tentative, self.trees))

    @cached_property
    def is_change(self) -> bool:
        return any(sentence.form.is_change for sentence in self.sentences)

    @cached_property
    def is_of_the_moment(self) -> bool:
        return any(
            word.lower_ in _NOW
            or (word.lower_ in ("this", "last", "next") and word.head.ent_type_ == "DATE")
            for word in self.words
        )

    @cached_property
    def goes_stale(self) -> bool:
        """Whether the claim's truth can change with time.

        A claim about an office, a count or a price can. One about a height, or one that names its
        date, cannot.
        """
        if self.periods or self.verb is None:
            return False
        tags = {word.tag_ for word in [self.verb, *grammar.auxiliaries(self.verb)]}
        counts = any(not amount.is_physical for amount in self.amounts)
        passes = any(_PASSING_STATES & {word.lower_, word.lemma_} for word in self.words)
        return self.is_of_the_moment or bool(tags & {"VBZ", "VBP"} and (counts or passes))


def mode_in(sentence: str, parse: Parse, following: str = "") -> Mode | None:
    """Return how a sentence holds back its main clause, or None if it asserts it."""
    (parsed,) = parse([grammar.without_shouting(sentence)])
    return mode_of(speech.frames(parsed, following))


def is_negation(first: Parsed, other: Parsed) -> bool:
    """Whether exactly one of the two must be true.

    "Some are" and "some are not" can both be true, and "all are" and "all are not" both false.
    """
    is_quantified = any(word.lower_ in _QUANTIFIERS for word in [*first.words, *other.words])
    is_denied_once = {len(first.denials), len(other.denials)} == {0, 1}
    return is_denied_once and first.lemmas == other.lemmas and not is_quantified


def same_figures(first: Parsed, other: Parsed) -> bool:
    def written(text: Parsed) -> list[tuple[str, float, float]]:
        ends = (
            (one.kind, *((one.low, one.high) if one.value is None else (one.value, one.value)))
            for one in text.figures
        )
        return sorted((kind, round(low, 6), round(high, 6)) for kind, low, high in ends)

    return written(first) == written(other)
