"""Trains the reader from start to end, and fits the small model that weighs its marks."""

import asyncio
import random
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple, TypeVar

from pydantic import BaseModel

from claimstream import extras
from claimstream.errors import BadInput
from claimstream.models.cpu.checkpoint import find
from claimstream.models.cpu.runtime import CpuEntailer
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
from claimstream.training.bench import Bench
from claimstream.training.data import DataSet
from claimstream.training.fitting import fit_monotonic, require_examples
from claimstream.training.reader.example import Example
from claimstream.training.reader.own_examples import (
    Analysed,
    NewsLabel,
    against_itself,
    news_labels,
    written_examples,
)
from claimstream.training.reader.public_examples import public_examples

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

RATES = (6e-4, 5e-4, 3e-4)
BASIC_TOPICS = ("names", "occasions", "reversals", "speakers", "world")
HARD_TOPICS = ("politics", "traps")
MINED_SUMMARY_SOURCES = 260
MINED_REPORTS = 120
MINED_SENTENCES = 40
"""Only so many of an article's first sentences are mined."""
HARDEST = 800

Item = TypeVar("Item")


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


def weighing_rows(case: Case, marks: Marks) -> Iterator[tuple[Features, Stance]]:
    answer = Answer(case.question, marks)
    for span, stance in case.stances.items():
        if answer.fault(span):
            yield answer.features(span), stance


def fit_weighing(found: Sequence[tuple[Features, Stance]]) -> Linear:
    """Fit one model. The reader's rows and a plain NLI model's have no feature in common."""
    features, stances = [row for row, _ in found], [stance for _, stance in found]
    require_examples(stances)
    signs = {name: _SIGNS.get(name.split()[-1], (1, 0)) for row in features for name in row}
    model = fit_monotonic(features, stances, _CLASSES, signs, STRENGTH)
    model.feature_set = FEATURE_SET
    return model


class _Summary(BaseModel):
    source: str


async def train_adapter(news: DataSet, limit: int | None, bench: Bench) -> Path:
    """Return the trained adapter's file. `limit` caps the examples of each round.

    A round that is stopped resumes, and one that has finished is not repeated.
    """
    extras.require("torch")
    from claimstream.training.reader.tuning import Tuner

    settings, data = bench.models.settings, news.folder.parents[1]
    checkpoint = await asyncio.to_thread(find, settings.nli)
    if not (checkpoint.is_classifier and checkpoint.is_deberta):
        raise BadInput(f"the reader is trained on a DeBERTa-v3 NLI model, and not {settings.nli}")
    labels = [label for label in news_labels() if label.use == "train"][:limit]
    _, analysed = await _articles(news, labels, bench)
    labelled = [example for label in labels for example in label.examples(analysed)]
    public, basic = list(public_examples(data)), list(written_examples(*BASIC_TOPICS))
    claims, hard = list(written_examples("claims")), list(written_examples(*HARD_TOPICS))
    tuner = Tuner(checkpoint, settings.threads, bench.cache, bench.with_progress)

    async def tune(examples: list[Example], rate: float) -> Path:
        return await tuner.tune(_sample(examples, limit) if limit else examples, rate)

    await tune(public + basic, RATES[0])
    await tune(labelled + claims, RATES[1])
    harmless = await _against_themselves(data, analysed, limit, bench)
    suspicions = await tuner.suspicions(harmless)
    ranked = sorted(zip(suspicions, harmless, strict=True), key=lambda pair: -pair[0])
    alarms = [example for _, example in ranked[:HARDEST]]
    return await tune(last_round(alarms, hard, basic + claims, labelled, public), RATES[2])


def last_round(
    alarms: list[Example],
    hard: list[Example],
    written: list[Example],
    labelled: list[Example],
    public: list[Example],
) -> list[Example]:
    """Mix the false alarms with earlier examples, so that nothing is forgotten."""
    earlier = _sample(written, 2400) + _sample(labelled, 3200) + _sample(public, 900)
    return alarms + 2 * hard + earlier


async def fit_reading(
    sets: Sequence[DataSet], limit: int | None, bench: Bench
) -> dict[str, Linear]:
    """Fit on what the reader was not trained on, as marked by it and by the plain NLI model."""
    settings, parse = bench.models.settings, await bench.models.parse()
    labels = [label for label in news_labels() if label.use == "held_out"][:limit]
    articles, analysed = await _articles(sets[0], labels, bench)
    cases = [
        case
        for label in bench.with_progress("Planting errors", labels)
        for case in news_cases(label, articles, analysed, parse)
    ]
    others = [
        *public_examples(sets[0].folder.parents[1], held_out=True),
        *written_examples("held-out"),
    ]
    cases += [claim_case(example, parse) for example in _sample(others, limit)]
    marks = await bench.models.entail("background", [case.question.pair for case in cases])
    marked = list(zip(cases, marks, strict=True))
    plain = CpuEntailer(find(settings.nli), settings.nli, settings.threads, adapter=None)
    for case in bench.with_progress("Reading without the adapter", cases[::2]):
        marked.append((case, plain.entail([case.question.pair])[0]))
    return {"reading": fit_weighing([row for pair in marked for row in weighing_rows(*pair)])}


async def _articles(
    news: DataSet, labels: Sequence[NewsLabel], bench: Bench
) -> tuple[dict[str, NewsArticle], Analysed]:
    """Return the articles that the labels speak of, and their sentences."""
    named = {name for label in labels for name in (label.article, label.source)}
    articles = {row.id: row for row in news.read("articles.train", NewsArticle) if row.id in named}
    parse = await bench.models.parse()
    return articles, {
        row.id: prose.read(row.text, parse, row.published_at and row.published_at.date())
        for row in bench.with_progress("Parsing the articles", list(articles.values()))
    }


async def _against_themselves(
    data: Path, reports: Analysed, limit: int | None, bench: Bench
) -> list[Example]:
    """Mine the longest reports, and the sources of `defacto` in which most is said and told."""
    texts, drafts = [], DataSet(data / "drafts" / "defacto")
    if drafts.folder.is_dir():
        texts = list(dict.fromkeys(row.source for row in drafts.read("train", _Summary)))
    texts.sort(key=lambda text: -len(re.findall(r"\b(?:said|told)\b", text)))
    parse = await bench.models.parse()
    articles = [prose.read(text, parse) for text in texts[: limit or MINED_SUMMARY_SOURCES]]
    longest = sorted(reports.values(), key=lambda sentences: -sentences[-1].span.end)
    found = []
    for whole in bench.with_progress("Mining", [*articles, *longest[: limit or MINED_REPORTS]]):
        sentences = whole[:MINED_SENTENCES]
        vectors = await bench.models.embed("background", Source(sentences).texts)
        found += [Example(*question.pair) for question in against_itself(sentences, vectors)]
    return found[:limit]


def _sample(items: list[Item], most: int | None) -> list[Item]:
    return random.Random(0).sample(items, min(most or len(items), len(items)))
