"""Fits the verdict model, which turns a dossier's signals into the chance of each verdict."""

from collections import Counter
from collections.abc import Sequence

from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler

from claimstream.rules.linear import Linear
from claimstream.rules.verdict.signals import signals
from claimstream.training.bench import Bench, investigate
from claimstream.training.data import DataSet, LabelledClaim
from claimstream.training.fitting import FOLDS, as_linear, require_examples

STRENGTH = 0.3
TEMPERATURE = 1.125
"""Softens the chances. Held out, they were too sure on the harder training sets."""
STRANGERS = 30
"""This many of a set's claims are also checked against the next set's corpus, to show the model
what it looks like when memory holds nothing on a claim."""


async def fit_verdict(
    sets: Sequence[DataSet], limit: int | None, bench: Bench
) -> dict[str, Linear]:
    claims = [one.read("train", LabelledClaim, limit) for one in sets]
    examples: list[tuple[dict[str, float], str]] = []
    for place, data in enumerate(sets):
        strangers = claims[place - 1][:STRANGERS] if len(sets) > 1 else []
        labelled = [(one, one.verdict) for one in claims[place]]
        labelled += [(one, "unverified") for one in strangers]
        async with bench.memory_of(data.file("corpus")) as context:
            for claim, label in bench.each(f"Reading {data.name}", labelled):
                examples.append((signals(claim.claim, await investigate(claim, context)), label))
    counts = Counter(label for _, label in examples)
    common = [example for example in examples if counts[example[1]] >= FOLDS]
    require_examples([label for _, label in common])
    return {"verdict": fit_signals(*zip(*common, strict=True))}


def fit_signals(rows: Sequence[dict[str, float]], labels: Sequence[str]) -> Linear:
    names = list(rows[0])
    scaler = StandardScaler()
    matrix = scaler.fit_transform([[row[name] for name in names] for row in rows])
    regression = LogisticRegression(C=STRENGTH, max_iter=1000).fit(matrix, labels)
    # Fold the scaling into the weights, so that they apply to the signals as published.
    regression.coef_ /= scaler.scale_
    regression.intercept_ -= regression.coef_ @ scaler.mean_
    regression.coef_ /= TEMPERATURE
    regression.intercept_ /= TEMPERATURE
    return as_linear(regression, names)
