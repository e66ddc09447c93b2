"""Shows a waiting person what the story confirms of an article's opening, before the rest is read.

The models remember their answers, so the whole comparison does not pay for these again.
"""

import asyncio
from contextlib import suppress

from claimstream.context import Context
from claimstream.errors import ModelDown
from claimstream.memory.checking import checks
from claimstream.memory.checking.checks import StoredCheck
from claimstream.memory.evidence import tombstones
from claimstream.processors.shared import joining, outlining
from claimstream.rules.stories.membership import Opening
from claimstream.rules.stories.pool import Report
from claimstream.schemas.checks import Article
from claimstream.schemas.verdicts import SentenceVerdict
from claimstream.text.language import foreign_language, unreadable
from claimstream.text.sentences import sentences

SENTENCES = (1, 3, 6)
"""How many opening sentences are read at each try, until one of them is confirmed."""
OPENING_CHARACTERS = 3_000


async def preview(check: StoredCheck, opening: Opening, context: Context) -> None:
    article = check.article
    assert article and article.text
    async with context.database.transaction() as connection:
        story_id = await joining.story_for(connection, check.document_id, opening)
        (peers, _), _ = await joining.others_for(connection, check, story_id, opening.embedding)
    start = article.text[:OPENING_CHARACTERS]
    if not peers or not await asyncio.to_thread(_is_english, start, context.settings.languages):
        return
    ends = [span.end for span in sentences(start)][:-1]
    with suppress(ModelDown):
        nearest = await outlining.reports(peers[:1], "interactive", context)
        for count in (count for count in SENTENCES if count < len(ends)):
            part = article.model_copy()
            part.text = start[: ends[count - 1]]
            if confirmed := await _confirmed(part, nearest, context):
                async with context.database.transaction() as connection:
                    await tombstones.hold_off(connection)
                    if not await tombstones.among(connection, [peers[0].document_id]):
                        await checks.show_preview(connection, check.id, confirmed)
                return


def _is_english(text: str, languages: tuple[str, ...]) -> bool:
    return not (unreadable(text, languages) or foreign_language(text, languages))


async def _confirmed(
    part: Article, nearest: list[Report], context: Context
) -> list[SentenceVerdict]:
    """Return the sentences that the nearest report supports.

    Discrepancies are left out, since the rest of the article and other reports bear on them.
    """
    outline = await outlining.outline(part, context.models)
    judged = await outlining.judge(outline, nearest, [], "interactive", context.models)
    verdicts = outline.comparison(judged, []).sentences
    return [sentence for sentence in verdicts if sentence.verdict == "supported"]
