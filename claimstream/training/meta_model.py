"""Fits the verdict model on dossiers' signals, and the head on pairs of evidence and claim."""

import asyncio
import random
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel

from claimstream.rules.evidence import second_opinion
from claimstream.rules.linear import Features, Linear
from claimstream.rules.verdict.ruling import FEATURE_SET, features, signals
from claimstream.schemas.documents import with_title
from claimstream.schemas.dossiers import Dossier, Opinion
from claimstream.schemas.fields import Id
from claimstream.schemas.readings import Entailment, Pair
from claimstream.text.grammar import Parse
from claimstream.text.parsed import Parsed
from claimstream.text.sentences import Span, sentences
from claimstream.text.words import content, coverage
from claimstream.training.bench import Bench, investigate
from claimstream.training.data import DataSet, LabelledClaim
from claimstream.training.fitting import FOLDS, fit_monotonic, fit_scaled, require_examples

PAIRS_OF_A_SET = 400
TABLE_ROWS = 3
ROW_CHARACTERS = 150
CLAIMS_OF_A_PAGE = 3

STANCE_OF = {"supported": "supports", "refuted": "refutes", "insufficient": "neutral"}

STRENGTH = 0.3
HEAD_STRENGTH = 3.0
UNRELATED_CLAIMS = 30
"""This many of a set's claims are also checked against the next set's corpus, to show the model
what it looks like when memory holds nothing on a claim."""

_SIGNS = {
    "support": (-1, 1),
    "refutation": (1, -1),
    "relevance": (1, 1),
    "vague": (-1, -1),
    "bias": (0, 0),
}
"""Which way each kind of signal may move the chances of "refuted" and of "supported"."""


class LabelledPair(NamedTuple):
    pair: Pair
    stance: str


class _Revision(LabelledClaim):
    evidence_text: str


class _TableClaim(LabelledClaim):
    table: Id


class _Page(BaseModel):
    id: Id
    title: str
    text: str


class _Place(BaseModel):
    start: int
    end: int


class _Fact(BaseModel):
    text: str
    spans: list[_Place]


class _PageWithFacts(_Page):
    claims: list[_Fact]


def read_pairs(data: Path, limit: int | None, parse: Parse) -> dict[str, list[LabelledPair]]:
    """Return a seeded sample of pairs from each known set in the data folder, by the set's name."""
    loaders: dict[str, Callable[[DataSet], Iterator[LabelledPair]]] = {
        "verification/vitaminc": _revisions,
        "tables/infotabs": _table_claims,
        "extraction/feverfact": lambda pages: _altered_facts(pages, parse),
    }
    found = {}
    for folder, read in loaders.items():
        if (data / folder).is_dir():
            pairs = list(read(DataSet(data / folder)))
            random.Random(0).shuffle(pairs)
            found[Path(folder).name] = pairs[: limit or PAIRS_OF_A_SET]
    return found


def _revisions(data: DataSet) -> Iterator[LabelledPair]:
    for row in data.read("pairs.train", _Revision):
        yield LabelledPair(Pair(row.evidence_text, row.claim), STANCE_OF[row.label])


def _table_claims(data: DataSet) -> Iterator[LabelledPair]:
    """Pair each claim with the rows of its table that share the most words with it."""
    tables = {table.id: table for table in data.read("corpus", _Page)}
    for row in data.read("train", _TableClaim):
        table = tables[row.table]
        wanted, lines = content(row.claim) - content(table.title), table.text.splitlines()
        best = sorted(lines, key=lambda line: -len(wanted & content(line)))[:TABLE_ROWS]
        text = ". ".join(line[:ROW_CHARACTERS] for line in lines if line in best)
        yield LabelledPair(Pair(with_title(table.title, text), row.claim), STANCE_OF[row.label])


def _altered_facts(data: DataSet, parse: Parse) -> Iterator[LabelledPair]:
    """Each true claim gives three pairs: as it is, with an error planted, and with a sentence of
    the same page on another occasion, from which that error is taken."""
    for page in data.read("train", _PageWithFacts):
        texts = [span.of(page.text) for span in sentences(page.text)]
        for fact in page.claims[:CLAIMS_OF_A_PAGE]:
            source = with_title(page.title, page.text[fact.spans[0].start : fact.spans[0].end])
            swaps = list(_swaps(fact.text, source, page.title, texts, parse))
            if swaps and coverage(fact.text, source) >= 0.7:
                altered, other = max(swaps, key=lambda swap: coverage(fact.text, swap[1]))
                yield LabelledPair(Pair(source, fact.text), "supports")
                yield LabelledPair(Pair(source, altered), "refutes")
                yield LabelledPair(Pair(with_title(page.title, other), fact.text), "neutral")


def _swaps(
    claim: str, source: str, title: str, texts: list[str], parse: Parse
) -> Iterator[tuple[str, str]]:
    """Yield the claim with one detail replaced by another sentence's, and that sentence."""
    for span, kind in _details(claim, parse):
        words = content(span.of(claim))
        if span.of(claim) not in source or words & content(title):
            continue
        for text in (text for text in texts if not words & content(text)):
            for other, other_kind in _details(text, parse):
                if other_kind == kind and not content(other.of(text)) & content(source):
                    yield claim[: span.start] + other.of(text) + claim[span.end :], text


def _details(text: str, parse: Parse) -> list[tuple[Span, str]]:
    parsed = Parsed(text, parse)
    figures = [(Span(figure.start, figure.end), figure.kind) for figure in parsed.figures]
    return figures + [(name.span, name.sort) for name in parsed.names]


class Example(NamedTuple):
    claim: LabelledClaim
    dossier: Dossier


