"""reason: a graph that reads the evidence, and keeps only what counts and can be quoted.

read ─► challenge ─► combine ─► consult ─► cite ─► quote ─► compare

combine and consult are skipped where one passage settles the claim.
"""

import asyncio
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import UTC, date, datetime
from functools import cache
from typing import Any, TypedDict

from claimstream.context import Context
from claimstream.errors import ModelDown
from claimstream.identity import digest
from claimstream.memory.evidence import documents
from claimstream.models import linear
from claimstream.models.service import Models
from claimstream.processors.shared import graphs, routing
from claimstream.rules.evidence import (
    companions,
    head,
    precedence,
    second_opinion,
    selection,
    stance,
)
from claimstream.rules.evidence.inquiry import Answers, Inquiry
from claimstream.rules.factchecks import relation
from claimstream.rules.verdict import citations
from claimstream.rules.verdict.signals import strength
from claimstream.schemas.dossiers import Candidate, Citation, Dossier, Entailment, Pair, Reading
from claimstream.schemas.tasks import Lane, Retrieved, Task
from claimstream.text.foreign import with_english_figures
from claimstream.text.language import foreign_language
from claimstream.text.parsed import ParsedClaim

MOST_PARTS = 4
MOST_CHALLENGED = 2
MOST_NARROWED = 2


class State(TypedDict):
    dossier: Dossier


@dataclass(frozen=True)
class Case:
    claim_evidence: stance.ClaimEvidence
    lane: Lane
    models: Models
    earlier: dict[str, Entailment]
    answers: dict[str, Entailment] = field(default_factory=dict)

    @property
    def claim(self) -> str:
        return self.claim_evidence.claim.text

    async def ask(self, questions: Iterable[Pair]) -> Answers:
        keys = {pair: digest(self.models.settings.nli, *pair) for pair in questions}
        self.answers.update({k: self.earlier[k] for k in keys.values() if k in self.earlier})
        new = [pair for pair, key in keys.items() if key not in self.answers]
        fresh = await self.models.entail(self.lane, new)
        self.answers.update(zip([keys[pair] for pair in new], fresh, strict=True))
        return {pair: self.answers[key] for pair, key in keys.items()}

    async def consult(self, question: Pair) -> tuple[Entailment, Entailment]:
        """The larger model's answer, and the same as the head amends it."""
        settings = self.models.settings
        layer = linear.load("head", settings.weights)
        if layer.models["second_nli"] != settings.second_nli:
            layer = linear.load("head-scores", settings.weights)
        # The bias tells one head from another, so that a refitted one is asked afresh.
        keys = [digest(settings.second_nli, *question, form) for form in ("", f"head {layer.bias}")]
        self.answers.update({key: self.earlier[key] for key in keys if key in self.earlier})
        if keys[1] not in self.answers:
            answer, state = await self.models.entail_with_state(self.lane, question)
            self.answers.update({keys[0]: answer, keys[1]: head.amended(layer, answer, state)})
        return self.answers[keys[0]], self.answers[keys[1]]

    async def read(self, inquiry: Inquiry, candidate: Candidate) -> Reading:
        return self.claim_evidence.reading(inquiry, candidate, await self.ask(inquiry.questions))

    async def read_each(self, candidates: Sequence[Candidate]) -> list[Reading]:
        inquiries = await asyncio.to_thread(list, map(self.claim_evidence, candidates))
        answers = await self.ask(pair for inquiry in inquiries for pair in inquiry.questions)
        return [
            self.claim_evidence.reading(inquiry, candidate, answers)
            for inquiry, candidate in zip(inquiries, candidates, strict=True)
        ]


async def reason(tasks: Sequence[Retrieved], context: Context) -> list[Task]:
    onward = []
    for task in tasks:
        dossier = await read(task.text, task.claim_date, task.dossier, task.lane, context)
        onward.append(routing.after_reading(task, dossier, context))
    return onward


