"""Which sets each shipped model is fitted on. docs/design/rules.md gives their terms."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from claimstream.errors import BadInput
from claimstream.models.service import Models
from claimstream.rules.linear import Linear
from claimstream.training import classifiers
from claimstream.training.bench import Bench
from claimstream.training.data import DataSet, LabelledText
from claimstream.training.meta_model import fit_verdict
from claimstream.training.reader.recipe import fit_reading

Fitted = Awaitable[dict[str, Linear]]


@dataclass(frozen=True)
class Recipe:
    task: str
    sets: tuple[str, ...]
    fit: Callable[[Sequence[DataSet], int | None, Bench], Fitted]
    file: str = "train"

    def find(self, data: Path, names: Sequence[str]) -> list[DataSet]:
        found = [DataSet(data / self.task / name) for name in names or self.sets]
        if missing := [one.file(self.file) for one in found if not one.file(self.file).is_file()]:
            raise BadInput(f"there is no {missing[0]}: name the models and sets that you have")
        return found


def _on_texts(
    fit: Callable[[Sequence[list[LabelledText]], Models], Fitted],
    sets: Sequence[DataSet],
    limit: int | None,
    bench: Bench,
) -> Fitted:
    return fit([data_set.read("train", LabelledText, limit) for data_set in sets], bench.models)


# The verdict model comes last, because it takes the others' outputs as signals.
RECIPES = {
    "worth": Recipe(
        "checkworthiness", ("checkthat2024",), partial(_on_texts, classifiers.fit_worth)
    ),
    "style": Recipe("style", ("fakenewsnet", "isot"), partial(_on_texts, classifiers.fit_style)),
    "tone": Recipe("tone", ("babe", "ptc"), partial(_on_texts, classifiers.fit_tone)),
    "fallacy": Recipe(
        "tone", ("logic", "ptc", "babe"), partial(_on_texts, classifiers.fit_fallacy)
    ),
    "reading": Recipe("news", ("ecb",), fit_reading, "articles.train"),
    "verdict": Recipe(
        "verification",
        ("fever", "fool_me_twice", "climate_fever", "factcheck_bench", "wice"),
        fit_verdict,
    ),
}
