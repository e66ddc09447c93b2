"""reason: a graph that reads the evidence, and keeps only what counts and can be quoted.

read ─► combine ─► consult ─► cite ─► quote ─► compare

combine and consult are skipped once the verdict model is sure. consult asks the larger model, and
never for an article.
"""

import asyncio
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime
from functools import cache
from typing import TypedDict

from claimstream.context import Context
from claimstream.errors import ModelDown
from claimstream.identity import digest
from claimstream.memory.evidence import documents
from claimstream.models import linear
from claimstream.models.loading import reader_name
from claimstream.models.service import Models
from claimstream.processors.claims import graphs, routes
from claimstream.rules.evidence import premises, second_opinion, selection, stance
from claimstream.rules.evidence.stance import Answers, PreparedPassage
from claimstream.rules.factchecks import relation
from claimstream.rules.verdict import citations, ruling
from claimstream.rules.verdict.ruling import strength
from claimstream.schemas.dossiers import Candidate, Citation, Dossier, PassageReading
from claimstream.schemas.readings import Marks, Pair
from claimstream.schemas.tasks import Lane, Retrieved, Task
from claimstream.text.language import foreign_language, with_english_figures
from claimstream.text.parsed import ParsedClaim

MOST_NARROWED = 2


class State(TypedDict):
    """What the run has worked out so far."""

    dossier: Dossier
    evidence: stance.ClaimEvidence
    """The claim and its parsed passages. `_read` sets aside those that give way to others."""
    answers: dict[str, Marks]
    """The NLI answers that this run has used, by a digest of the model and the question."""


@dataclass(frozen=True)
class Given:
    """What a run is given. No node changes it."""

    lane: Lane
    models: Models
    earlier_answers: Mapping[str, Marks]
    """The NLI answers of the claim's last run, which need not be asked for again."""

    def is_settled(self, dossier: Dossier) -> bool:
        return ruling.is_settled(dossier, linear.load("verdict", self.models.settings.weights))


class _Nli:
    """Puts one node's questions to the NLI models. The node returns `answers` in its state."""

    def __init__(self, state: State, given: Given) -> None:
        self.lane, self.models, self.earlier = given.lane, given.models, given.earlier_answers
        self.evidence, self.is_from_articles = state["evidence"], state["dossier"].is_from_articles
        self.answers = dict(state["answers"])

    async def ask(self, questions: Iterable[Pair]) -> Answers:
        keys = {pair: digest(reader_name(self.models.settings), *pair) for pair in questions}
        self.answers.update({k: self.earlier[k] for k in keys.values() if k in self.earlier})
        new = [pair for pair, key in keys.items() if key not in self.answers]
        fresh = await self.models.entail(self.lane, new)
        self.answers.update(zip([keys[pair] for pair in new], fresh, strict=True))
        return {pair: self.answers[key] for pair, key in keys.items()}

    async def consult(self, question: Pair) -> Marks:
        """Return the larger model's answer, as the fitted head amends it."""
        settings = self.models.settings
        layer = linear.load("head", settings.weights)
        if layer.models["second_nli"] != settings.second_nli:
            layer = linear.load("head-scores", settings.weights)
        # The bias tells one head from another, so that a refitted one is asked afresh.
        key = digest(settings.second_nli, *question, f"head {layer.bias}")
        self.answers[key] = self.earlier.get(key) or second_opinion.amended(
            layer, *await self.models.entail_with_state(self.lane, question)
        )
        return self.answers[key]

    async def read(self, prepared: PreparedPassage, candidate: Candidate) -> PassageReading:
        return self.evidence.reading(prepared, candidate, await self.ask(prepared.nli_pairs))

    async def read_each(self, candidates: Sequence[Candidate]) -> list[PassageReading]:
        """An article's own passages count only once someone asks for its claim on its own."""
        wanted = [one for one in candidates if not (one.own and self.is_from_articles)]
        await asyncio.to_thread(list, map(self.evidence, candidates))
        answers = await self.ask(pair for one in wanted for pair in self.evidence(one).nli_pairs)
        return [
            self.evidence.reading(self.evidence(one), one, answers)
            if one in wanted
            else self.evidence.initial_reading(one)
            for one in candidates
        ]


