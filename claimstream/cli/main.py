"""The entry point of `claimstream`: its global options and the list of its commands."""

import sys
from typing import Annotated

import typer

from claimstream import __version__
from claimstream.cli.arguments import accounts, checking, evidence, maintenance, results, serving

app = typer.Typer(
    help="A self-hosted, streaming fact checker.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,  # Importing it would more than double the time that --help takes.
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120},
)


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"claimstream {__version__}")
        raise typer.Exit


@app.callback()
def options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Print the version.")
    ] = False,
    debug: Annotated[bool, typer.Option("--debug", help="Log details and tracebacks.")] = False,
) -> None:
    from claimstream.cli.console import set_up_logging

    set_up_logging(debug)


# --help lists the commands in this order.
app.command("serve")(serving.serve)
app.command("ingest")(evidence.ingest)
app.command("check")(checking.check)
app.command("listen")(checking.listen)
app.command("analyze")(checking.analyze)
app.command("match")(checking.match)
app.command("verdicts")(results.verdicts)
app.command("stories")(results.stories)
app.command("read")(evidence.read)
app.command("watch")(results.watch)
app.command("worker")(serving.worker)
app.command("broker")(serving.broker)
app.command("doctor")(maintenance.doctor)
app.command("extension")(serving.extension)
app.command("lookup")(checking.lookup)
app.command("mcp")(serving.mcp)
app.command("withdraw")(evidence.withdraw)
app.command("export")(results.export)
app.command("train")(maintenance.train)
app.command("eval")(maintenance.evaluate)
app.command("login")(accounts.login)
app.command("logout")(accounts.logout)
app.command("backup")(maintenance.backup)
app.command("restore")(maintenance.restore)
app.add_typer(accounts.users_app, name="users")
app.add_typer(accounts.keys_app, name="keys")
app.add_typer(maintenance.dead_letters_app, name="dead-letters")
app.add_typer(evidence.feeds_app, name="feeds")
app.add_typer(evidence.sources_app, name="sources")
app.add_typer(results.webhooks_app, name="webhooks")


def main() -> None:
    from claimstream.cli import garbage
    from claimstream.errors import ClaimstreamError

    garbage.defer_collection()
    try:
        app()
    except ClaimstreamError as error:
        from claimstream.cli.console import complain

        complain(str(error))
        sys.exit(1)
