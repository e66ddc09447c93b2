"""Makes examples from the model-labelled sentences of `news/ecb` train.

The articles are their publishers', so `news-labels.jsonl` holds only places in them. A row sets one
sentence against a few sentences of another report, and says which words those lack, where they
really differ, and which errors can be planted.
"""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from claimstream.errors import BadInput
from claimstream.rules.reading.wording import Wording, as_checked, as_source
from claimstream.text.prose import Sentence
from claimstream.text.sentences import Span
from claimstream.training.reader.example import Error, Example, labelled, with_errors

LABELS = Path(__file__).parent / "news-labels.jsonl"

Analysed = Mapping[str, Sequence[Sentence]]
"""Each article's sentences, by its id."""


class NewsLabel(BaseModel):
    use: Literal["train", "held_out"]
    """The reader never sees the events of the held-out rows, on which its marks are weighed."""
    article: str
    start: int
    source: str
    starts: list[int]
    missing: list[Span] = []
    errors: list[Error] = []
    differs: tuple[Span, Span] | None = None

    def sentences(self, articles: Analysed) -> tuple[Sentence, list[Sentence]]:
        """Return the sentence, and those of the source that it was labelled against."""
        ours = [one for one in articles.get(self.article, []) if one.span.start == self.start]
        theirs = [one for one in articles.get(self.source, []) if one.span.start in self.starts]
        if not ours or len(theirs) != len(self.starts):
            raise BadInput(
                f"{self.article} and {self.source} are not the articles that were labelled"
            )
        return ours[0], theirs

    def examples(self, articles: Analysed) -> Iterator[Example]:
        sentence, found = self.sentences(articles)
        ours, theirs = as_checked(sentence), as_source(found)
        true = labelled(theirs.text, ours.text, [_shown(span, ours) for span in self.missing])
        if self.differs:
            fault, rival = map(_shown, self.differs, (ours, theirs))
            return iter([true._replace(stance="refutes", fault=fault, rival=rival)])
        errors = [
            Error(_shown(span, ours), new, _shown(rival, theirs))
            for span, new, rival in self.errors
        ]
        return with_errors(true, errors)


def news_labels() -> list[NewsLabel]:
    return [NewsLabel.model_validate_json(line) for line in LABELS.read_bytes().splitlines()]


def _shown(span: Span, wording: Wording) -> Span:
    return wording.shown(span) or Span(0, 0)
