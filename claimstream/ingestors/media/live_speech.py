"""Transcribes a stream or a growing recording as it comes. It is run in `isolation`."""

import queue
import threading
import time
from collections.abc import Iterable
from itertools import chain, islice
from pathlib import Path
from typing import Any

from av.container import InputContainer

from claimstream import isolation, limits
from claimstream.ingestors.media import speech
from claimstream.ingestors.media.growing import GrowingFile, is_idle
from claimstream.ingestors.media.speech import Listener, Sound
from claimstream.ingestors.media.streams import Receiver
from claimstream.models.whisper import Whisper

STEP_SECONDS = 3
"""The seconds of new sound between calls to Whisper. Fewer cut the delay, but cost more CPU."""
STALLED_SECONDS = 12
"""After this long without sound, the unfinished sentence is reported.

It is longer than the usual gap between two segments of a stream.
"""
QUEUED_SOUNDS = 10_000


def follow(source: str | Path, whisper: Whisper, idle_seconds: float) -> None:
    """Report an empty list once the source is open, then sentences as they end. Raises BadInput."""
    isolation.allow(limits.PAGE_SECONDS)
    listener = Listener(whisper)
    # Another thread goes on receiving while Whisper works, or a stream's server would drop us.
    sounds: queue.Queue[Sound | Exception | None] = queue.Queue(QUEUED_SOUNDS)
    packets = (
        Receiver(idle_seconds).packets(source)
        if isinstance(source, str)
        else speech.packets_of(_opened(source, idle_seconds))
    )
    first = list(islice(packets, 1))  # A stream is opened only when it is read.
    threading.Thread(target=_receive, args=(chain(first, packets), sounds), daemon=True).start()
    isolation.report([])
    last_heard = time.monotonic()
    while True:
        try:
            sound = sounds.get(timeout=STEP_SECONDS / 2)
        except queue.Empty:
            is_stalled = time.monotonic() - last_heard > STALLED_SECONDS
            said = (
                listener.finish() if is_stalled else listener.add_sound(speech.NO_SOUND, every=0.1)
            )
        else:
            last_heard = time.monotonic()
            if sound is None or isinstance(sound, Exception):
                break
            # With sound queued up, a whole window at a time is the quickest way to catch up.
            said = listener.add_sound(
                sound, STEP_SECONDS if sounds.empty() else speech.WINDOW_SECONDS
            )
        if said:
            isolation.report(said)
    isolation.report(listener.finish())
    if sound:
        raise sound


def _opened(source: Path, idle_seconds: float) -> InputContainer:
    options = {"format_whitelist": speech.FORMATS}
    if source.is_file():
        file = source.open("rb")
        # An MP4's index may be at its end, so only a whole one can be read.
        if file.peek(8)[4:8] == b"ftyp" or is_idle(source, idle_seconds):
            return speech.opened(file, options)
        file.close()
    # A WAV that is being written does not yet state its length.
    options |= {
        "ignore_length": "1",
        "probesize": "32768",
        "max_probe_packets": "8",
        "analyzeduration": "100000",
    }
    return speech.opened(GrowingFile(source, idle_seconds), options)


def _receive(packets: Iterable[Any], sounds: "queue.Queue[Sound | Exception | None]") -> None:
    try:
        for sound in speech.sound_of(packets):
            sounds.put(sound)
        sounds.put(None)
    except Exception as error:  # It is raised in the other thread, after what was heard.
        sounds.put(error)
