import asyncio
import json

import psycopg
import pytest
from psycopg import sql

from claimstream.errors import SetupError
from claimstream.memory.evidence import search
from claimstream.memory.postgres import backups, migrate
from claimstream.memory.postgres.database import open_database
from claimstream.settings import Settings
from claimstream.streams.pipeline import run_stages_if_leader
from tests.support.memory import BRIDGE, TRUE, check, query, remember, result
from tests.support.waiting import eventually


async def versions(url):
    async with open_database(Settings(database_url=url)) as database:
        rows = await query(database, "select version from migrations order by 1")
        return database.installation, [row["version"] for row in rows]


async def test_processes_that_start_together_migrate_once(database_url):
    first, *others = await asyncio.gather(*(versions(database_url) for _ in range(3)))
    assert first[1] == sorted(migrate.migrations())
    assert others == [first, first]


async def test_a_failed_migration_changes_nothing(database_url, monkeypatch):
    before = await versions(database_url)
    later = migrate.migrations() | {9998: b"drop table feeds cascade", 9999: b"select 1 / 0"}
    with monkeypatch.context() as patch:
        patch.setattr(migrate, "migrations", lambda: later)
        with pytest.raises(SetupError, match="division by zero"):
            await versions(database_url)
    assert await versions(database_url) == before


async def test_a_database_from_a_later_release_is_refused(database, database_url):
    await query(database, "insert into migrations values (9999) returning 1")
    with pytest.raises(SetupError, match="upgrade claimstream"):
        await versions(database_url)


async def test_a_memory_from_the_first_schema_is_still_searched(open_context, database_url, models):
    (vector,) = await models.embed("interactive", [BRIDGE.text])
    with psycopg.connect(database_url) as connection:
        connection.execute(migrate.migrations()[1])
        connection.execute(
            sql.SQL(
                """create table migrations (version integer primary key, applied_at timestamptz);
                insert into migrations values (1);
                update installation set embedder = {embedder};
                create index on passages using hnsw ((embedding::halfvec(384)) halfvec_cosine_ops);
                update corpus set mark = 1, passages = 1, terms = 1;
                insert into documents (id, title, text, lane, state)
                    values ('bridge', '', {text}, 'background', 'indexed');
                insert into passages (document_id, start, text, terms, embedding, mark)
                    values ('bridge', 0, {text}, 1, {vector}, 1);
                insert into postings values ('bridg', 1, 1, 1)"""
            ).format(embedder=Settings().embedder, text=BRIDGE.text, vector=str(vector))
        )
    async with open_context(database_url=database_url) as context, run_stages_if_leader(context):
        assert (await check(context, TRUE)).verdicts[0].evidence[0].quote == BRIDGE.text
        async with context.database.transaction() as connection:
            assert list(await search.by_words(connection, "bridge")) == [1]
        indexes = "select 1 from pg_indexes where indexdef like '%hnsw%shelf%'"
        assert len(await query(context.database, indexes)) == 2


async def test_a_verdict_from_before_revisits_is_kept_and_then_revised(
    open_context, database_url, models
):
    (vector,) = await models.embed("interactive", [TRUE])
    verdict = {
        "claim_id": "c", "revision": 1, "claim": TRUE, "verdict": "unverified", "confidence": 0.9,
        "status": "model_only", "explanation": "", "evidence": [], "independent_sources": 0,
        "checked_at": "2026-01-01T00:00:00Z",
    }  # fmt: skip
    with psycopg.connect(database_url) as connection:
        for version in (1, 2, 3):
            connection.execute(migrate.migrations()[version])
        connection.execute(
            sql.SQL(
                """create table migrations (version integer primary key, applied_at timestamptz);
                insert into migrations values (1), (2), (3);
                insert into claims (id, text, owner, private, embedding, revision, evidence_mark,
                                    sightings_mark, method)
                    values ('c', {text}, 'operator', false, {vector}, 1, 0, 0, '');
                insert into checks (id, owner, private, origin, lane, state, finished_at)
                    values ('k', 'operator', false, 'person', 'interactive', 'done', now());
                insert into sightings (check_id, claim_id, text, verdict)
                    values ('k', 'c', {text}, {verdict});
                insert into verdicts values ('c', 1, 0, {verdict})"""
            ).format(text=TRUE, vector=str(vector), verdict=json.dumps(verdict))
        )
    async with open_context(database_url=database_url) as context, run_stages_if_leader(context):
        assert (await result(context, "k")).verdicts[0].verdict == "unverified"
        await remember(context, BRIDGE)
        await eventually(lambda: query(context.database, "select 1 from verdicts offset 1"))
        assert (await result(context, "k")).verdicts[0].change.previous == "unverified"


async def test_a_backup_from_before_headings_is_restored_and_searched(
    database_url, tmp_path, monkeypatch
):
    settings, backup = Settings(database_url=database_url, home=tmp_path), tmp_path / "backup.zip"
    earlier = {version: script for version, script in migrate.migrations().items() if version < 13}
    with monkeypatch.context() as patch:
        patch.setattr(migrate, "migrations", lambda: earlier)
        await versions(database_url)
    with psycopg.connect(database_url, autocommit=True) as connection:
        connection.execute(
            """insert into documents (id, title, text, lane, state)
                   values ('pier', 'Pier', 'It shut.', 'background', 'indexed');
               insert into passages (document_id, start, text, terms, embedding, mark)
                   values ('pier', 0, 'It shut.', 1, '[1]', 1)"""
        )
        await backups.back_up(settings, backup)
        connection.execute("delete from documents")
    await backups.restore(settings, backup)
    async with open_database(settings) as database, database.transaction() as connection:
        (passage,) = await search.by_id(connection, [1])
    assert (passage.heading, passage.titled) == ("", "Pier. It shut.")
