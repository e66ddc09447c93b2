"""A clause of an article, as it is compared with other reports."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from urllib.parse import urlsplit

from claimstream.text.details import Detail
from claimstream.text.prose import Sentence
from claimstream.text.references import Reference, resolved
from claimstream.text.segments import Segment
from claimstream.text.sentences import Span
from claimstream.text.words import as_sentence

_LINKS = ("and", "but", "who", "which", "that", "while", "And", "But")


@dataclass(frozen=True, eq=False)
class Clause:
    sentence: Sentence
    segment: Segment
    insisted: frozenset[Detail]
    """The sentence's names and days that the article repeats, and so are unlikely to be slips."""
    own_names: frozenset[Detail]
    """The sentence's mentions of the article's own outlet, which are never taken for errors."""

    @property
    def span(self) -> Span:
        """The clause's place in the whole article."""
        return self.segment.span.moved(self.sentence.span.start)

    @property
    def said(self) -> Span:
        """The clause's place in its sentence, without any "she said".

        Code compares the speakers.
        """
        own, content = self.segment.span, self.sentence.content
        if content and content.overlaps(own):
            return Span(max(own.start, content.start), min(own.end, content.end))
        return own

    @cached_property
    def reading(self) -> str:
        """The clause as a model is given it: a full sentence, with its references resolved."""
        return self.wording(self.said)

    def wording(self, including: Span, *changes: Reference) -> str:
        """Return the reading with `changes` put in.

        It keeps its "she said" if the span `including` lies outside what was said.
        """
        sentence = self.sentence
        part = self.said if self.said.holds(including) else self.segment.span
        references = [*changes] + [
            reference
            for reference in sentence.references
            if not any(reference.span.overlaps(change.span) for change in changes)
        ]
        *borrowed, own = (
            resolved(sentence.text, references, span) for span in (*self.segment.borrowed, part)
        )
        link, _, rest = own.partition(" ")
        words = " ".join([*borrowed, rest if link in _LINKS else own]).strip('“”" ')
        return as_sentence(words)

    @property
    def is_quoted(self) -> bool:
        """Whether most of the clause is in quotation marks."""
        said = self.said
        quoted = (
            min(quote.end, said.end) - max(quote.start, said.start)
            for quote in self.sentence.quotations
        )
        return 2 * sum(length for length in quoted if length > 0) > said.end - said.start

    @cached_property
    def details(self) -> list[Detail]:
        return [detail for detail in self.sentence.details if self.segment.span.holds(detail.span)]


def clauses(sentences: Sequence[Sentence], url: str | None) -> list[Clause]:
    mentions = Counter(
        mention for sentence in sentences for mention in set(map(_mention, sentence.details))
    )
    host = (url and urlsplit(url).hostname) or ""
    found = []
    for sentence in sentences:
        insisted = frozenset(
            detail
            for detail in sentence.details
            if detail.kind in ("name", "weekday", "date") and mentions[_mention(detail)] > 1
        )
        own_names = frozenset(
            detail
            for detail in sentence.details
            if detail.kind == "name" and "".join(detail.key) in host.split(".")
        )
        found += [Clause(sentence, segment, insisted, own_names) for segment in sentence.segments]
    return found


def _mention(detail: Detail) -> tuple[str, ...]:
    """Return the key by which repeats of a detail are counted. For a person it is the surname."""
    return detail.key[-1:] if detail.sort == "person" else detail.key
