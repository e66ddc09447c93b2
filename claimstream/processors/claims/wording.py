"""What a text's words alone suggest: its worth checking, its style, tone and fallacies."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

from claimstream.errors import ModelDown
from claimstream.models import linear
from claimstream.models.linear import features
from claimstream.models.service import Models
from claimstream.rules.extraction import tone
from claimstream.rules.linear import Linear
from claimstream.schemas.dossiers import Wording
from claimstream.schemas.tasks import Lane
from claimstream.schemas.verdicts import Analysis, Phrase, ToneAlert
from claimstream.text.sentences import sentences

MOST_SENTENCES = 300
LIKELY_FALLACY = 0.6

Vectors = dict[str, list[float]]
"""The vectors of the texts embedded so far, which the three classifiers share."""


async def analyze(text: str, lane: Lane, models: Models, *, private: bool = False) -> Analysis:
    """Score a text's wording. It is as check-worthy as the best of its sentences."""
    style = await models.style.judge(lane, text, private=private)
    spans = (await asyncio.to_thread(sentences, text))[:MOST_SENTENCES]
    texts = [span.of(text) for span in spans]
    vectors: Vectors = {}
    alerts, loaded = await _tone(text, lane, models, vectors)
    worthy = await _classify("worth", texts, lane, models, vectors)
    (chances,) = await _classify("fallacy", [text], lane, models, vectors)
    return Analysis(
        checkworthy=round(max((sentence["yes"] for sentence in worthy), default=0), 4),
        style_fake=round(style.fake, 4),
        phrases=[Phrase(phrase=phrase, importance=push) for phrase, push in style.phrases],
        tone=alerts,
        manipulation=round(tone.manipulation(alerts, loaded), 4),
        fallacies=[name for name, p in chances.items() if name != "none" and p >= LIKELY_FALLACY],
        degraded=[*style.degraded, "embedder"] if "embedder" in models.down else style.degraded,
    )


async def of_claim(text: str, lane: Lane, models: Models, *, private: bool = False) -> Wording:
    return Wording(**dict(await analyze(text, lane, models, private=private)))


async def worth(texts: Sequence[str], lane: Lane, models: Models) -> list[float]:
    return [chances["yes"] for chances in await _classify("worth", texts, lane, models, {})]


async def tone_alerts(text: str, lane: Lane, models: Models) -> list[ToneAlert]:
    return (await _tone(text, lane, models, {}))[0]


async def _tone(
    text: str, lane: Lane, models: Models, vectors: Vectors
) -> tuple[list[ToneAlert], list[float]]:
    spans = (await asyncio.to_thread(sentences, text))[:MOST_SENTENCES]
    chances = await _classify("tone", [span.of(text) for span in spans], lane, models, vectors)
    loaded = [sentence["yes"] for sentence in chances]
    lexicon = linear.load("tone", models.settings.weights).lexicon
    parse = None
    with suppress(ModelDown):
        parse = await models.parse() if len(spans) > 1 else None
    return await asyncio.to_thread(tone.alerts, text, spans, loaded, lexicon, parse), loaded


async def _classify(
    name: str, texts: Sequence[str], lane: Lane, models: Models, vectors: Vectors
) -> list[dict[str, float]]:
    model = _classifier_for(name, models.settings.weights, models.settings.embedder)
    if model.embedder:
        new = [text for text in texts if text not in vectors]
        try:
            vectors.update(zip(new, await models.embed(lane, new), strict=True))
        except ModelDown:
            model = linear.load(f"{name}-words", models.settings.weights)
    known = vectors if model.embedder else {}
    chances = (
        model.predict(features(text, model.rarity, known.get(text, ()), model.lexicon or None))
        for text in texts
    )
    return await asyncio.to_thread(list, chances)


@cache
def _classifier_for(name: str, folder: Path, embedder: str) -> Linear:
    """Load the classifier that was fitted for this embedder, or else the one on words alone.

    Weights for one embedder's vectors mean nothing with another's.
    """
    model = linear.load(name, folder)
    return model if model.embedder == embedder else linear.load(f"{name}-words", folder)
