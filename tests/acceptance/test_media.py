"""Each kind of file, through the commands and the gateway of a running service."""

import json
import subprocess
import threading

import numpy as np
import pytest

from tests.support import media
from tests.support.installation import Installation
from tests.support.media import word_paragraph
from tests.support.site import serving
from tests.support.waiting import PATIENCE, until
from tests.support.workbooks import workbook

BRIDGE = "The stone bridge opened in 1974."
WRONG_YEAR = "The stone bridge opened in 1991."
TOWER = "The island lighthouse is 41 metres tall."
TUNNEL = "The railway tunnel is 900 metres long."
RUMOUR = "The mayor sold the town hall to a casino."
CAPTIONS = f"""WEBVTT

00:00:01.000 --> 00:00:03.000
<v Ada Marsh>Good evening. The stone bridge

00:00:03.000 --> 00:00:05.000
<v Ada Marsh>opened in 1991.

00:01:10.500 --> 00:01:14.000
<v Tom Reed>{TOWER}
"""
PODCAST = """<rss xmlns:podcast="https://podcastindex.org/namespace/1.0"><channel>
<title>Harbour talk</title><language>en-gb</language><item><title>{title}</title><guid>1</guid>
<description>Our weekly show.</description><enclosure url="/episode.mp3" type="audio/mpeg"/>
{transcripts}</item></channel></rss>"""


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    with serving() as site, Installation(tmp_path_factory.mktemp("media")) as installation:
        folder, installation.site = installation.folder, site
        with media.printer() as printer:
            pages = f'<p>{BRIDGE}</p><p style="break-before: page">{TOWER}</p>'
            site.put("/report.pdf", printer.pdf(pages), **{"Content-Type": "application/pdf"})
            (folder / "post.png").write_bytes(printer.screenshot(WRONG_YEAR, dark=True)[0])
        (folder / "notes.docx").write_bytes(media.word_document(word_paragraph(TUNNEL)))
        (folder / "talk.vtt").write_text(CAPTIONS)
        rated = [["Our ratings"], [], ["claim", "rating", "date"], [RUMOUR, "False", 45000]]
        (folder / "rated.xlsx").write_bytes(workbook(ratings=rated))
        installation.client = installation.serve().client
        installation.json("ingest", site.url("/report.pdf"), "notes.docx")
        installation.json("ingest", "--fact-checks", "rated.xlsx")
        yield installation


@pytest.fixture(scope="module")
def speech():
    # On some CPUs, Whisper hears "The stone bridge" as the name Stonebridge.
    wrong_year = "The bridge opened in 1991."
    return np.concatenate([media.spoken(wrong_year, pause=1.5), media.spoken(TUNNEL, pause=1.5)])


def values_of(claims, *fields):
    return sorted(tuple(claim[field] for field in fields) for claim in claims)


def test_a_quote_from_a_pdf_has_its_page_and_its_link_opens_there(service):
    (verdict,) = service.json("check", TOWER)
    quote = verdict["evidence"][0]
    assert (verdict["verdict"], quote["page"]) == ("supported", 2)
    assert quote["url"] == service.site.url("/report.pdf#page=2")
    (verdict,) = service.json("check", TUNNEL)
    assert (verdict["verdict"], verdict["evidence"][0]["title"]) == ("supported", "notes")


def test_a_claim_in_subtitles_has_its_speaker_and_its_time(service):
    (report,) = service.json("check", "--article", "talk.vtt")
    assert values_of(report["claims"], "at_seconds", "speaker", "claim", "verdict") == [
        (1, "Ada Marsh", WRONG_YEAR, "refuted"),
        (70.5, "Tom Reed", TOWER, "supported"),
    ]
    assert report["claims"][0]["confidence"] > 0.8


def test_a_claim_in_a_recording_says_that_it_was_transcribed(service, speech):
    (service.folder / "talk.mp3").write_bytes(media.recording(speech, "mp3", "mp3"))
    (report,) = service.json("check", "--article", "talk.mp3")
    wrong, right = report["claims"]
    assert values_of([wrong, right], "verdict", "transcribed_from") == [
        ("refuted", "speech"),
        ("supported", "speech"),
    ]
    assert wrong["confidence"] == 0.5 and "misheard" in wrong["explanation"]
    assert right["at_seconds"] > 3


def test_a_screenshot_is_checked_for_its_words_alone(service):
    shown = " ".join(service.run("check", "--article", "post.png").stdout.split())
    assert "REFUTED The stone bridge opened in 1991 [1974]" in shown
    assert "Only the words are checked, and not the picture." in shown


def episode_report(service, title):
    def found():
        with service.sql() as connection:
            query = "select report from checks where report ->> 'title' = %s"
            return connection.execute(query, [title]).fetchone()

    return until(found, title)[0]