async def reason(tasks: Sequence[Retrieved], context: Context) -> list[Task]:
    onward = []
    for task in tasks:
        dossier = await read(task.text, task.claim_date, task.dossier, task.lane, context)
        onward.append(routes.after_reading(task, dossier, context))
    return onward


async def read(
    claim: str, about: date | None, dossier: Dossier, lane: Lane, context: Context
) -> Dossier:
    """Turn the dossier's candidates into readings."""
    async with context.database.autocommit() as connection:
        texts = await documents.texts(connection, [c.document_id for c in dossier.candidates])
    # A passage whose document no longer says it is dropped.
    literal = [c for c in dossier.candidates if c.text in texts.get(c.document_id, "")]
    literal = await asyncio.to_thread(
        lambda: [premises.with_speakers(one, texts[one.document_id]) for one in literal]
    )
    languages = context.settings.languages
    if language := foreign_language(claim, languages):
        claim = with_english_figures(claim, language)
    try:
        parse = await context.models.parse()
        parsed = await asyncio.to_thread(ParsedClaim, claim, parse)
        model = linear.load("reading", context.settings.weights)
        evidence = stance.ClaimEvidence(
            parsed, about, literal, parse, model, languages, language is not None
        )
        initial = dossier.model_copy()
        initial.claim, initial.has_vague_subject = claim, parsed.has_vague_subject
        initial.candidates = literal
        initial.together, initial.parts, initial.second_opinion = None, [], None
        state = await graph().ainvoke(
            State(dossier=initial, evidence=evidence, answers={}),
            context=Given(lane, context.models, dossier.answers),
        )
    except ModelDown as down:
        return Dossier(
            wording=dossier.wording,
            research=dossier.research,
            llm_votes=dossier.llm_votes,
            missing=[*dossier.missing, down.role],
        )
    result = state["dossier"].model_copy()
    result.answers, result.method = state["answers"], context.method_after(dossier.reranker)
    return result


@cache
def graph() -> graphs.Graph[State, Given]:
    return graphs.build(
        "reason",
        State,
        {
            _read: _combine,
            _combine: _consult,
            _consult: _cite,
            _cite: _quote,
            _quote: _compare,
            _compare: None,
        },
    )


async def _read(state: State, given: Given) -> State:
    """Read the best passages one by one, and then any that may take the other side."""
    dossier, evidence, nli = state["dossier"].model_copy(), state["evidence"], _Nli(state, given)
    chosen = await asyncio.to_thread(selection.plan, evidence)
    dossier.readings = await nli.read_each(chosen[:1])
    chosen = selection.trimmed(chosen) if given.is_settled(dossier) else chosen
    readings = await nli.read_each(chosen)
    others = await asyncio.to_thread(selection.other_side, evidence, readings)
    readings += await nli.read_each(others)
    if giving_way := selection.giving_way(evidence.claim, evidence.about, readings):
        evidence = nli.evidence = evidence.setting_aside(giving_way)
        readings = await nli.read_each(chosen + others)
    dossier.readings = sorted(readings, key=lambda reading: -reading.relevance)
    return State(dossier=dossier, evidence=evidence, answers=nli.answers)


async def _combine(state: State, given: Given) -> State:
    """Read several passages as one, against the claim and against each of its parts."""
    dossier, evidence, nli = state["dossier"].model_copy(), state["evidence"], _Nli(state, given)
    # One false part refutes a claim, but the other parts may still be true.
    may_be_mixed = len(evidence.claim.parts) > 1 and any(
        r.side == "refutes" for r in dossier.readings
    )
    if not dossier.independent().readings or (given.is_settled(dossier) and not may_be_mixed):
        return state
    passages = await asyncio.to_thread(selection.choose_companions, evidence)
    if not passages:
        return state
    prepared = await asyncio.to_thread(evidence.jointly, passages)
    answers = await nli.ask(prepared.nli_pairs)
    dossier.together, *dossier.parts = evidence.joint_readings(prepared, passages, answers)
    dossier.readings = _readings_including(passages, state)
    return state | {"dossier": dossier, "answers": nli.answers}


