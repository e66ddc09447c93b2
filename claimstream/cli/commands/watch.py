"""`watch`: prints verdicts and reports as they are published."""

from claimstream.cli import console, render, render_articles
from claimstream.memory.postgres.database import open_database
from claimstream.memory.work import events
from claimstream.memory.work.events import OPERATOR
from claimstream.schemas.checks import Event
from claimstream.schemas.verdicts import Report, Verdict
from claimstream.settings import Settings


async def watch(settings: Settings, cursor: int | None, as_json: bool) -> None:
    async with open_database(settings) as database:
        async with database.transaction() as connection:
            start = await events.oldest(connection) if cursor == 0 else cursor
            cursor = await events.resolve(connection, start)
        console.tell("Watching for verdicts. Ctrl-C stops.")
        async for event in events.follow(database, cursor, OPERATOR):
            if as_json:
                console.show_json(event.model_dump(mode="json"))
            else:
                _show(event)


def _show(event: Event) -> None:
    match event.type:
        case "verdict":
            console.show(render.verdict(Verdict.model_validate(event.data)))
        case "report":
            console.show(render_articles.report(Report.model_validate(event.data)))
        case "check.failed":
            console.show(render.failure(str(event.data["error"])))
