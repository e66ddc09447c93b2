"""Loads and saves the small fitted models, and gives the classifiers what they see of a text."""

import gzip
from collections.abc import Collection, Mapping, Sequence
from functools import cache
from pathlib import Path

from claimstream.errors import SetupError, first_line
from claimstream.rules.linear import Linear
from claimstream.text.names import capitalised
from claimstream.text.words import terms, tf_idf

SHIPPED = Path(__file__).parent / "weights"


def save(model: Linear, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_suffix(".part")
    draft.write_bytes(gzip.compress(model.model_dump_json().encode(), mtime=0))
    draft.replace(path)


def file_of(name: str, folder: Path) -> Path:
    return folder / f"{name}.json.gz"


def load(name: str, folder: Path | None = None) -> Linear:
    """The model in the folder if it is there and reads today's features, else the shipped one."""
    shipped, own = _read(file_of(name, SHIPPED)), folder and file_of(name, folder)
    is_usable = own and own.exists() and _read(own).feature_set == shipped.feature_set
    return _read(own) if own and is_usable else shipped


def common_words() -> Collection[str]:
    """Some seven thousand words of the news, which the model of style has met."""
    return load("style").rarity


@cache
def _read(path: Path) -> Linear:
    try:
        return Linear.model_validate_json(gzip.decompress(path.read_bytes()))
    except Exception as error:  # the file system, gzip, zlib and pydantic each raise their own
        raise SetupError(f"cannot read the weights in {path}: {first_line(error)}") from error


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
