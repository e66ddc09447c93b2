"""Logistic regression, from named features to a model that can be stored as JSON."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score, log_loss
from sklearn.model_selection import StratifiedKFold, cross_val_predict

from claimstream.errors import BadInput
from claimstream.rules.linear import Features, Linear
from claimstream.text.words import terms

FOLDS = 5
MOST_TERMS = 20_000
STRENGTHS = (0.5, 1.5, 5.0, 15.0)


def rarities(texts: Sequence[str]) -> dict[str, float]:
    """Return the inverse document frequency of the commonest terms that two texts or more hold."""
    holders = Counter(name for text in texts for name in {term.name for term in terms(text)})
    common = sorted(holders.items(), key=lambda pair: (-pair[1], pair[0]))[:MOST_TERMS]
    return {name: round(1 + math.log(len(texts) / count), 2) for name, count in common if count > 1}


def require_examples(labels: Sequence[str]) -> None:
    counts = Counter(labels)
    if len(counts) < 2 or min(counts.values()) < FOLDS:
        found = ", ".join(f"{count} {label}" for label, count in sorted(counts.items())) or "none"
        raise BadInput(f"fitting needs {FOLDS} rows for each of two labels or more: found {found}")


def fit(rows: Sequence[Features], labels: Sequence[str], *, best_f1: str | None = None) -> Linear:
    """Fit a logistic regression, with the penalty chosen by cross-validation.

    If `best_f1` names a label, its bias is shifted so that the threshold with the best F1 falls at
    a probability of 0.5.
    """
    require_examples(labels)
    vectorizer = DictVectorizer()
    matrix = vectorizer.fit_transform(rows)
    matrix.indices, matrix.indptr = matrix.indices.astype(np.int32), matrix.indptr.astype(np.int32)
    trials = {strength: held_out(matrix, labels, strength) for strength in STRENGTHS}
    strength = min(trials, key=lambda strength: log_loss(labels, trials[strength]))
    model = as_linear(_regression(strength).fit(matrix, labels), vectorizer.feature_names_)
    if best_f1:
        column = model.labels.index(best_f1)
        truth = np.array(labels) == best_f1
        cuts = np.linspace(0.2, 0.8, 25)
        cut = max(cuts, key=lambda cut: f1_score(truth, trials[strength][:, column] >= cut))
        model.bias[column] = round(model.bias[column] - math.log(cut / (1 - cut)), 3)
    return model


def fit_scaled(
    rows: Sequence[Features],
    labels: Sequence[str],
    strength: float,
    sizes: Mapping[str, float] | None = None,
    digits: int = 3,
) -> Linear:
    """Fit a logistic regression on a few dense features. A row that lacks one has 0 for it.

    Each feature is first scaled so that its standard deviation is its size, or 1. The larger the
    size, the less the feature is penalised.
    """
    sizes = sizes or dict.fromkeys(sorted({name for row in rows for name in row}), 1.0)
    matrix = np.array([[row.get(name, 0) for name in sizes] for row in rows], float)
    mean, scale = matrix.mean(0), (matrix.std(0) + 1e-3) / list(sizes.values())
    regression = LogisticRegression(C=strength, max_iter=1000).fit((matrix - mean) / scale, labels)
    # Fold the scaling into the weights, so that they apply to the features as they are given.
    regression.coef_ /= scale
    regression.intercept_ -= regression.coef_ @ mean
    return as_linear(regression, list(sizes), digits)


def fit_monotonic(
    rows: Sequence[Features],
    labels: Sequence[str],
    classes: Sequence[str],
    signs: Mapping[str, Sequence[int]],
    strength: float,
) -> Linear:
    """Fit a logistic regression whose weights have given signs, which scikit-learn cannot do.

    `signs` has, for each feature, a 1, a -1 or a 0 (either) for each class but the last, against
    which the others are measured.
    """
    names = sorted(signs)
    matrix = np.array([[row.get(name, 0) for name in names] for row in rows], float)
    scale = np.sqrt((matrix**2).mean(0)) + 1e-3
    matrix, truth = matrix / scale, np.array(labels)[:, None] == np.array(classes)
    # A class of which there is no example is never predicted.
    bias = np.where(truth.any(0), 0.0, -30.0)

    def as_weights(flat: Any) -> Any:
        return np.pad(flat.reshape(len(names), -1), [(0, 0), (0, 1)])

    def loss(flat: Any) -> tuple[float, Any]:
        logs = log_softmax(matrix @ as_weights(flat) + bias, axis=1)
        slope = (matrix.T @ (np.exp(logs) - truth))[:, :-1].ravel()
        return flat @ flat / (2 * strength) - logs[truth].sum(), slope + flat / strength

    ranges = {1: (0, None), -1: (None, 0), 0: (None, None)}
    bounds = [ranges[sign] for name in names for sign in signs[name]]
    best = minimize(loss, np.zeros(len(bounds)), jac=True, bounds=bounds).x
    weights = (as_weights(best) / scale[:, None]).round(3).tolist()
    return Linear(
        labels=list(classes),
        bias=bias.tolist(),
        weights=dict(zip(names, weights, strict=True)),
    )


def held_out(matrix: Any, labels: Sequence[str], strength: float) -> Any:
    """Return each row's probabilities from a model that did not see it, by sorted label."""
    folds = StratifiedKFold(FOLDS, shuffle=True, random_state=0)
    return cross_val_predict(
        _regression(strength), matrix, labels, cv=folds, method="predict_proba"
    )


def as_linear(regression: Any, names: Sequence[str], digits: int = 3) -> Linear:
    weights, bias = regression.coef_.T, regression.intercept_
    if len(regression.classes_) == 2:
        weights, bias = np.hstack([np.zeros_like(weights), weights]), np.array([0, *bias])
    return Linear(
        labels=list(map(str, regression.classes_)),
        bias=bias.round(digits).tolist(),
        weights=dict(zip(names, weights.round(digits).tolist(), strict=True)),
    )


def _regression(strength: float) -> Any:
    return LogisticRegression(C=strength, max_iter=300, tol=1e-3)
