"""`train` and `eval`: fit the small models, and measure the product, on labelled data."""

import asyncio
import shutil
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from rich.table import Table

from claimstream.cli import console
from claimstream.downloads.storage import cache_folder
from claimstream.errors import BadInput, require_known, writing
from claimstream.models import adapter, linear
from claimstream.models.cache import CachingModels
from claimstream.settings import Settings
from claimstream.training import fine_tuning
from claimstream.training.bench import Bench
from claimstream.training.data import LabelledText, find_sets
from claimstream.training.evaluation import TASKS
from claimstream.training.evaluation import Options as Options
from claimstream.training.metrics import Figures
from claimstream.training.reader.recipe import train_adapter
from claimstream.training.recipes import RECIPES


@dataclass(frozen=True)
class Choice:
    data: Path
    kinds: list[str]
    """The models to fit, or the tasks to measure. An empty list means all of them."""
    sets: list[str]
    limit: int | None
    cache: Path | None

    def among(self, known: Collection[str], noun: str) -> list[str]:
        require_known(self.kinds, known, noun)
        return [kind for kind in known if kind in self.kinds or not self.kinds]


async def train(
    settings: Settings, choice: Choice, out: Path | None, base: str | None, epochs: int
) -> None:
    # The reader takes an hour or more, so it is trained only when it is named.
    known = ["reader", *RECIPES] if choice.kinds else RECIPES
    names = choice.among(["style"] if base else known, "model")
    plan = {
        name: recipe.find(choice.data, choice.sets)
        for name, recipe in RECIPES.items()
        if name in names or (name == "reading" and "reader" in names)
    }
    out = _writable(out or settings.weights)
    with _bench(settings, choice.cache) as bench:
        if base:
            rows = [
                row
                for data_set in plan["style"]
                for row in data_set.read("train", LabelledText, choice.limit)
            ]
            await _fine_tune(base, rows, epochs, out / "style-transformer", bench)
            return
        if "reader" in names:
            trained = await train_adapter(plan["reading"][0], choice.limit, bench)
            with writing(out):
                shutil.copyfile(trained, out / f"{adapter.FILE}.part").replace(out / adapter.FILE)
            console.show(console.plain(f"Wrote {out / adapter.FILE}"))
        for name, sets in plan.items():
            console.tell(f"Fitting {name} on {', '.join(data_set.name for data_set in sets)}")
            for file, model in (await RECIPES[name].fit(sets, choice.limit, bench)).items():
                path = linear.file_of(file, out)
                saved = model.model_copy()
                saved.fitted_on = [*model.fitted_on, *(data_set.name for data_set in sets)]
                linear.save(saved, path)
                console.show(console.plain(f"Wrote {path}"))


async def evaluate(settings: Settings, choice: Choice, options: Options, as_json: bool) -> None:
    tasks = choice.among(TASKS, "task")
    plan = {task: find_sets(choice.data, task, options.split, choice.sets) for task in tasks}
    found = {data_set.name for sets in plan.values() for data_set in sets}
    if missing := set(choice.sets) - found if found else choice.sets or ["SET"]:
        raise BadInput(f"{choice.data} holds no TASK/{min(missing)}/{options.split}.jsonl")
    with _bench(settings, choice.cache) as bench:
        for task, sets in plan.items():
            for data_set in sets:
                systems = await TASKS[task](data_set, options, bench)
                if as_json:
                    for system, figures in systems.items():
                        about = {"task": task, "set": data_set.name, "system": system}
                        console.show_json(about | figures)
                else:
                    console.show(_table(f"{task}: {data_set.name}", systems))


async def _fine_tune(
    base: str, rows: list[LabelledText], epochs: int, folder: Path, bench: Bench
) -> None:
    examples, dropped = fine_tuning.clean(rows)
    console.tell(
        "Left out {near_duplicates} near-duplicates and {noisy} noisy rows.".format(**dropped)
    )
    loss = await asyncio.to_thread(fine_tuning.fine_tune, base, examples, epochs, folder, bench)
    console.show(console.plain(f"Fitted on {len(examples):,} rows, to a loss of {loss}."))
    console.show(console.plain(f"To use it: CLAIMSTREAM_STYLE_MODELS={folder}"))


@contextmanager
def _bench(settings: Settings, cache: Path | None) -> Iterator[Bench]:
    folder = _writable(cache or cache_folder() / "training")
    models = CachingModels(settings, folder / "outputs.sqlite")
    try:
        yield Bench(models, folder, console.progress)
    finally:
        models.close()


def _writable(folder: Path) -> Path:
    with writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
    return folder.resolve()


def _table(title: str, systems: Mapping[str, Figures]) -> Table:
    """Give each measure a row, since a set has too many to stand side by side in a terminal."""
    table = Table(box=None)
    table.add_column(console.plain(title))
    for system in systems:
        table.add_column(system, justify="right")
    for measure in dict.fromkeys(name for figures in systems.values() for name in figures):
        values = (str(figures.get(measure, "")) for figures in systems.values())
        table.add_row(measure.replace("_", " "), *values)
    return table
