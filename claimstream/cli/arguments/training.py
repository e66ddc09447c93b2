"""Fitting and measuring the models: `train` and `eval`."""

from pathlib import Path
from typing import Annotated

import typer

from claimstream import extras
from claimstream.cli.arguments.options import Json

Data = Annotated[Path, typer.Argument(help="A folder of labelled sets: TASK/SET/SPLIT.jsonl.")]
Sets = Annotated[
    list[str] | None, typer.Option("--set", metavar="NAME", help="Use this set. May be repeated.")
]
Limit = Annotated[int | None, typer.Option(min=1, help="Use only the first rows of each set.")]
Cache = Annotated[
    Path | None, typer.Option(metavar="FOLDER", help="Keep indexes and model outputs here.")
]


def train(
    data: Data,
    models: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[MODEL...]", help="worth, style, tone, fallacy, reading, verdict or reader."
        ),
    ] = None,
    sets: Sets = None,
    limit: Limit = None,
    out: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="Instead of weights/ in the home.")
    ] = None,
    fine_tune: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Fine-tune this transformer as a style model."),
    ] = None,
    epochs: Annotated[int, typer.Option(min=1, help="For --fine-tune.")] = 3,
    cache: Cache = None,
) -> None:
    """Refit the small models from labelled data."""
    extras.require("training")
    from claimstream.cli import running
    from claimstream.cli.commands import train

    choice = train.Choice(data, models or [], sets or [], limit, cache)
    running.run(train.train(running.settings(), choice, out, fine_tune, epochs))


def evaluate(
    data: Data,
    tasks: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[TASK...]",
            help="stories, articles, drafts, verification, matching, checkworthiness, tone or "
            "style.",
        ),
    ] = None,
    sets: Sets = None,
    limit: Limit = None,
    split: Annotated[str, typer.Option(help="The file of each set to measure on.")] = "dev",
    ablation: Annotated[
        bool, typer.Option("--ablation", help="Also measure simpler systems.")
    ] = False,
    corpus: Annotated[
        str | None, typer.Option(metavar="SET", help="Check claims against this set's corpus.")
    ] = None,
    save: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="Write each set's verdicts here.")
    ] = None,
    cache: Cache = None,
    json: Json = False,
) -> None:
    """Measure the product on labelled data."""
    extras.require("training")
    from claimstream.cli import running
    from claimstream.cli.commands import train

    choice = train.Choice(data, tasks or [], sets or [], limit, cache)
    options = train.Options(split, limit, ablation, corpus, save)
    running.run(train.evaluate(running.settings(), choice, options, json))
