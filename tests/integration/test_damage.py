"""Full disks, kills part way, and damaged caches."""

import asyncio
import shutil
import sys
from contextlib import suppress
from types import SimpleNamespace

import httpx
import huggingface_hub
import numpy as np
import psutil
import psycopg
import pytest
from huggingface_hub.errors import RevisionNotFoundError

from claimstream.cli.commands.doctor import doctor
from claimstream.downloads import storage
from claimstream.errors import Outage
from claimstream.memory.postgres import backups, embedded
from claimstream.memory.postgres.database import open_database
from claimstream.models import hub, loading, pytorch
from claimstream.settings import Settings
from tests.support.gateway import serving
from tests.support.memory import BRIDGE, query, remember
from tests.support.waiting import eventually, until

FILL_THE_DISK = """
    create function no_room() returns event_trigger language plpgsql as $$
    begin raise disk_full using message = 'could not extend file'; end $$;
    create event trigger no_room on ddl_command_start when tag in ('create table as')
        execute function no_room()"""

KILLED_WHILE_BACKING_UP = """
import os, shutil, signal
from claimstream.cli.main import main
shutil.copyfileobj = lambda source, target: (target.write(source.read(99)), os.kill(os.getpid(), 9))
main()"""


async def test_health_and_doctor_say_that_a_hosted_disk_is_full(context, database_url, capsys):
    with psycopg.connect(database_url) as connection:
        connection.execute(FILL_THE_DISK)
    async with serving(context) as client:
        health = (await client.get("/health")).json()
    assert "its disk is full" in health["parts"]["database"]
    assert not await doctor(context.settings, ["database"], as_json=True)
    assert "its disk is full" in capsys.readouterr().out


async def test_a_backup_blames_the_full_disk_when_the_server_will_not_answer(tmp_path, monkeypatch):
    settings = Settings(home=tmp_path)
    async with open_database(settings):
        with monkeypatch.context() as patch:
            patch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=0))
            patch.setattr(embedded, "LINGER_SECONDS", 0)
            patch.setattr(embedded.EmbeddedPostgres, "_refusal", lambda _: "in recovery")
            with pytest.raises(Outage, match=r"disk .* is full"):
                await backups.back_up(settings, tmp_path / "backup.zip")


async def test_a_restore_that_is_killed_after_the_dump_leaves_no_twin(
    context, tmp_path, monkeypatch
):
    await remember(context, BRIDGE)
    backup, twin = tmp_path / "backup.zip", Settings(home=tmp_path / "twin")
    await backups.back_up(context.settings, backup)
    read = backups._read

    def killed(*arguments):
        read(*arguments)
        raise InterruptedError

    monkeypatch.setattr(backups, "_read", killed)
    for _ in ("the first try", "another, over what that left"):
        with pytest.raises(InterruptedError):
            await backups.restore(twin, backup)
    async with open_database(twin) as database:
        assert database.installation != context.database.installation
        assert await query(database, "select id from documents") == [{"id": BRIDGE.id}]


def test_a_killed_backup_leaves_nothing(installation, database, database_url):
    installation.variables["DATABASE_URL"] = database_url
    installation.program = [sys.executable, "-c", KILLED_WHILE_BACKING_UP]
    (folder := installation.folder / "backups").mkdir()
    assert installation.run("backup", folder / "desk.zip").returncode == -9
    assert list(folder.iterdir()) == []


async def test_the_server_stops_with_its_keeper_and_a_user_starts_it_again(installation):
    async def answers():
        with suppress(Outage):
            return await query(database, "select 1")

    async with open_database(Settings(home=installation.home)) as database:
        first = installation.database_server()
        first.parent().kill()
        await asyncio.to_thread(until, lambda: is_gone(first), "the server to stop")
        await eventually(answers)
        second = installation.database_server()
    assert is_gone(second)


def is_gone(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


def test_a_damaged_conversion_is_made_again(tmp_path, monkeypatch):
    monkeypatch.setattr(storage, "cache_folder", lambda: tmp_path)
    settings, texts = Settings(runtime="onnx"), ["A gull.", "The harbour dues have risen."]
    before = loading.load("embedder", settings).embed(texts)
    (words,) = tmp_path.glob("*/words.npy")
    np.save(words, np.zeros_like(np.load(words)))
    assert loading.load("embedder", settings).embed(texts) == before


def test_every_default_model_is_pinned_and_a_mirror_may_lack_the_pin(monkeypatch):
    for settings in (Settings(), Settings(profile="multilingual")):
        assert {settings.embedder, *settings.evidence_models.values()} <= hub.PINNED.keys()
    name = Settings().embedder
    monkeypatch.setattr(huggingface_hub, "model_info", lambda *_, **__: None)
    assert hub.download(name, lambda revision: revision) == hub.PINNED[name]

    def lacking(*_, **__):
        asked = httpx.Request("GET", "http://127.0.0.1/")
        raise RevisionNotFoundError("no", response=httpx.Response(404, request=asked))

    monkeypatch.setattr(huggingface_hub, "model_info", lacking)
    assert hub.download(name, lambda revision: revision) == "main"


@pytest.mark.parametrize(("gpu_has_it", "precision"), [(True, "bfloat16"), (False, "float32")])
def test_a_gpu_s_precision_is_its_own_and_not_the_cpu_s(gpu_has_it, precision, monkeypatch):
    gpu = SimpleNamespace(is_available=lambda: True, is_bf16_supported=lambda **_: gpu_has_it)
    cpu = SimpleNamespace(get_capabilities=lambda: {"avx512_bf16": not gpu_has_it})
    monkeypatch.setitem(sys.modules, "torch", SimpleNamespace(cuda=gpu, cpu=cpu))
    assert pytorch.precision() == precision