async def read(
    claim: str, about: date | None, dossier: Dossier, lane: Lane, context: Context
) -> Dossier:
    """Turn the dossier's candidates into readings."""
    async with context.database.autocommit() as connection:
        texts = await documents.texts(connection, [c.document_id for c in dossier.candidates])
    # A passage whose document no longer says it is dropped.
    literal = [c for c in dossier.candidates if c.text in texts.get(c.document_id, "")]
    unread = {"candidates": literal, "together": None, "parts": [], "second_opinion": None}
    languages = context.settings.languages
    if language := foreign_language(claim, languages):
        claim = with_english_figures(claim, language)
    try:
        parse = await context.models.parse()
        parsed = await asyncio.to_thread(ParsedClaim, claim, parse)
        claim_evidence = stance.ClaimEvidence(
            parsed, about, literal, parse, languages, language is not None
        )
        case = Case(claim_evidence, lane, context.models, dossier.answers)
        as_read = {"claim": claim, "has_vague_subject": parsed.has_vague_subject}
        start = State(dossier=dossier.model_copy(update=unread | as_read))
        state: State = await graph().ainvoke(start, context=case)
    except ModelDown as down:
        return Dossier(
            wording=dossier.wording,
            research=dossier.research,
            hearing=dossier.hearing,
            missing=[*dossier.missing, down.role],
        )
    method = context.method_after(dossier.reranker)
    return _with(state, answers=case.answers, method=method)["dossier"]


@cache
def graph() -> Any:
    return graphs.build(
        "reason",
        State,
        {
            _read: _challenge,
            _challenge: graphs.Branch(_after_challenge),
            _combine: _consult,
            _consult: _cite,
            _cite: _quote,
            _quote: _compare,
            _compare: None,
        },
    )


def _with(state: State, **changes: object) -> State:
    return State(dossier=state["dossier"].model_copy(update=changes))


async def _read(state: State, case: Case) -> State:
    """Read the best passages one by one, and then any that may take the other side."""
    chosen = await asyncio.to_thread(selection.plan, case.claim_evidence)
    chosen = selection.after_the_first(chosen, await case.read_each(chosen[:1]))
    readings = await case.read_each(chosen)
    others = await asyncio.to_thread(selection.other_side, case.claim_evidence, readings)
    readings += await case.read_each(others)
    giving_way = precedence.giving_way(
        case.claim_evidence.claim, case.claim_evidence.about, readings
    )
    for passage_id, why in giving_way.items():
        case.claim_evidence.set_aside(passage_id, why)
    if giving_way:
        readings = await case.read_each(chosen + others)
    return _with(state, readings=sorted(readings, key=lambda reading: -reading.relevance))


async def _challenge(state: State, case: Case) -> State:
    """Test the best refutation in the other direction, and more if they may make a conflict."""
    readings = state["dossier"].readings
    refuting = [reading for reading in readings if reading.side == "refutes"]
    if any(reading.side == "supports" for reading in readings):
        refuting.sort(key=lambda reading: -reading.coverage - reading.refutes)
    else:
        refuting = refuting[:1]
    refuting = [reading for reading in refuting if not reading.grounds]
    questions = [stance.reversal(case.claim, reading) for reading in refuting[:MOST_CHALLENGED]]
    answers = await case.ask(questions)
    for reading, question in zip(refuting, questions, strict=False):
        reading.mutual = answers[question].refutes
    return state


def _after_challenge(state: State, case: Case) -> graphs.Node:
    independent = state["dossier"].independent().readings
    in_doubt = independent and not second_opinion.is_settled(case.claim_evidence.claim, independent)
    return _combine if in_doubt else _consult