class Answered(NamedTuple):
    """A pair as the large NLI model read it, with the right stance."""

    answer: Entailment
    state: list[float]
    stance: str


async def fit_verdict(
    sets: Sequence[DataSet], limit: int | None, bench: Bench
) -> dict[str, Linear]:
    """Fit the verdict model, and also the head if the data folder holds any set of pairs."""
    by_set = await investigate_all(sets, limit, bench)
    known = await answered_pairs(sets, limit, bench)
    return await fit_on([example for own in by_set for example in own], known, bench)


async def answered_pairs(
    sets: Sequence[DataSet], limit: int | None, bench: Bench
) -> dict[str, list[Answered]]:
    parse = await bench.models.parse()
    pairs = await asyncio.to_thread(read_pairs, sets[0].folder.parents[1], limit, parse)
    return {
        name: [
            await _answered(pair, stance, bench)
            for pair, stance in bench.with_progress(f"Reading {name}", labelled)
        ]
        for name, labelled in pairs.items()
    }


async def fit_on(
    examples: Sequence[Example], known: Mapping[str, list[Answered]], bench: Bench
) -> dict[str, Linear]:
    counts = Counter(example.claim.verdict for example in examples)
    examples = [example for example in examples if counts[example.claim.verdict] >= FOLDS]
    require_examples([example.claim.verdict for example in examples])
    pairs = [answered for own in known.values() for answered in own]
    fitted = await _fit_heads(pairs, examples, bench) if pairs else {}
    for model in fitted.values():
        model.fitted_on = list(known)
    verdict = _fit_chances(examples)
    verdict.feature_set = FEATURE_SET
    verdict.models = bench.models.settings.evidence_models
    return fitted | {"verdict": verdict}


async def amend(opinion: Opinion, layer: Linear, bench: Bench) -> None:
    """Amend a second opinion by another head. A side that the rules ruled out stays at nought."""
    amended = second_opinion.amended(
        layer, *await bench.models.entail_with_state("background", opinion.question)
    )
    opinion.supports = opinion.supports and amended.supports
    opinion.refutes = opinion.refutes and amended.refutes


def _rows(examples: Sequence[Example]) -> tuple[list[Features], list[str]]:
    """Each claim counts at each step of its reading, since a verdict may be given at any."""
    rows: list[Features] = []
    labels = []
    for claim, dossier in examples:
        together, alone = dossier.model_copy(), dossier.model_copy()
        together.second_opinion = alone.second_opinion = alone.together = None
        steps = [features(signals(step)) for step in (alone, together, dossier)]
        distinct = [row for place, row in enumerate(steps) if row not in steps[:place]]
        rows += distinct
        labels += [str(claim.verdict)] * len(distinct)
    return rows, labels


def _fit_chances(examples: Sequence[Example]) -> Linear:
    """Fit the verdict model. Left free, it learns from a few sets that support is a sign of
    refutation, which carries over to no other."""
    rows, labels = _rows(examples)
    signs = {name: _SIGNS[name.split()[1].partition("_")[0]] for row in rows for name in row}
    return fit_monotonic(rows, labels, ("refuted", "supported", "unverified"), signs, STRENGTH)


async def investigate_all(
    sets: Sequence[DataSet], limit: int | None, bench: Bench
) -> list[list[Example]]:
    """Build a dossier for each training claim, except the conflicting ones, which a rule finds."""
    claims = [data.read("train", LabelledClaim, limit) for data in sets]
    examples = []
    for place, data in enumerate(sets):
        unrelated = claims[place - 1][:UNRELATED_CLAIMS] if len(sets) > 1 else []
        labelled = [claim for claim in claims[place] if claim.label != "conflicting"]
        for claim in unrelated:
            unanswerable = claim.model_copy()
            unanswerable.label = "insufficient"
            labelled.append(unanswerable)
        async with bench.memory_of(data.file("corpus")) as context:
            tracked = bench.with_progress(f"Reading {data.name}", labelled)
            examples.append([Example(one, await investigate(one, context)) for one in tracked])
    return examples


async def _answered(pair: Pair, stance: str, bench: Bench) -> Answered:
    return Answered(*await bench.models.entail_with_state("background", pair), stance)


async def _fit_heads(
    known: list[Answered], examples: Sequence[Example], bench: Bench
) -> dict[str, Linear]:
    """Fit the head with and without the NLI model's state, and amend the examples in place.

    Each example's second opinion is amended by a head that has not seen it. Otherwise the verdict
    model would learn to trust the head too much.
    """
    asked = [
        (opinion, await _answered(opinion.question, STANCE_OF[claim.label], bench))
        for claim, dossier in examples
        if (opinion := dossier.second_opinion)
    ]
    for fold in range(FOLDS):
        others = [answered for place, (_, answered) in enumerate(asked) if place % FOLDS != fold]
        unseen = _fit_head(known + others)
        for opinion, _ in asked[fold::FOLDS]:
            await amend(opinion, unseen, bench)
    everything = known + [answered for _, answered in asked]
    whole = _fit_head(everything)
    whole.models = {"second_nli": bench.models.settings.second_nli}
    stateless = _fit_head([answered._replace(state=[]) for answered in everything])
    return {"head": whole, "head-scores": stateless}


def _fit_head(answered: Sequence[Answered]) -> Linear:
    """Fit a head. The NLI scores are hardly penalised, so that the state only amends them."""
    rows = [second_opinion.head_features(row.answer, row.state) for row in answered]
    sizes = {
        name: 10.0 if name in second_opinion.SCORES else len(rows[0]) ** -0.5 for name in rows[0]
    }
    return fit_scaled(rows, [row.stance for row in answered], HEAD_STRENGTH, sizes, digits=6)
