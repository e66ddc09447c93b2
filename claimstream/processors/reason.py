"""reason: a graph that reads the evidence, and keeps only what counts and can be quoted.

validate ─► read ─► challenge ─► combine ─► consult ─► cite ─► compare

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
from claimstream.memory import documents
from claimstream.models.service import Reader
from claimstream.processors.shared import graphs, routing
from claimstream.rules.evidence import companions, precedence, second_opinion, stance
from claimstream.rules.factchecks import relation
from claimstream.rules.verdict import citations
from claimstream.schemas.dossiers import Candidate, Citation, Dossier, Entailment, Pair, Reading
from claimstream.schemas.tasks import Lane, Retrieved, Task
from claimstream.text.clauses import parts
from claimstream.text.foreign import with_english_figures
from claimstream.text.language import foreign_language

MOST_PARTS = 4


class State(TypedDict):
    dossier: Dossier


@dataclass(frozen=True)
class Case:
    inquire: stance.Inquirer
    lane: Lane
    context: Context
    earlier: dict[str, Entailment]
    answers: dict[str, Entailment] = field(default_factory=dict)

    @property
    def claim(self) -> str:
        return self.inquire.claim

    async def ask(self, questions: Iterable[Pair], reader: Reader = "entailer") -> stance.Answers:
        keys = {pair: digest(reader, *pair) for pair in questions}
        self.answers.update({k: self.earlier[k] for k in keys.values() if k in self.earlier})
        new = [pair for pair, key in keys.items() if key not in self.answers]
        fresh = await self.context.models.entail(self.lane, new, reader)
        self.answers.update(zip([keys[pair] for pair in new], fresh, strict=True))
        return {pair: self.answers[key] for pair, key in keys.items()}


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
    languages = context.settings.languages
    if language := foreign_language(claim, languages):
        claim = with_english_figures(claim, language)
    inquire = stance.Inquirer(claim, about, languages, foreign=language is not None)
    case = Case(inquire, lane, context, dossier.answers)
    try:
        state: State = await graph().ainvoke(State(dossier=dossier), context=case)
    except ModelDown as down:
        return Dossier(
            wording=dossier.wording,
            research=dossier.research,
            hearing=dossier.hearing,
            missing=[*dossier.missing, down.role],
        )
    return _with(state, answers=case.answers)["dossier"]


@cache
def graph() -> Any:
    return graphs.build(
        "reason",
        State,
        {
            _validate: _read,
            _read: _challenge,
            _challenge: graphs.Branch(_after_challenge),
            _combine: _consult,
            _consult: _cite,
            _cite: _compare,
            _compare: None,
        },
    )


def _with(state: State, **changes: object) -> State:
    return State(dossier=state["dossier"].model_copy(update=changes))


async def _validate(state: State, case: Case) -> State:
    """Drop a passage whose document no longer says it."""
    candidates = state["dossier"].candidates
    async with case.context.database.autocommit() as connection:
        texts = await documents.texts(connection, [one.document_id for one in candidates])
    literal = [one for one in candidates if one.text in texts.get(one.document_id, "")]
    return _with(state, candidates=literal, together=None, parts=[], second_opinion=None)


async def _read(state: State, case: Case) -> State:
    """Read the best passages one by one."""
    plan = await asyncio.to_thread(stance.plan, case.inquire, state["dossier"].candidates)
    answers = await case.ask(pair for inquiry, _ in plan for pair in inquiry.questions)
    readings = [stance.reading(inquiry, candidate, answers) for inquiry, candidate in plan]
    giving_way = precedence.giving_way(case.claim, case.inquire.about, readings)
    for passage_id, why in giving_way.items():
        case.inquire.set_aside(passage_id, why)
    if giving_way:
        readings = [stance.reading(case.inquire(one), one, answers) for _, one in plan]
    return _with(state, readings=readings)


async def _challenge(state: State, case: Case) -> State:
    """Test the two best refutations in the other direction."""
    readings = state["dossier"].readings
    refuting = [one for one in readings if one.refutes > 0.5 and not one.grounds][:2]
    questions = {one.passage_id: stance.reversal(case.claim, one) for one in refuting}
    answers = await case.ask(questions.values())
    mutual = {passage_id: answers[pair].refutes for passage_id, pair in questions.items()}
    return _with(
        state,
        readings=[
            one.model_copy(update={"mutual": mutual.get(one.passage_id, one.mutual)})
            for one in readings
        ],
    )


def _after_challenge(state: State, case: Case) -> graphs.Node:
    independent = state["dossier"].independent().readings
    in_doubt = independent and not second_opinion.is_settled(case.claim, independent)
    return _combine if in_doubt else _cite


async def _combine(state: State, case: Case) -> State:
    """Read several passages as one, against the claim and against each of its parts."""
    dossier = state["dossier"]
    passages = await asyncio.to_thread(companions.choose, case.inquire, dossier.candidates)
    if not passages:
        return state
    pieces = parts(case.claim)
    statements = [case.claim, *(pieces if 1 < len(pieces) <= MOST_PARTS else [])]
    inquiries = [
        stance.inquire_jointly(case.inquire, statement, passages) for statement in statements
    ]
    answers = await case.ask(pair for inquiry in inquiries for pair in inquiry.questions)
    together, *each = [stance.joint_reading(inquiry, passages, answers) for inquiry in inquiries]
    return _with(state, together=together, parts=each, readings=_including(passages, dossier))


async def _consult(state: State, case: Case) -> State:
    """Ask the larger model, where the small one has left the claim in doubt."""
    dossier = state["dossier"]
    if not second_opinion.is_needed(dossier):
        return state
    passages = second_opinion.choose(case.inquire, dossier.candidates)
    if not passages:
        return state
    question = second_opinion.question(case.inquire, passages)
    try:
        answer = (await case.ask([question], "second_entailer"))[question]
    except ModelDown as down:
        return _with(state, missing=[*dossier.missing, down.role])
    opinion = second_opinion.reading(case.inquire, passages, answer)
    return _with(state, second_opinion=opinion, readings=_including(passages, dossier))


def _including(passages: Sequence[Candidate], dossier: Dossier) -> list[Reading]:
    known = {one.passage_id for one in dossier.readings}
    return dossier.readings + [
        Reading(**dict(one)) for one in passages if one.passage_id not in known
    ]


async def _cite(state: State, case: Case) -> State:
    """Keep those of the LLMs' quotes that say what they were cited for, by our own rules."""
    dossier = state["dossier"]
    kept = []
    for vote in dossier.hearing.votes if dossier.hearing else ():
        for quote in vote.quotes:
            if excerpt := citations.excerpt(quote, dossier.candidates):
                inquiry = case.inquire.of_excerpt(excerpt, dossier.candidates)
                reading = stance.reading(inquiry, excerpt, await case.ask(inquiry.questions))
                reverse = [stance.reversal(case.claim, reading)] * (quote.stance == "refutes")
                mutual = sum(one.refutes for one in (await case.ask(reverse)).values())
                if citations.agrees(quote, reading, mutual):
                    kept.append(Citation(**dict(reading), model=vote.model, stance=quote.stance))
    late = precedence.giving_way(case.claim, case.inquire.about, [*dossier.readings, *kept])
    return _with(state, citations=[one for one in kept if one.passage_id not in late])


async def _compare(state: State, case: Case) -> State:
    """Tell which of the earlier fact-checks are of this very claim, or of its opposite."""
    matches = state["dossier"].matches
    answers = await case.ask(
        pair for one in matches for pair in relation.questions(case.claim, one)
    )
    related = relation.relate(
        case.claim, case.inquire.about, matches, answers, datetime.now(UTC).date()
    )
    return _with(state, matches=related)