async def _consult(state: State, given: Given) -> State:
    """Ask the larger model, where the small one leaves any doubt."""
    dossier, evidence, nli = state["dossier"].model_copy(), state["evidence"], _Nli(state, given)
    is_needless = dossier.is_from_articles or given.is_settled(dossier)
    passages = [] if is_needless else second_opinion.choose(evidence)
    if not passages:
        return state
    question = await asyncio.to_thread(second_opinion.question, evidence, passages)
    try:
        answer = await nli.consult(question)
    except ModelDown as down:
        dossier.missing = [*dossier.missing, down.role]
    else:
        dossier.second_opinion = second_opinion.reading(evidence, passages, question, answer)
        dossier.readings = _readings_including(passages, state)
    return state | {"dossier": dossier, "answers": nli.answers}


def _readings_including(passages: Sequence[Candidate], state: State) -> list[PassageReading]:
    """Return the readings so far, and a neutral one for each passage that was not read alone."""
    readings = state["dossier"].readings
    known = {reading.passage_id for reading in readings}
    unread = (passage for passage in passages if passage.passage_id not in known)
    return readings + [state["evidence"].initial_reading(passage) for passage in unread]


async def _cite(state: State, given: Given) -> State:
    """Keep those of the LLMs' quotes that say what they were cited for, by our own rules."""
    dossier, evidence, nli = state["dossier"].model_copy(), state["evidence"], _Nli(state, given)
    kept = []
    for vote in dossier.llm_votes.votes if dossier.llm_votes else ():
        for quote in vote.quotes:
            if excerpt := citations.excerpt(quote, dossier.candidates):
                reading = await nli.read(evidence.of_excerpt(excerpt), excerpt)
                if citations.agrees(quote, reading):
                    kept.append(Citation(**dict(reading), model=vote.model, stance=quote.stance))
    giving_way = selection.giving_way(evidence.claim, evidence.about, [*dossier.readings, *kept])
    dossier.citations = [cited for cited in kept if cited.passage_id not in giving_way]
    return state | {"dossier": dossier, "answers": nli.answers}


async def _quote(state: State, given: Given) -> State:
    """Narrow the strongest passages to the deciding sentence, if that takes their side alone."""
    dossier, evidence, nli = state["dossier"].model_copy(), state["evidence"], _Nli(state, given)
    dossier.readings = [reading.model_copy() for reading in dossier.readings]
    candidates = {candidate.passage_id: candidate for candidate in dossier.candidates}
    strengths = [(strength(r, r.side, dossier.readings), r) for r in dossier.readings if r.side]
    for _, reading in sorted(strengths, key=lambda pair: -pair[0])[:MOST_NARROWED]:
        text = evidence.deciding(reading)
        if text != reading.text:
            excerpt = candidates[reading.passage_id].model_copy()
            excerpt.text = text
            alone = await nli.read(evidence.of_excerpt(excerpt), excerpt)
            reading.deciding = text if alone.side == reading.side else None
    return state | {"dossier": dossier, "answers": nli.answers}


async def _compare(state: State, given: Given) -> State:
    """Tell which of the earlier fact-checks are of this very claim, or of its opposite."""
    dossier, evidence, nli = state["dossier"].model_copy(), state["evidence"], _Nli(state, given)
    claim, parse, matches = evidence.claim.text, evidence.parse, dossier.matches
    if not matches:
        return state
    answers = await nli.ask(
        one.pair for match in matches for one in relation.questions(claim, match, parse)
    )
    today = datetime.now(UTC).date()
    dossier.matches = relation.relate(
        claim, evidence.about, matches, answers, today, parse, evidence.model
    )
    dossier.negations = relation.negations(claim, dossier.matches, parse)
    return state | {"dossier": dossier, "answers": nli.answers}
