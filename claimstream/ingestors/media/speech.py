"""Decodes sound with PyAV and transcribes it with Whisper. It is run in `isolation`."""

import errno
import io
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import av
import numpy as np
from av.container import InputContainer
from av.stream import Discard, Disposition
from faster_whisper import WhisperModel
from faster_whisper.vad import VadOptions, get_speech_timestamps
from numpy.typing import NDArray

from claimstream import isolation, limits
from claimstream.errors import BadInput, SetupError, first_line
from claimstream.ingestors.media import captions
from claimstream.ingestors.pages.markup import as_title
from claimstream.models.whisper import Whisper
from claimstream.schemas.broadcasts import Caption
from claimstream.schemas.documents import Entry
from claimstream.text.sentences import sentences

Sound = NDArray[np.float32]

LEAST_CHANCE = 0.1
"""Speech is in an expected language unless Whisper gives each of them less of a chance."""

RATE = 16_000
WINDOW_SECONDS = 28
"""Whisper takes 30 seconds of sound at a time, and a shorter stretch costs nearly as much."""
PAUSE_SECONDS = 1.0
"""After so long a silence, a sentence is over."""
FORMATS = "mp3,aac,wav,flac,ogg,aiff,amr,asf,mov,matroska,avi,mpeg,mpegts,flv,ac3,eac3,loas"
"""The formats that FFmpeg may open. Playlists are left out: they can name other files and URLs."""

NO_SOUND: Sound = np.zeros(0, np.float32)

# PyAV 18, the last for Python 3.11, refuses a file whose tags are not UTF-8 unless it is told
# otherwise. PyAV 19 accepts such tags, and refuses the argument.
_LENIENT_TAGS: dict[str, Any] = (
    {"metadata_errors": "replace"} if int(av.__version__.partition(".")[0]) < 19 else {}
)


class Word(NamedTuple):
    text: str
    start: float
    end: float


class _Model(WhisperModel):  # type: ignore[misc]
    """Keeps its last encoding, since telling the language and transcribing both need it."""

    _last: tuple[Any, Any] = (None, None)

    def encode(self, features: Any) -> Any:
        if not np.array_equal(features, self._last[0]):
            self._last = features, super().encode(features)
        return self._last[1]


class Recogniser:
    def __init__(self, whisper: Whisper) -> None:
        self._languages = whisper.languages
        try:
            folder = str(whisper.converted())
            self._model = _Model(folder, "cpu", compute_type="int8", cpu_threads=whisper.threads)
        except Exception as error:  # The model is at fault, and not the recording.
            cause = first_line(error) or type(error).__name__
            raise SetupError(f"cannot load the model {whisper.name}: {cause}") from error

    def words(self, sound: Sound, start: float) -> list[Word]:
        """Return the words in up to 30 seconds of sound, which begins `start` seconds in."""
        segments, _ = self._model.transcribe(
            sound,
            self._language_of(sound),
            beam_size=1,
            temperature=(0, 0.4),
            best_of=1,
            word_timestamps=True,
            without_timestamps=True,
            condition_on_previous_text=False,
        )
        # Use only the first segment: a second would cover just the moments after the last word.
        first = next(iter(segments), None)
        return [
            Word(word.word, start + word.start, start + word.end)
            for word in (first.words if first else [])
        ]

    def _language_of(self, sound: Sound) -> str:
        if not self._model.model.is_multilingual:
            return "en"
        # Transcribing drops the last frame, and the encoding is shared only if this does too.
        features = self._model.feature_extractor(sound)[:, :-1]
        _, _, chances = self._model.detect_language(features=features)
        return spoken_language(dict(chances), self._languages)


def spoken_language(chances: Mapping[str, float], expected: Sequence[str]) -> str:
    """Choose the language to transcribe in. Given a wrong one, Whisper translates or invents."""
    likeliest = max(expected, key=chances.__getitem__)
    return (
        likeliest if chances[likeliest] >= LEAST_CHANCE else max(chances, key=chances.__getitem__)
    )


def read_recording(source: bytes | Path, whisper: Whisper, minutes: int) -> Entry:
    """Return the transcript of a recording that lasts at most `minutes`. Raises BadInput."""
    isolation.allow(limits.PAGE_SECONDS)
    too_long = f"it is longer than {minutes} minutes"
    found: list[Caption] = []
    with io.BytesIO(source) if isinstance(source, bytes) else source.open("rb") as file:
        container = opened(file, {"format_whitelist": FORMATS})
        if (container.duration or 0) / av.time_base > 60 * minutes:
            raise BadInput(too_long)
        listener = Listener(whisper)
        for sound in sound_of(packets_of(container)):
            found += listener.add_sound(sound, WINDOW_SECONDS)
            if listener.heard_seconds > 60 * minutes + 1:
                raise BadInput(too_long)
    title = as_title(container.metadata.get("title", ""))
    entry = captions.as_entry([*found, *listener.finish()], "speech")
    entry.title = title
    return entry


def opened(source: Any, options: dict[str, str], **others: Any) -> InputContainer:
    try:
        container: InputContainer = av.open(source, "r", options=options, **others, **_LENIENT_TAGS)
    except av.InvalidDataError:
        raise BadInput("it is a damaged recording, or of an unknown kind") from None
    except av.FFmpegError as error:
        raise BadInput(f"it cannot be played ({error.strerror})") from None
    if not container.streams.audio:
        container.close()
        raise BadInput("it has no sound")
    return container


