"""What the small classifiers see of a text. Training and use share it."""

from collections.abc import Mapping, Sequence

from claimstream.rules.linear import Linear
from claimstream.text.capitals import capitalised
from claimstream.text.terms import terms, tf_idf


def features(
    text: str,
    rarity: Mapping[str, float],
    vector: Sequence[float] = (),
    lexicon: Mapping[str, float] | None = None,
) -> dict[str, float]:
    found = tf_idf(text, rarity) | of_vector(vector)
    if vector:
        found["#length"] = min(len(text.split()), 40) / 40
        found["#names"] = min(len(capitalised(text)), 4) / 4
    if lexicon is not None:
        loads = sorted((lexicon.get(term.name, 0) for term in terms(text)), reverse=True)
        found |= {f"#loaded {rank}": load for rank, load in enumerate(loads[:3])}
    return found


def of_vector(vector: Sequence[float]) -> dict[str, float]:
    return {f"#{axis}": value for axis, value in enumerate(vector)}


def driving_phrases(model: Linear, text: str, label: str, limit: int) -> list[tuple[str, float]]:
    """The text's own words that push hardest toward the label, with how hard."""
    column = model.labels.index(label)
    places = {term.name: text[term.start : term.end] for term in reversed(terms(text))}
    pushes = [
        (places[name], round(value * (2 * weights[column] - sum(weights)), 3))
        for name, value in tf_idf(text, model.rarity).items()
        if (weights := model.weights.get(name))
    ]
    return sorted((push for push in pushes if push[1] > 0), key=lambda push: -push[1])[:limit]
