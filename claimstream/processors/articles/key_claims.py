"""Picks an article's key claims and marks its tone: with its check's LLM, or with local models."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from claimstream.context import Context
from claimstream.errors import ModelDown
from claimstream.llm import prompts
from claimstream.llm.client import LlmFailed
from claimstream.memory.checking.checks import StoredCheck
from claimstream.processors.articles import outlines
from claimstream.processors.claims import wording
from claimstream.rules.extraction import decomposition, statements
from claimstream.rules.extraction.statements import Statement, pick
from claimstream.rules.stories.outline import NO_MODEL, NOT_ENGLISH, Outline
from claimstream.schemas.checks import Article, Notes
from claimstream.schemas.research import Failure
from claimstream.schemas.tasks import Lane
from claimstream.schemas.verdicts import ToneAlert
from claimstream.text.language import foreign_language, unreadable
from claimstream.text.sentences import Span

_UNFOUNDED = Failure(fault="bad_output", message="the claims that it gave are not in the article")


async def decompose(article: Article, llm: str, lane: Lane, context: Context) -> list[Statement]:
    """Return the LLM's claims that the NLI model finds in the article. Raises LlmFailed."""
    most = context.settings.claims_per_article
    found = await context.llms.answer(
        llm, prompts.DECOMPOSE, _material(article, llm, context), most
    )
    questions = decomposition.statements(
        found.claims[: 2 * most], article, await context.models.parse()
    )
    answers = await context.models.entail(lane, list(questions.values()))
    kept = [
        claim for claim, answer in zip(questions, answers, strict=True) if answer.supports > 0.5
    ]
    if found.claims and not kept:
        raise LlmFailed(llm, "decompose", _UNFOUNDED)
    return sorted(kept[:most], key=lambda claim: claim.span)


async def mark_tone(
    article: Article, known: Sequence[ToneAlert], llm: str, context: Context
) -> tuple[list[ToneAlert], Notes]:
    try:
        material = _material(article, llm, context)
        found = await context.llms.answer(llm, prompts.TONE, material, decomposition.MOST_FALLACIES)
    except LlmFailed as failed:
        return list(known), Notes(diagnostics=[failed.diagnostic])
    parse = await context.models.parse()
    alerts, fallacies = decomposition.merge_tone(found, article.text or "", known, parse)
    return alerts, Notes(fallacies=fallacies)


def _material(article: Article, llm: str, context: Context) -> dict[str, str]:
    return {
        "title": article.title or "",
        "text": (article.text or "")[: context.llms.characters(llm)],
    }


class Picked(NamedTuple):
    worth: dict[Statement, float]
    tone: Sequence[ToneAlert] = ()
    notes: Notes = Notes()
    outline: Outline | None = None
    not_compared: str | None = None
    """Why there is no outline."""
    is_partial: bool = False


async def choose(check: StoredCheck, article: Article, context: Context) -> Picked:
    text = article.text or ""
    if reason := await asyncio.to_thread(unreadable, text, context.settings.languages):
        return Picked({}, notes=Notes(not_checked=reason), not_compared=reason)
    if article.as_claim:
        (worth,) = await wording.worth([text], check.lane, context.models)
        return Picked({Statement(" ".join(text.split()), Span(0, len(text))): worth})
    llms = context.llms.for_check(check)
    if not llms:
        return await _locally(article, check.lane, context)
    try:
        return await _by_llm(article, llms[0], check.lane, context)
    except LlmFailed as failed:
        picked = await _locally(article, check.lane, context)
        return picked._replace(notes=Notes(diagnostics=[failed.diagnostic]))


async def _locally(article: Article, lane: Lane, context: Context) -> Picked:
    text, usual = article.text or "", context.settings.claims_per_article
    if foreign_language(text, context.settings.languages):
        plain = statements.foreign_statements(text, usual)
        return Picked(dict.fromkeys(plain, statements.WORTH), not_compared=NOT_ENGLISH)
    # Parsing keeps to one core, which leaves another for the tone.
    outline, tone = await asyncio.gather(
        outlines.outline(article, context.models), wording.tone_alerts(text, lane, context.models)
    )
    found = await asyncio.to_thread(statements.candidates, article, outline.sentences)
    chances = await wording.worth([claim.text for claim in found], lane, context.models)
    chosen = await asyncio.to_thread(pick, found, chances, text, usual, article.min_claims)
    worth = dict(zip(found, chances, strict=True))
    return Picked(
        {claim: worth[claim] for claim in chosen}, tone if chosen else [], outline=outline
    )


async def _by_llm(article: Article, llm: str, lane: Lane, context: Context) -> Picked:
    text = article.text or ""
    found = await decompose(article, llm, lane, context)
    is_english = not foreign_language(text, context.settings.languages)
    picked = Picked(
        {},
        notes=Notes(not_checked=f"{llm} found no checkable claim"),
        not_compared=NO_MODEL if is_english else NOT_ENGLISH,
        is_partial=len(text) > context.llms.characters(llm),
    )
    if is_english:
        with suppress(ModelDown):
            picked = picked._replace(outline=await outlines.outline(article, context.models))
    if not found:
        return picked
    worths = await wording.worth(
        [claim.reading or claim.text for claim in found], lane, context.models
    )
    known = await wording.tone_alerts(text, lane, context.models) if is_english else []
    tone, notes = await mark_tone(article, known, llm, context)
    return picked._replace(worth=dict(zip(found, worths, strict=True)), tone=tone, notes=notes)