def test_a_podcasts_transcript_is_checked_and_its_recording_left_alone(service, site):
    site.put("/episode.vtt", CAPTIONS.replace("1991", "1993"), **{"Content-Type": "text/vtt"})
    offered = (
        '<podcast:transcript url="/plain.txt" type="text/plain"/>'
        '<podcast:transcript url="/episode.vtt" type="text/vtt" language="en"/>'
        '<podcast:transcript url="/spanish.vtt" type="text/vtt" language="es"/>'
    )
    service.json(
        "feeds", "add", site.put("/feed", PODCAST.format(title="One", transcripts=offered))
    )
    claims = episode_report(service, "One")["claims"]
    places = values_of(claims, "at_seconds", "speaker", "transcribed_from")
    assert (1, "Ada Marsh", "speech") in places
    assert {path for path, _ in site.requests} == {"/feed", "/robots.txt", "/episode.vtt"}


def test_an_enclosure_is_transcribed_only_where_that_is_turned_on(service, site):
    sound = media.recording(media.spoken("The new school has 600 pupils."), "mp3", "mp3")
    site.put("/episode.mp3", sound, **{"Content-Type": "audio/mpeg"})
    service.json("feeds", "add", site.put("/off", PODCAST.format(title="Off", transcripts="")))
    assert episode_report(service, "Off")["text"] == "Our weekly show."
    assert "/episode.mp3" not in dict(site.requests)
    feed = site.put("/on", PODCAST.format(title="On", transcripts=""))
    service.json("feeds", "add", "--transcribe", feed)
    assert "600 pupils" in episode_report(service, "On")["text"]


def test_a_feeds_link_may_lead_to_a_document(service, site):
    minutes = "The council voted by nine to four to dredge the eastern channel before the winter."
    site.put(
        "/minutes",
        media.word_document(word_paragraph(minutes)),
        **{"Content-Type": "application/octet-stream"},
    )
    item = {"id": 1, "title": "Dredging", "summary": "The council voted…", "url": "/minutes"}
    service.json("feeds", "add", site.put("/council", json.dumps({"items": [item]})))
    assert episode_report(service, "Dredging")["text"] == minutes


def test_listen_gives_a_verdict_while_its_captions_are_still_coming(service):
    command = [*service.program, "listen", "-", "--json"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, env=service.environment, **pipes) as listening:
        guard = threading.Timer(PATIENCE, listening.kill)
        guard.start()
        print(CAPTIONS.partition("00:01:10")[0], file=listening.stdin, flush=True)
        first = json.loads(listening.stdout.readline())
        rest, _ = listening.communicate(f"00:01:10.500 --> 00:01:14.000\n>> {TOWER[:-1]}")
        guard.cancel()
    assert values_of([first, json.loads(rest)], "at_seconds", "speaker", "verdict") == [
        (1, "Ada Marsh", "refuted"),
        (70.5, None, "supported"),
    ]
    assert listening.returncode == 0


def test_listen_follows_a_recording_as_it_grows(service, speech):
    whole, path = media.recording(speech), service.folder / "growing.wav"
    path.write_bytes(whole[: len(whole) // 2])
    listening = service.start("listen", path, "--json", "--idle", PATIENCE)
    until(lambda: '"refuted"' in listening.log.read_text(), "the first verdict")
    with path.open("ab") as file:
        file.write(whole[len(whole) // 2 :])
    until(lambda: '"supported"' in listening.log.read_text(), "the second verdict")
    listening.terminate()
    assert listening.wait(PATIENCE) == 0
    listed = service.client.get("/v1/broadcasts").json()["broadcasts"]
    assert ("growing", True, True) in values_of(listed, "title", "transcribed", "ended")


def test_listen_follows_a_stream_for_another_installation(service, site, speech, tmp_path):
    stream = site.put("/radio", media.recording(speech, "adts", "aac"))
    with Installation(tmp_path, SERVER=str(service.client.base_url)) as laptop:
        assert values_of(laptop.json("listen", stream), "verdict") == [("refuted",), ("supported",)]
        refused = laptop.run("listen", site.url("/absent"))
    assert refused.returncode == 1 and "404" in refused.stderr


def test_a_client_sends_captions_and_a_repeat_is_known_when_the_request_returns(service):
    client = service.client
    path = f"/v1/broadcasts/{client.post('/v1/broadcasts', json={}).json()['broadcast_id']}"
    captions = [
        {"text": "Thank you all. The mayor sold the town hall"},
        {"text": "to a casino. And"},
    ]
    for _ in range(2):
        client.post(f"{path}/captions", json={"captions": captions, "number": 1})
    transcript = client.get(path).json()
    thanks, rumour = transcript["lines"]
    assert (thanks["check_id"], transcript["unfinished"]) == (None, "And")
    assert values_of(rumour["fact_checks"], "claim", "rating") == [(RUMOUR, "False")]
    assert (
        until(lambda: client.get(path).json()["lines"][1]["verdict"], "it")["verdict"] == "refuted"
    )
    assert rumour["check_id"] not in client.get("/v1/checks").text
    client.post(f"{path}/captions", json={"ended": True})
    assert client.post(f"{path}/captions", json={"captions": captions}).status_code == 409
    assert client.delete(path).status_code == 204 and client.get(path).status_code == 404
