"""Loads and saves the small fitted models, as compressed JSON."""

import gzip
from collections.abc import Collection
from functools import cache
from pathlib import Path

from claimstream.errors import SetupError, first_line
from claimstream.rules.linear import Linear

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
