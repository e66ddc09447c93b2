"""One input never stops the others. A worker's limit fails any that is not read in proportion."""

import asyncio
import json
import os
import sys

import psutil
import psycopg
import pytest

from claimstream.errors import BadInput
from claimstream.ingestors.sources import read_download
from claimstream.isolation import isolated
from claimstream.memory.checking import claim_search
from claimstream.memory.evidence import documents
from claimstream.memory.postgres import locks
from claimstream.memory.work import attempts
from claimstream.net.fetcher import Download
from claimstream.processors.evidence.index import STEP, index
from claimstream.schemas.documents import Document
from claimstream.schemas.tasks import DocumentTask
from claimstream.streams.pipeline import run_stages_if_leader
from claimstream.text.sentences import passages, sentences
from tests.support import hard_inputs, odd_inputs, poisoned
from tests.support.gateway import serving
from tests.support.installation import Installation
from tests.support.memory import BRIDGE, TRUE, check, ingest, query
from tests.support.waiting import eventually

URL = "https://a.example/x"


async def read(text):
    return await read_download(URL, Download(URL, text.encode()))


@pytest.mark.parametrize(
    ("parser", "cause"),
    [
        (hard_inputs.backtrack, "far more time"),
        (hard_inputs.swell, "far more memory"),
        (hard_inputs.crash, "crashed"),
        (hard_inputs.recurse, "RecursionError"),
    ],
)
async def test_a_parser_past_its_limit_fails_alone(parser, cause):
    failure, *others = await asyncio.gather(
        isolated(parser), *(isolated(abs, -n) for n in range(4)), return_exceptions=True
    )
    assert isinstance(failure, BadInput) and cause in str(failure)
    assert others == [0, 1, 2, 3]


async def test_a_cancelled_call_ends_its_worker(tmp_path):
    noted = tmp_path / "pid"
    code = f"import os; open({str(noted)!r}, 'w').write(str(os.getpid())); os.read(0, 1)"
    call = asyncio.create_task(isolated(exec, code))
    pid = int(
        await eventually(lambda: asyncio.to_thread(lambda: noted.exists() and noted.read_text()))
    )
    call.cancel()
    await eventually(lambda: asyncio.to_thread(lambda: not psutil.pid_exists(pid)))
    assert await isolated(os.getpid) != pid


@pytest.mark.parametrize(
    "make", [odd_inputs.blank_lines, odd_inputs.open_comments, odd_inputs.open_tombstones]
)
async def test_an_odd_feed_is_read(make):
    (entry,) = (await read(make(4))).entries
    assert entry.title == "Harbour"


@pytest.mark.parametrize("filler", ["<!-- ", "<outline ", "<outline " + "a" * 50_000 + ">"])
async def test_an_odd_list_of_feeds_is_read(filler):
    listed = '<opml><outline xmlUrl="http://a.example/feed"/>' + filler * (500_000 // len(filler))
    assert [entry.url for entry in (await read(listed)).entries] == ["http://a.example/feed"]


async def test_a_run_of_quotation_marks_is_cut_into_sentences():
    assert len(await isolated(sentences, "“" * 500_000 + " It shut. It opened.")) > 500


def test_a_long_paragraph_is_cut_as_a_short_one_is():
    text = " ".join(f"Dr. Orr counted {number} gulls." for number in range(2_000))
    assert [span.of(text) for span in sentences(text)] == [
        f"Dr. Orr counted {number} gulls." for number in range(2_000)
    ]


@pytest.mark.parametrize(
    ("opening", "closing"), [("<font><p>", "</p>"), ("<p><font>", ""), ("<div><b>", "</b>")]
)
async def test_unclosed_tags_lose_no_paragraph(opening, closing):
    page = odd_inputs.open_fonts(1, opening, closing).replace("winter.", "winter.<del>No.</del>")
    feed = json.dumps({"items": [{"id": "1", "content_html": page}]})
    for text in (page, feed):
        (entry,) = (await read(text)).entries
        boats = [line for line in entry.text.split("\n\n") if "Boat number" in line]
        assert [int(line.split()[2]) for line in boats] == list(range(400))
        assert "No." not in entry.text


def test_short_lines_share_a_passage_and_paragraphs_do_not():
    assert len(passages(odd_inputs.short_lines())) < 80
    assert len(passages("- Year: 2020; Rate: 4%\n\n" * 20)) == 20
    assert len(passages(f"{BRIDGE.text}\n\nIt is long.\n\n{BRIDGE.text}")) == 3


async def test_a_long_document_is_indexed_in_steps_and_an_edit_starts_afresh(context):
    def log(word):
        lines = (f"The {word} of boat number {n} was painted blue." for n in range(STEP + 10))
        return Document(id="log", text="\n\n".join(lines))

    async def stored(word):
        return len(await query(context.database, "select from passages where text ~ %s", word))

    task = DocumentTask(lane="background", document_id="log")
    for word in ("hull", "mast"):
        async with context.database.transaction() as connection:
            await documents.add(connection, [log(word)], "background")
        assert await index([task], context) == [task] and await stored(word) == STEP
    # Kafka may deliver the last step twice.
    assert await asyncio.gather(index([task], context), index([task], context)) == [[], []]
    assert (await stored("hull"), await stored("mast")) == (0, STEP + 10)
    assert await query(context.database, "select state from documents") == [{"state": "indexed"}]


async def test_an_export_is_sent_in_pieces(context, database_url, monkeypatch):
    monkeypatch.setattr(claim_search, "VERDICTS_AT_ONCE", 7)
    await ingest(context, BRIDGE)
    async with run_stages_if_leader(context):
        (verdict,) = (await check(context, TRUE)).verdicts
    with psycopg.connect(database_url) as connection:
        odd_inputs.copy_verdict(connection, verdict.model_dump(mode="json"), 30)
    async with serving(context) as client:
        lines, table, reviews = [
            await client.get(f"/v1/export/{name}") for name in ("jsonl", "csv", "claimreview")
        ]
    assert lines.headers["transfer-encoding"] == "chunked"
    assert len({json.loads(line)["claim_id"] for line in lines.text.splitlines()}) == 31
    assert (len(table.text.splitlines()), reviews.json()) == (32, [])


async def test_work_that_two_live_workers_hold_has_killed_nobody(database):
    async def kills_seen_by(worker):
        async with database.autocommit() as connection:
            return await attempts.begin(connection, ["a claim"], worker)

    async with database.connection() as first, database.connection() as second:
        await locks.register_worker(first, "first", [])
        await locks.register_worker(second, "second", [])
        assert [await kills_seen_by(name) for name in ("first", "second", "third")] == [{}] * 3
        await first.rollback()
        assert await kills_seen_by("third") == {"a claim": 1}


def test_a_task_that_kills_its_process_twice_goes_to_dead_letters(tmp_path):
    with Installation(tmp_path, [sys.executable, poisoned.__file__]) as installation:
        assert installation.run("check", "The poison is in the well.").returncode == -9
        assert [installation.run("verdicts").returncode for _ in range(2)] == [-9, 0]
        (letter,) = installation.json("dead-letters", "list")
    assert (letter["stage"], letter["error"]) == (
        "classify",
        "its process died 2 times on this work",
    )
