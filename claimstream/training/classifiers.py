"""Fits the classifiers of wording: worth, style, tone and fallacy."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from sklearn.linear_model import LogisticRegression

from claimstream.models.linear import features
from claimstream.models.service import Models
from claimstream.rules.linear import Linear
from claimstream.text.words import terms
from claimstream.training.data import LabelledText
from claimstream.training.fitting import FOLDS, fit, rarities, require_examples

LEAST_LOAD = 0.15
PRIOR_SIGHTINGS = 2
"""A word's own record outweighs a guess from its meaning once it has been seen this often."""

_LOADED = {"biased", "biased_word", "loaded_language", "name_calling_labeling"}
_FALLACIES = {
    "ad_hominem": "ad_hominem",
    "ad_populum": "appeal_to_popularity",
    "bandwagon_reductio_ad_hitlerum": "appeal_to_popularity",
    "appeal_to_emotion": "appeal_to_emotion",
    "appeal_to_fear_prejudice": "appeal_to_emotion",
    "appeal_to_authority": "appeal_to_authority",
    "fallacy_of_credibility": "appeal_to_authority",
    "black_and_white_fallacy": "false_dilemma",
    "false_dilemma": "false_dilemma",
    "causal_oversimplification": "false_cause",
    "false_causality": "false_cause",
    "circular_reasoning": "circular_reasoning",
    "faulty_generalization": "hasty_generalisation",
    "fallacy_of_extension": "straw_man",
}


def is_checkworthy(row: LabelledText) -> bool:
    return any(label.startswith("checkworthy") for label in row.labels)


def fallacy_of(row: LabelledText) -> str | None:
    """Return the row's fallacy, or "none" if the row has no labels.

    Return None, so that the row is skipped, if none of its labels is a fallacy that we name.
    """
    named = [_FALLACIES[label] for label in row.labels if label in _FALLACIES]
    return named[0] if named else None if row.labels else "none"


async def fit_worth(sets: Sequence[list[LabelledText]], models: Models) -> dict[str, Linear]:
    rows = [row for data_set in sets for row in data_set]
    labels = ["yes" if is_checkworthy(row) else "no" for row in rows]
    return await _fit_both("worth", [row.text for row in rows], labels, models, best_f1="yes")


async def fit_style(sets: Sequence[list[LabelledText]], models: Models) -> dict[str, Linear]:
    rows = [row for data_set in sets for row in data_set]
    rarity = rarities([row.text for row in rows])
    labels = ["fake" if "fake" in row.labels else "real" for row in rows]
    model = fit([features(row.text, rarity) for row in rows], labels)
    model = model.model_copy()
    model.rarity = rarity
    return {"style": model}


async def fit_fallacy(sets: Sequence[list[LabelledText]], models: Models) -> dict[str, Linear]:
    labelled = [
        (row.text, label) for data_set in sets for row in data_set if (label := fallacy_of(row))
    ]
    counts = Counter(label for _, label in labelled)
    texts, labels = zip(
        *[(text, label) for text, label in labelled if counts[label] >= FOLDS] or [("", "")],
        strict=True,
    )
    return await _fit_both("fallacy", texts, labels, models, most_terms=4_000)


async def fit_tone(sets: Sequence[list[LabelledText]], models: Models) -> dict[str, Linear]:
    """Fit the tone model on the first set's sentences, with a lexicon drawn from every set."""
    rows, others = sets[0], [row for data_set in sets[1:] for row in data_set]
    labels = ["yes" if _LOADED & set(row.labels) else "no" for row in rows]
    require_examples(labels)
    words = sorted({term.name for row in rows + others for term in terms(row.text)})
    words = [word for word in words if word.isalpha()]
    meanings = dict(zip(words, await models.embed("background", words), strict=True))
    # Give each sentence a lexicon built without its fold. Its own marked words would make the
    # lexicon look better than it is.
    unseen = [
        _lexicon([row for n, row in enumerate(rows) if n % FOLDS != fold], others, meanings)
        for fold in range(FOLDS)
    ]
    lexicons = [unseen[n % FOLDS] for n in range(len(rows))]
    fitted = await _fit_both("tone", [row.text for row in rows], labels, models, lexicons=lexicons)
    lexicon = _lexicon(rows, others, meanings)
    fitted = {name: model.model_copy() for name, model in fitted.items()}
    for model in fitted.values():
        model.lexicon = lexicon
    return fitted


def _lexicon(
    rows: list[LabelledText], others: list[LabelledText], meanings: dict[str, list[float]]
) -> dict[str, float]:
    """Estimate how likely each word is to be marked as loaded, from its counts and its meaning."""
    seen: Counter[str] = Counter()
    marked: Counter[str] = Counter()
    for row in rows + others:
        # Skip long spans, because many of their words are not loaded.
        spans = [
            span for span in row.spans if span.label in _LOADED and span.end - span.start <= 25
        ]
        for term in terms(row.text):
            if term.name in meanings:
                seen[term.name] += 1
                marked[term.name] += any(span.start <= term.start < span.end for span in spans)
    known = sorted(seen)
    loaded = [marked[word] >= seen[word] / 4 for word in known]
    if len(set(loaded)) < 2:
        return {}
    guess = LogisticRegression(C=3, class_weight="balanced", max_iter=300)
    guess.fit(np.array([meanings[word] for word in known]), loaded)
    guesses = guess.predict_proba(np.array(list(meanings.values())))[:, 1]
    loads = {
        word: (2 * marked[word] + PRIOR_SIGHTINGS * prior**2)
        / (seen[word] + marked[word] + PRIOR_SIGHTINGS)
        for word, prior in zip(meanings, guesses.tolist(), strict=True)
    }
    return {word: round(load, 2) for word, load in loads.items() if load >= LEAST_LOAD}


async def _fit_both(
    name: str,
    texts: Sequence[str],
    labels: Sequence[str],
    models: Models,
    *,
    best_f1: str | None = None,
    most_terms: int | None = None,
    lexicons: Sequence[dict[str, float]] = (),
) -> dict[str, Linear]:
    """Fit two models: `name`, on words and the embedder's vectors, and `name-words`, on words.

    The second is for installations that use another embedder.
    """
    require_examples(labels)
    rarity = dict(list(rarities(texts).items())[:most_terms])
    embedder = models.settings.embedder
    vectors = await models.embed("background", texts)
    fitted = {}
    for file, made_by in ((name, embedder), (f"{name}-words", None)):
        rows = [
            features(text, rarity, vectors[n] if made_by else (), lexicons[n] if lexicons else None)
            for n, text in enumerate(texts)
        ]
        model = fit(rows, labels, best_f1=best_f1)
        model = model.model_copy()
        model.rarity, model.embedder = rarity, made_by
        fitted[file] = model
    return fitted
