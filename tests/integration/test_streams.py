"""Streams from loopback servers, through the real FFmpeg, as far as their sound."""

import io

import av
import numpy as np
import pytest
import trustme
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

from claimstream.errors import BadInput
from claimstream.ingestors.media import speech, streams
from claimstream.ingestors.media.streams import Receiver
from tests.support import media
from tests.support.site import secure_site

SECONDS = 6
NOISE = np.random.default_rng(0).integers(-9_000, 9_000, SECONDS * media.RATE).astype(np.int16)
SOUND = media.recording(NOISE, "adts", "aac")
with av.open(io.BytesIO(SOUND)) as whole:
    FRAMES = [bytes(packet) for packet in whole.demux() if packet.size]


@pytest.fixture(autouse=True)
def quick_retries(monkeypatch):
    monkeypatch.setattr(streams, "RETRY_SECONDS", 0.01)


def part(start, end):
    """The sound between two of its seconds."""
    return b"".join(FRAMES[start * len(FRAMES) // SECONDS : end * len(FRAMES) // SECONDS])


def seconds_heard(url, idle_seconds=20):
    sounds = speech.sound_of(Receiver(idle_seconds).packets(url))
    return round(sum(map(len, sounds)) / speech.RATE)


def playlist(*segments, tags=""):
    listed = "".join(f"#EXTINF:3,\n{segment}\n" for segment in segments)
    return f"#EXTM3U\n#EXT-X-TARGETDURATION:3\n{tags}{listed}#EXT-X-ENDLIST\n"


def in_turn(*bodies, **headers):
    """A route that gives each body once, and then 404."""
    waiting = list(bodies)
    return lambda _: (200, headers, waiting.pop(0)) if waiting else (404, {}, b"")


def test_a_stream_and_its_segments_play_only_with_a_trusted_certificate(tmp_path, monkeypatch):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    with secure_site(authority) as trusted, secure_site(trustme.CA()) as other:
        ours, theirs = trusted.put("/a.aac", SOUND), other.put("/a.aac", SOUND)
        assert seconds_heard(ours) == SECONDS
        assert seconds_heard(trusted.put("/ours.m3u8", playlist(ours))) == SECONDS
        for url in theirs, trusted.put("/theirs.m3u8", playlist(theirs)):
            with pytest.raises(BadInput, match="certificate is not trusted"):
                seconds_heard(url)


def test_only_the_smallest_variant_is_downloaded(site):
    master = "#EXTM3U\n"
    for rate in (900, 100, 500):
        master += f"#EXT-X-STREAM-INF:BANDWIDTH={rate}000\n{rate}.m3u8\n"
        site.put(f"/{rate}.m3u8", "", 302, Location=f"/{rate}/list")
        site.put(f"/{rate}/list", playlist(*range(8)))
        for number in range(8):
            site.put(f"/{rate}/{number}", media.recording(np.roll(NOISE, number), "mpegts", "aac"))
    assert seconds_heard(site.put("/master", master)) == pytest.approx(8 * SECONDS, abs=1)
    assert [path for path, _ in site.requests if path.endswith("/7")] == ["/100/7"]


def test_segments_may_be_encrypted_or_be_ranges_of_a_file(site):
    key, fill = bytes(range(16)), 16 - len(SOUND) % 16
    encrypting = Cipher(algorithms.AES(key), modes.CBC(key)).encryptor()
    site.put("/locked", encrypting.update(SOUND + bytes([fill]) * fill))
    site.put("/key", key)
    locked = playlist("locked", tags=f'#EXT-X-KEY:METHOD=AES-128,URI="key",IV=0x{key.hex()}\n')
    assert seconds_heard(site.put("/locked.m3u8", locked)) == SECONDS
    site.put("/whole", SOUND)
    ranged = playlist("whole", tags=f"#EXT-X-BYTERANGE:{len(part(2, 6))}@{len(part(0, 2))}\n")
    assert seconds_heard(site.put("/ranged.m3u8", ranged)) == 4


@pytest.mark.parametrize("place", [0, 1, 4])
def test_a_segment_that_is_refused_stops_the_stream_with_the_cause(site, place):
    segments = [site.put("/open", SOUND)] * 5
    segments[place] = site.put("/closed", "", 403)
    with pytest.raises(BadInput, match="403 Forbidden"):
        seconds_heard(site.put("/list", playlist(*segments)))


def test_a_live_playlist_is_read_again_and_outlasts_a_lost_segment(site):
    site.put("/0", part(0, 2))
    site.put("/2", part(4, 6))
    opening = playlist("0").replace("#EXT-X-ENDLIST\n", "").replace(":3", ":1").encode()
    site.routes["/live"] = in_turn(opening, opening, playlist("0", "lost", "2").encode())
    assert seconds_heard(site.url("/live")) == 4


@pytest.mark.parametrize(
    "listing",
    ["{dead}\n{live}\n{live}", "#EXTM3U\n#EXTINF:-1,Radio\n/live", "[playlist]\nFile1={live}"],
)
def test_a_stations_playlist_leads_to_its_stream(site, listing):
    listing = listing.format(dead=site.url("/dead"), live=site.put("/live", SOUND))
    assert seconds_heard(site.put("/listen", listing)) == SECONDS


def test_a_playlist_cannot_name_a_file_or_itself(site, tmp_path):
    (tmp_path / "own.aac").write_bytes(SOUND)
    file = (tmp_path / "own.aac").as_uri()
    for listing in playlist(file), f"#EXTM3U\n{file}", "#EXTM3U\n/listen":
        with pytest.raises(BadInput):
            seconds_heard(site.put("/listen", listing))


def test_a_dropped_connection_is_taken_up_with_nothing_heard_twice(site):
    site.routes["/radio"] = in_turn(part(0, 3), part(2, 6), part(2, 6))
    assert seconds_heard(site.url("/radio")) == SECONDS
    site.routes["/file"] = in_turn(part(0, 3), SOUND, **{"Content-Length": len(SOUND)})
    assert seconds_heard(site.url("/file")) == SECONDS


def test_a_pause_stands_for_what_was_missed_between_two_connections(site):
    site.routes["/radio"] = in_turn(part(0, 2), part(5, 6), part(5, 6))
    assert seconds_heard(site.url("/radio")) == 3 + 2 * speech.PAUSE_SECONDS


def test_a_stream_that_does_not_return_is_not_taken_to_be_whole(site):
    site.routes["/radio"] = in_turn(SOUND)
    with pytest.raises(BadInput, match="broke off, and did not return in 1 s"):
        seconds_heard(site.url("/radio"), idle_seconds=1)
