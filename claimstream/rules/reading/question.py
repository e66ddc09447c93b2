"""A sentence set against an excerpt of one source, ready for the reader and for the audit."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from claimstream.rules.reading.audit import Audit, audit
from claimstream.rules.reading.source import Source
from claimstream.rules.reading.wording import Wording, as_checked, as_source
from claimstream.schemas.readings import Pair
from claimstream.text.prose import Sentence
from claimstream.text.sentences import Span, covering


@dataclass(frozen=True)
class Question:
    """A sentence, or a claim of several, set against an excerpt of one source."""

    sentences: Sequence[Sentence]
    excerpt: Sequence[Sentence]
    source: Source
    in_article: bool = False
    """It is an article's sentence, and not a lone claim."""

    @cached_property
    def audits(self) -> list[Audit]:
        return [one for ours in self.sentences for one in audit(ours, self.excerpt, self.source)]

    @cached_property
    def ours(self) -> Wording:
        return as_checked(*self.sentences)

    @cached_property
    def theirs(self) -> Wording:
        return as_source(self.excerpt, [one.swap for one in self.audits if one.swap])

    @property
    def pair(self) -> Pair:
        return Pair(self.theirs.text, self.ours.text)

    @property
    def span(self) -> Span:
        """The span from the first sentence to the last."""
        return covering([sentence.span for sentence in self.sentences] or [Span(0, 0)])

    @property
    def unaccounted(self) -> list[Audit]:
        """The names, figures and dates that code does not find in the source."""
        return [found for found in self.audits if not found.is_accounted_for]
