"""Has a check's LLM pick an article's claims and mark its tone, in one call each."""

from collections.abc import Sequence

from claimstream.context import Context
from claimstream.llm import prompts
from claimstream.llm.client import LlmFailed
from claimstream.rules.extraction import decomposition
from claimstream.rules.extraction.statements import Statement
from claimstream.schemas.checks import Article, Notes
from claimstream.schemas.research import Failure
from claimstream.schemas.tasks import Lane
from claimstream.schemas.verdicts import ToneAlert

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
