"""What adding and following a table does to those already stored, and which address is shown."""

import base64

import pytest
from psycopg.types.json import Jsonb

from claimstream.errors import Conflict
from claimstream.ingestors.feeds import poller
from claimstream.ingestors.pacing import Crawler
from claimstream.ingestors.statistics import sources
from claimstream.ingestors.statistics.reading import read_table
from claimstream.memory.evidence import documents, feeds, statistics
from claimstream.memory.postgres.database import fetch_all
from claimstream.schemas.statistics import TableOptions
from claimstream.services import tables
from tests.support.workbooks import workbook

OPTIONS = TableOptions(title="Ferry passengers")


def csv(*values, place="Peru", heading="Value"):
    rows = (f"{place},{year},{value}\n" for year, value in enumerate(values, start=2020))
    return f"Country,Year,{heading}\n{''.join(rows)}"


async def add(context, text, name, replace=False):
    new = tables.Addition(read_table(text.encode(), OPTIONS), OPTIONS, name, replace=replace)
    async with context.database.transaction() as connection:
        return await tables.add(connection, new)


async def follow(context, address, **given):
    options = TableOptions(**{"title": OPTIONS.title, "url": address} | given)
    table = await sources.from_source(address, options, context.fetcher)
    async with context.database.transaction() as connection:
        return await tables.add(connection, tables.Addition(table, options, address, True))


async def subscribed(context):
    async with context.database.transaction() as connection:
        return await feeds.subscribed(connection)


async def poll_all(context):
    for feed in await subscribed(context):
        await poller.poll(feed, context.database, Crawler(context.fetcher))


async def stored(context):
    """Each table's values, by its id."""
    query = """select document_id, jsonb_path_query_array(cells, '$[*][2]') as values
               from measures join series on measure_id = id"""
    async with context.database.transaction() as connection:
        return {row["document_id"]: row["values"] for row in await fetch_all(connection, query)}


async def test_only_a_new_edition_replaces_a_table(context):
    peru = await add(context, csv(1, 2, 3), "data.csv")
    chile = await add(context, csv(7, 8, 9, place="Chile"), "data.csv")
    assert (peru.outcome, chile.outcome) == ("added", "added")
    assert peru.document_id in chile.notes[0]
    for text, name, outcome in (
        (csv(1, 2, 3), "copy.csv", "unchanged"),
        (csv(1, 2, 4, 5), "2023.csv", "replaced"),
        (csv(10, 20, 40, 50), "2023.csv", "replaced"),
    ):
        read = await add(context, text, name)
        assert (read.document_id, read.outcome) == (peru.document_id, outcome)
    assert await stored(context) == {
        peru.document_id: [10, 20, 40, 50],
        chile.document_id: [7, 8, 9],
    }


@pytest.mark.parametrize(
    ("text", "name"),
    [
        (csv(11, 12, 13, 14, 15), "other.csv"),
        (csv(11, 12, 13, 14, 15, heading="Freight"), "data.csv"),
        (csv(1, 2, 3, 9), "older.csv"),
    ],
    ids=["other figures", "another heading", "an older edition"],
)
async def test_a_rival_is_refused_unless_it_is_to_replace(context, text, name):
    first = await add(context, csv(1, 2, 3, 4, 5), "data.csv")
    with pytest.raises(Conflict, match=f"{first.document_id}.*--replace"):
        await add(context, text, name)
    assert await stored(context) == {first.document_id: [1, 2, 3, 4, 5]}
    second = await add(context, text, name, replace=True)
    assert (second.document_id, second.outcome) == (first.document_id, "replaced")


async def test_a_withdrawn_table_is_no_rival(context):
    first = await add(context, csv(1, 2), "a.csv")
    async with context.database.transaction() as connection:
        await documents.withdraw(connection, [first.document_id])
    assert (await add(context, csv(5, 6), "b.csv")).outcome == "added"


async def test_each_sheet_of_a_workbook_is_followed(context, site):
    def release(*values):
        sheets = {
            name: [["Country", "Year", "N"], [name, 2020, value]]
            for name, value in zip(("Peru", "Chile"), values, strict=True)
        }
        return site.put("/ferries.xlsx", workbook(**sheets))

    address = release(1, 2)
    peru, chile, again = [
        await follow(context, address, sheet=s) for s in ("Peru", "Chile", "Peru")
    ]
    assert again.outcome == "unchanged" and len(await subscribed(context)) == 2
    release(3, 4)
    await poll_all(context)
    assert await stored(context) == {peru.document_id: [3], chile.document_id: [4]}
    async with context.database.transaction() as connection:
        with pytest.raises(Conflict, match="give an id"):
            await feeds.remove(connection, address)


async def test_a_secret_address_is_fetched_whole_and_never_shown(context, site, caplog):
    plain = site.put("/t.csv", csv(1, 2))
    secret = plain.replace("//", "//ann:hunter2@") + "?api_key=sesame"
    read = await follow(context, secret, credit="Ferry Office, CC BY 4.0")
    site.put("/t.csv", csv(1, 2, 3))
    await poll_all(context)
    assert await stored(context) == {read.document_id: [1, 2, 3]}
    path, headers = site.requests[-1]
    assert path == "/t.csv?api_key=sesame"
    assert headers["Authorization"] == f"Basic {base64.b64encode(b'ann:hunter2').decode()}"

    for body, status in (("no table", 200), ("", 500)):
        site.put("/t.csv", body, status)
        await poll_all(context)
        (feed,) = await subscribed(context)
        logged = [record.message for record in caplog.records if record.levelname == "WARNING"]
        shown = " ".join([feed.model_dump_json(), *logged])
        assert plain in feed.error and "hunter2" not in shown and "sesame" not in shown
    async with context.database.transaction() as connection:
        document = await documents.latest(connection, read.document_id)
        assert (document.url, document.credit) == (plain, "Ferry Office, CC BY 4.0")
        assert await feeds.remove(connection, plain)


async def test_a_new_key_keeps_the_table_and_its_one_subscription(context, site):
    plain = site.put("/t.csv", csv(1, 2))
    first, second = [await follow(context, f"{plain}?api_key={key}") for key in ("old", "new")]
    assert first.document_id == second.document_id
    assert [feed.url for feed in await subscribed(context)] == [f"{plain}?api_key=new"]


async def test_a_subscription_that_names_no_table_keeps_the_one_of_its_options(context, site):
    address = site.put("/t.csv", csv(1, 2, 3)) + "?api_key=sesame"
    options = TableOptions(title=OPTIONS.title, url=address)
    table_id, table = statistics.id_of(options), read_table(csv(1, 2).encode(), options)
    async with context.database.transaction() as connection:
        await statistics.save(connection, table_id, table, options, "unknown", "background")
        feed = await feeds.add(connection, address, options.title, 60)
        query = "update feeds set table_options = %s"
        await connection.execute(query, [Jsonb({"title": options.title, "url": address})])
    await poll_all(context)
    assert await stored(context) == {table_id: [1, 2, 3]}
    assert (await follow(context, address)).document_id == table_id
    assert [kept.id for kept in await subscribed(context)] == [feed.id]


async def test_a_news_feed_is_exported_without_its_key(context):
    address = "https://ann:hunter2@squall.example/feed?section=port&token=sesame"
    async with context.database.transaction() as connection:
        await feeds.add(connection, address, "Squall", 60)
        exported = await feeds.titles_and_addresses(connection)
    assert exported == [("Squall", "https://squall.example/feed?section=port")]
