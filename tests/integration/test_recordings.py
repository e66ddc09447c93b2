"""Recordings, through the real decoder and Whisper."""

import asyncio
from dataclasses import replace

import pytest

from claimstream import limits
from claimstream.errors import BadInput
from claimstream.ingestors.media import speech
from claimstream.ingestors.media.speech import spoken_language
from claimstream.ingestors.sources import read_upload
from claimstream.models import hub, whisper
from claimstream.settings import Settings
from tests.support import media

BRIDGE = "The bridge opened in 1974."


def read(data, **settings):
    (entry,) = asyncio.run(read_upload("talk", data, Settings(**settings))).entries
    return entry


def test_a_recording_whose_title_is_not_utf8_is_read():
    wave = media.recording(media.spoken(BRIDGE))
    tags = b"LIST\x12\0\0\0INFOINAM\x06\0\0\0Caf\xe9s\0"
    entry = read(wave.replace(b"data", tags + b"data", 1))
    assert (entry.title, entry.text) == ("Caf\ufffds", BRIDGE)


def test_speech_in_another_language_than_the_profiles_is_written_as_it_was_said():
    expecting_french = replace(whisper.find(Settings()), languages=("fr",))
    entry = speech.read_recording(media.recording(media.spoken(BRIDGE)), expecting_french, 1)
    assert entry.text == BRIDGE


def test_an_accent_is_not_taken_for_another_language():
    assert spoken_language({"cy": 0.6, "en": 0.3, "de": 0.1}, ["de", "en"]) == "en"


def test_a_model_may_be_published_only_in_ctranslate2s_form(tmp_path, monkeypatch):
    published = whisper.find(Settings()).converted()

    def fetch_files(name, revision, wanted):
        for file in published.iterdir():
            if file.name in wanted and not (tmp_path / file.name).exists():
                (tmp_path / file.name).symlink_to(file)
        return tmp_path

    monkeypatch.setattr(hub, "fetch_files", fetch_files)
    entry = read(media.recording(media.spoken(BRIDGE)), speech_model="desk/converted-whisper")
    assert entry.text == BRIDGE


def test_a_larger_model_gets_more_memory_and_a_damaged_one_gets_the_blame(tmp_path):
    size = 3_000 * limits.MEGABYTE
    with (tmp_path / "model.bin").open("wb") as sparse:
        sparse.truncate(size)
    assert whisper.find(Settings(speech_model=str(tmp_path))).memory > 3 * size
    with pytest.raises(BadInput, match=f"cannot load the model {tmp_path}"):
        read(media.recording(media.spoken(BRIDGE)), speech_model=str(tmp_path))