def sound_of(packets: Iterable[Any]) -> Iterator[Sound]:
    """Yield the sound in mono at Whisper's rate, skipping damaged packets (as a stream's first).

    None stands for missing packets, and becomes a pause, so that no sentence spans the gap.
    """
    resampler, form = None, None
    for packet in packets:
        if packet is None:
            yield np.zeros(int(2 * PAUSE_SECONDS * RATE), np.float32)
            continue
        try:
            frames = packet.decode()
        except av.InvalidDataError:
            continue
        for frame in frames:
            # An advertisement that was spliced in may be at another rate.
            if resampler is None or form != (frame.rate, frame.layout.name, frame.format.name):
                resampler = av.AudioResampler("flt", "mono", RATE)
                form = frame.rate, frame.layout.name, frame.format.name
            for resampled in resampler.resample(frame):
                yield resampled.to_ndarray()[0].astype(np.float32)


def packets_of(container: InputContainer) -> Iterator[Any]:
    """Yield the packets of the main sound track, in its smallest variant. Raises BadInput."""
    track = min(
        container.streams.audio,
        key=lambda track: (
            Disposition.default not in track.disposition,
            int(track.metadata.get("variant_bitrate", 0)),
        ),
    )
    # FFmpeg goes on downloading each of a playlist's variants until it is discarded.
    for stream in container.streams:
        stream.discard = Discard.default if stream is track else Discard.all
    try:
        yield from (packet for packet in container.demux(track) if packet.size)
    except av.ExitError:
        raise BadInput("it broke off (nothing more came)") from None
    except av.FFmpegError as error:
        # A stream that states no length can end only by its server's hanging up.
        if error.errno != errno.EIO or container.size:
            raise BadInput(f"it broke off ({error.strerror})") from None


class Listener:
    """Transcribes sound as it arrives, retrying an unfinished sentence with the sound after it."""

    def __init__(self, whisper: Whisper) -> None:
        self._memory = whisper.memory
        self._allow_a_window()
        self._recogniser = Recogniser(whisper)
        self._kept = NO_SOUND
        self._kept_from = 0.0
        self._new: list[Sound] = []
        self._new_seconds = 0.0
        self.heard_seconds = 0.0

    def add_sound(self, sound: Sound, every: float) -> list[Caption]:
        """Add sound, and return the sentences that have ended.

        Whisper runs only once `every` seconds of new sound have come, or its window is full.
        """
        self._new.append(sound)
        self._new_seconds += len(sound) / RATE
        self.heard_seconds += len(sound) / RATE
        is_full = self.heard_seconds - self._kept_from >= WINDOW_SECONDS
        return self._transcribe(is_last=False) if is_full or self._new_seconds >= every else []

    def finish(self) -> list[Caption]:
        return self._transcribe(is_last=True)

    def _allow_a_window(self) -> None:
        isolation.allow(WINDOW_SECONDS * limits.SPEECH_SECONDS_A_SECOND, self._memory)

    def _transcribe(self, *, is_last: bool) -> list[Caption]:
        self._allow_a_window()
        sound, began = np.concatenate([self._kept, *self._new]), self._kept_from
        self._new, self._new_seconds = [], 0.0
        seconds = len(sound) / RATE
        # Whisper makes words up for silence and for music.
        options = VadOptions(min_silence_duration_ms=300, speech_pad_ms=100)
        speech = get_speech_timestamps(sound, options) if seconds > 0.1 else []
        said: list[list[Word]] = []
        taken = seconds if is_last else max(seconds - PAUSE_SECONDS, 0)
        if speech:
            start = max(speech[0]["start"] / RATE - 0.3, 0)
            said = _by_sentence(self._recogniser.words(sound[int(start * RATE) :], start))
            if not is_last and speech[-1]["end"] / RATE > taken:
                said, taken = _ended(said, seconds)
        self._kept, self._kept_from = sound[int(taken * RATE) :], began + taken
        return [
            Caption(text=_text(words).strip(), at_seconds=round(began + words[0].start, 2))
            for words in said
        ]


def _text(words: Sequence[Word]) -> str:
    return "".join(word.text for word in words)


def _by_sentence(words: Sequence[Word]) -> list[list[Word]]:
    ends = {span.end for span in sentences(_text(words))}
    said: list[list[Word]] = [[]]
    length = 0
    for word in words:
        said[-1].append(word)
        if (length := length + len(word.text)) in ends:
            said.append([])
    return [sentence for sentence in said if sentence]


def _ended(said: list[list[Word]], seconds: float) -> tuple[list[list[Word]], float]:
    """Return the finished sentences of sound that stops mid-speech, and the seconds to discard.

    Whisper puts a stop at the end of any sound, so only a sentence that another follows has ended.
    """
    if not said:
        return [], max(seconds - WINDOW_SECONDS / 2, 0)
    *ended, rest = said
    if seconds - rest[0].start > 0.7 * WINDOW_SECONDS and len(rest) > 3:
        # A sentence that would not fit the next window is cut, before its last few words.
        ended, rest = [*ended, rest[:-3]], rest[-3:]
    taken = (ended[-1][-1].end + rest[0].start) / 2 if ended else 0
    return ended, max(taken, seconds - 0.8 * WINDOW_SECONDS)