async def _combine(state: State, case: Case) -> State:
    """Read several passages as one, against the claim and against each of its parts."""
    passages = await asyncio.to_thread(companions.choose, case.claim_evidence)
    if not passages:
        return state
    pieces = [] if case.claim_evidence.foreign else case.claim_evidence.claim.parts
    statements = [case.claim, *(pieces if 1 < len(pieces) <= MOST_PARTS else [])]
    inquiries = await asyncio.to_thread(
        list, (case.claim_evidence.jointly(statement, passages) for statement in statements)
    )
    answers = await case.ask(pair for inquiry in inquiries for pair in inquiry.questions)
    together, *each = [stance.joint_reading(inquiry, passages, answers) for inquiry in inquiries]
    return _with(state, together=together, parts=each, readings=_including(passages, state, case))


async def _consult(state: State, case: Case) -> State:
    """Ask the larger model, where the small one leaves any doubt."""
    dossier = state["dossier"]
    passages = second_opinion.choose(case.claim_evidence, dossier.independent().readings)
    if not passages:
        return state
    question = await asyncio.to_thread(second_opinion.question, case.claim_evidence, passages)
    try:
        answers = await case.consult(question)
    except ModelDown as down:
        return _with(state, missing=[*dossier.missing, down.role])
    opinion = second_opinion.reading(case.claim_evidence, passages, question, *answers)
    return _with(state, second_opinion=opinion, readings=_including(passages, state, case))


def _including(passages: Sequence[Candidate], state: State, case: Case) -> list[Reading]:
    readings = state["dossier"].readings
    known = {reading.passage_id for reading in readings}
    return readings + [case.claim_evidence.unread(p) for p in passages if p.passage_id not in known]


async def _cite(state: State, case: Case) -> State:
    """Keep those of the LLMs' quotes that say what they were cited for, by our own rules."""
    dossier = state["dossier"]
    kept = []
    for vote in dossier.hearing.votes if dossier.hearing else ():
        for quote in vote.quotes:
            if excerpt := citations.excerpt(quote, dossier.candidates):
                reading = await case.read(case.claim_evidence.of_excerpt(excerpt), excerpt)
                mutual = 0.0
                if quote.stance == "refutes":
                    reverse = stance.reversal(case.claim, reading)
                    mutual = (await case.ask([reverse]))[reverse].refutes
                if citations.agrees(quote, reading, mutual):
                    kept.append(Citation(**dict(reading), model=vote.model, stance=quote.stance))
    read = [*dossier.readings, *kept]
    late = precedence.giving_way(case.claim_evidence.claim, case.claim_evidence.about, read)
    return _with(state, citations=[cited for cited in kept if cited.passage_id not in late])


async def _quote(state: State, case: Case) -> State:
    """Narrow the strongest passages to the deciding sentence, if that takes their side alone."""
    dossier = state["dossier"]
    candidates = {candidate.passage_id: candidate for candidate in dossier.candidates}
    strengths = [(strength(r, r.side, dossier.readings), r) for r in dossier.readings if r.side]
    for _, reading in sorted(strengths, key=lambda pair: -pair[0])[:MOST_NARROWED]:
        text = case.claim_evidence.deciding(reading)
        if text != reading.text:
            excerpt = candidates[reading.passage_id].model_copy(update={"text": text})
            alone = await case.read(case.claim_evidence.of_excerpt(excerpt), excerpt)
            reading.deciding = text if alone.side == reading.side else None
    for reading in [*dossier.readings, *dossier.citations]:
        if reading.side != "supports" and not reading.set_aside:
            reading.correction = case.claim_evidence.correction(reading)
    return state


async def _compare(state: State, case: Case) -> State:
    """Tell which of the earlier fact-checks are of this very claim, or of its opposite."""
    claim, parse, matches = case.claim, case.claim_evidence.parse, state["dossier"].matches
    if not matches:
        return state
    answers = await case.ask(
        pair for match in matches for pair in relation.questions(claim, match, parse)
    )
    today = datetime.now(UTC).date()
    related = relation.relate(claim, case.claim_evidence.about, matches, answers, today, parse)
    return _with(state, matches=related, negations=relation.negations(claim, related, parse))
