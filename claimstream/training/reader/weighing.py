"""Fits the small model that turns the reader's marks, and the audit, into chances."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from claimstream.rules.linear import Features, Linear
from claimstream.rules.reading.question import Question
from claimstream.rules.reading.read import FEATURE_SET, Answer
from claimstream.rules.reading.source import Source
from claimstream.schemas.readings import Marks
from claimstream.schemas.verdicts import Stance
from claimstream.text import prose
from claimstream.text.grammar import Parse
from claimstream.text.parsed import Parsed
from claimstream.text.sentences import Span
from claimstream.text.words import content
from claimstream.training.audits import NewsArticle
from claimstream.training.fitting import fit_monotonic, require_examples
from claimstream.training.reader.example import Example
from claimstream.training.reader.own_examples import Analysed, NewsLabel

STRENGTH = 3.0

_CLASSES = ("refutes", "supports", "neutral")
_SIGNS = {
    "bias": (0, 0),
    "suspicion": (1, -1),
    "contradiction": (1, -1),
    "entailment": (-1, 1),
    "least_confirmed": (0, 1),
    "mean_confirmed": (0, 1),
    "shared_words": (1, 1),
    "source_has_both": (-1, 0),
}
"""Which way a feature may move the chances of contradiction and of support. Any other feature makes
a contradiction more believable."""


class Case(NamedTuple):
    """A question that the reader has not been trained on, with the right stance of some spans."""

    question: Question
    stances: dict[Span, Stance]


def news_cases(
    label: NewsLabel, articles: Mapping[str, NewsArticle], analysed: Analysed, parse: Parse
) -> Iterator[Case]:
    """Yield the labelled sentence as it is, and then with each error planted in its article."""
    article, (sentence, excerpt) = articles[label.article], label.sentences(analysed)
    source = Source(analysed[label.source])

    def question(sentences: Sequence[prose.Sentence], at: int) -> Question:
        ours = [one for one in sentences if one.span.start <= at][-1:]
        return Question(ours, excerpt, source, in_article=True)

    def stance(clause: Span) -> Stance:
        if label.differs and clause.overlaps(label.differs[0]):
            return "refutes"
        lacking = (Span(max(s, clause.start), min(e, clause.end)) for s, e in label.missing)
        return "neutral" if any(content(span.of(article.text)) for span in lacking) else "supports"

    clauses = [segment.moved(sentence.span.start) for segment in sentence.segments]
    yield Case(
        question(analysed[label.article], label.start),
        {clause: stance(clause) for clause in clauses},
    )
    for (start, end), new, _ in label.errors:
        text = article.text[:start] + new + article.text[end:]
        day = article.published_at and article.published_at.date()
        planted = question(prose.read(text, parse, day), start)
        (ours,) = planted.sentences
        clauses = [segment.moved(ours.span.start) for segment in ours.segments]
        if wrong := [clause for clause in clauses if clause.holds(Span(start, start + len(new)))]:
            yield Case(planted, {wrong[0]: "refutes"})


def claim_case(example: Example, parse: Parse) -> Case:
    assert example.stance
    ours, theirs = Parsed(example.sentence, parse), Parsed(example.source, parse)
    question = Question(ours.sentences, theirs.sentences, Source(theirs.sentences))
    return Case(question, {ours.span: example.stance})


def rows(case: Case, marks: Marks) -> Iterator[tuple[Features, Stance]]:
    answer = Answer(case.question, marks)
    for span, stance in case.stances.items():
        if answer.fault(span):
            yield answer.features(span), stance


def fit(found: Sequence[tuple[Features, Stance]]) -> Linear:
    """Fit one model. The reader's rows and a plain NLI model's have no feature in common."""
    features, stances = [row for row, _ in found], [stance for _, stance in found]
    require_examples(stances)
    signs = {name: _SIGNS.get(name.split()[-1], (1, 0)) for row in features for name in row}
    model = fit_monotonic(features, stances, _CLASSES, signs, STRENGTH)
    model.feature_set = FEATURE_SET
    return model
