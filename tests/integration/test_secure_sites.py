"""A publisher as most are: on HTTPS, behind redirects."""

import json

import pytest
import trustme

from claimstream.streams.pipeline import run_stages_if_leader
from tests.support import media
from tests.support.feeds import json_feed, page
from tests.support.gateway import serving
from tests.support.memory import BRIDGE, FALSE, ingest
from tests.support.site import secure_site


@pytest.fixture
def secure(tmp_path, monkeypatch):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    with secure_site(authority) as site:
        yield site


async def test_a_site_s_feed_and_pages_are_reached_through_redirects(secure, site, context):
    announcing = page("Welcome.", '<link type="application/feed+json" href="../feed">')
    secure.put("/", "", 302, Location="/en/home")
    secure.put("/en/home", announcing)
    secure.put("/feed", "", 308, Location="/feed.json")
    feed = secure.put("/feed.json", json_feed(title="Almanac"))
    secure.put("/short", "", 301, Location="/bridges/skerrin")
    article = secure.put("/bridges/skerrin", page(f"{BRIDGE.text} {'Gulls nest on it. ' * 20}"))
    async with run_stages_if_leader(context), serving(context) as client:
        home = site.put("/", "", 301, Location=secure.url("/"))
        followed = (await client.post("/v1/feeds", json={"url": home})).json()
        assert (followed["url"], followed["title"]) == (feed, "Almanac")

        link = site.put("/link", "", 307, Location=secure.url("/short"))
        await client.post("/v1/documents", json={"url": link})
        await ingest(context)
        (verdict,) = (await client.post("/v1/checks?wait=200", json={"claim": FALSE})).json()[
            "verdicts"
        ]
        assert (verdict["verdict"], verdict["evidence"][0]["url"]) == ("refuted", article)

        with secure_site(trustme.CA()) as stranger:
            away = secure.put("/away", "", 302, Location=stranger.put("/page", page(BRIDGE.text)))
            refused = await client.post("/v1/documents", json={"url": away})
        assert "certificate is not trusted" in refused.json()["detail"]


def test_a_spoken_stream_is_heard_and_checked(secure, installation):
    (installation.folder / "bridge.txt").write_text("The bridge opened in 1974.")
    assert installation.run("ingest", "bridge.txt").returncode == 0
    lines = ["Good evening, and welcome to the news.", "The bridge opened in 1991."]
    playlist = "#EXTM3U\n#EXT-X-TARGETDURATION:5\n"
    for number, line in enumerate(lines):
        secure.put(f"/live/{number}.aac", media.recording(media.spoken(line), "adts", "aac"))
        playlist += f"#EXTINF:4,\n{number}.aac\n"
    secure.put("/live/list.m3u8", f"{playlist}#EXT-X-ENDLIST\n")
    heard = installation.run(
        "listen", secure.put("/radio", "", 302, Location="/live/list.m3u8"), "--json"
    )
    assert heard.returncode == 0, heard.stderr
    (verdict,) = map(json.loads, heard.stdout.splitlines())
    assert "1991" in verdict["claim"] and verdict["transcribed_from"] == "speech"
    assert verdict["verdict"] == "refuted" and "1974" in verdict["evidence"][0]["quote"]
