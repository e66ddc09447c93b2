"""Tells a speaker's label, and a note of a sound, from the words that were spoken."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from typing import NamedTuple

from claimstream.text.names import TITLES, is_forename
from claimstream.text.words import FUNCTION_WORDS, WORD, content, word_set

LABEL_WORDS = 7
NEARLY_ALL = 0.9

PARTICLES = word_set(
    "af al ben bin bint da das de del della den der di do dos du e el ibn la le ter van von y zu"
)
_ROLES = TITLES | word_set(
    """anchor announcer audience boy caller chair clerk court doctor girl guest host interpreter
    interviewer man moderator narrator presenter reporter voice witness woman"""
)
# Words that announce what follows them, whatever the style of the labels around them.
_LEAD_INS = word_set(
    """actually again anyway bottom breaking consider correction example fact finally first
    fourth frankly here imagine important last lastly listen look meanwhile next note number okay
    plus ps recall remember reminder result second seriously summary think third three tip today
    thanks translation two update warning well"""
)
_NO_FORENAMES = FUNCTION_WORDS - PARTICLES - {"will", "may", "can", "he"}
_LABEL = re.compile(
    r"\[(?P<tag>[^\[\]]{1,60})\](?::\s*|\s+(?=[A-Z\d]))"
    # A meeting names whoever dials in by their number.
    r"|(?P<name>[^\W\d_][^:()\[\]\"“”!?;]{0,60}?|\+\d[\d *()-]{7,20}\d|\d[\d*]{9,14})"
    r"(?: ?[(\[][^()\[\]]{1,40}[)\]](?:, [^:]{1,60})?)? ?:(?:\s+|$)"
)
_AFFILIATION = re.compile(r" [|–—-] .*")

NOTE_WORDS = 5

_BRACKETS = re.compile(r"(?:\[[^\[\]]{1,60}\]|\([^()]{1,60}\))(?!:)")
_SIGNS = re.compile(r"[♪♫\x00-\x1f]+")
_STOP = re.compile(r"[.!?…:♪♫][\"'”’)\]]*$")
_SOUNDS = content(
    """applause applauding audio bang beep boo boos buzz buzzer chanting chatter cheer chime
    chuckle clap cough crosstalk crying gasp gavel giggle groan grunt gunfire gunshot humming
    inaudible indiscernible indistinct jeer knock laugh laughter mic mumble murmur music noise
    pause ring scoff scream shout sigh silence sing siren slam sneeze sniffle sob sound static
    throat unintelligible whisper whistle yell ph phonetic sic
    applaus beifall gelächter lachen musik applaudissements musique rires aplausos música risos"""
)
_QUALIFIERS = content(
    """audience background bell clears continues crowd door dramatic long loud loudly phone playing
    soft softly stops upbeat"""
)


class Label(NamedTuple):
    name: str
    speech: str
    """The rest of the caption."""
    is_tag: bool
    """Whether the name was in square brackets."""


def label_of(caption: str) -> Label | None:
    """Return what would be the caption's label, if the words before its colon named a speaker."""
    match = _LABEL.match(caption)
    name = _AFFILIATION.sub("", match["name"] or match["tag"]).strip() if match else ""
    spans_sentences = re.search(r"\w{5}\. ", name)
    if match and 0 < len(WORD.findall(name)) <= LABEL_WORDS and not spans_sentences:
        return Label(name, caption[match.end() :], bool(match["tag"]))
    return None


def is_lead_in(name: str) -> bool:
    """Whether the words announce a sentence, as "Remember" or "Well, Tom" do."""
    words = WORD.findall(re.sub(r"['’](?:s|ll|d|m|re|ve)\b", "", name.lower())) or [""]
    is_office = words[0] in _ROLES or (words[0] == "the" and not _ROLES.isdisjoint(words))
    if is_office or name[1:2] == ".":
        return False
    return words[0] in _NO_FORENAMES or words[0] in _LEAD_INS or words[-1] in _LEAD_INS


class Cast:
    """Judges each label by the others in its transcript."""

    def __init__(self, captions: Sequence[str], common_words: Collection[str]) -> None:
        labels = [label for label in map(label_of, captions) if label]
        self._turns = Counter(label.name for label in labels)
        self._name_parts = {part for name in self._turns if " " in name for part in name.split()}
        # A meeting's captions begin every cue with whatever its speaker typed for a name.
        self._is_meeting = len(labels) >= max(3, NEARLY_ALL * len(captions))
        self._common_words = common_words

    def is_speaker(self, label: Label, speaker_before: str | None, words_before: str) -> bool:
        name = label.name
        if name == speaker_before or (name.isupper() and not label.speech.isupper()):
            return True
        recurs = self._turns[name] > 1 or name in self._name_parts
        is_name = _is_written_as_a_name(name)
        if is_lead_in(name):
            # "Per Olsson" begins as "Per capita" does.
            pair = re.fullmatch(r"\w+ (\w+)", name) if recurs or self._is_meeting else None
            return is_name and pair is not None and not is_lead_in(pair[1])
        if (words_before or speaker_before) and not recurs and self._is_odd(label, speaker_before):
            return False
        if not is_name:
            begins_a_sentence = not words_before or words_before.endswith((".", "?", "!"))
            is_handle = recurs and begins_a_sentence and name not in self._common_words
            return (is_handle or self._is_meeting) and FUNCTION_WORDS.isdisjoint(name.split())
        if self._is_meeting or self._turns[name] > 2 or name.isupper():
            return True
        # "We went to Ohio: it is far" may be cut into two captions before its last noun.
        if words_before.rpartition(" ")[2] in FUNCTION_WORDS:
            return False
        return recurs or not (label.speech[:1].islower() or words_before.endswith(","))

    def _is_odd(self, label: Label, speaker_before: str | None) -> bool:
        """Whether it is in ordinary words, and unlike the label before it, as after "MARSH:"."""
        words, before = label.name.lower().split(), speaker_before or ""
        if label.is_tag or label.name.isupper():
            return False
        is_alike = not before.isupper() and (len(words) > 1 or len(before.split()) == 1)
        is_personal = is_forename(words[0]) or not _ROLES.isdisjoint(words)
        is_ordinary = all(word in self._common_words or word.isdigit() for word in words)
        return is_ordinary and not is_personal and not is_alike


def _is_written_as_a_name(name: str) -> bool:
    """Whether each word has a capital, or is in a script with none, or is a "van" or a "de"."""
    return all(not word.islower() or word in PARTICLES for word in name.split())


def without_sounds(caption: str, before: str) -> str:
    """Return a caption's words. `before` is what the same voice said last, if anything."""
    kept, start = [], 0
    for note in _BRACKETS.finditer(caption):
        if words := caption[start : note.start()].strip():
            before = words
        kept.append(caption[start : note.start()])
        after = caption[note.end() :].lstrip()
        if _is_sound(note[0], not before or bool(_STOP.search(before)), after[:1]):
            kept.append(" ")
        else:
            kept.append(note[0])
            before = note[0]
        start = note.end()
    return " ".join(_SIGNS.sub(" ", "".join([*kept, caption[start:]])).split())


def _is_sound(note: str, follows_a_stop: bool, next_letter: str) -> bool:
    """Whether bracketed words note a sound. An aside within a sentence may change its meaning."""
    words, stems = WORD.findall(note.lower()), content(note)
    if len(words) > NOTE_WORDS or any(map(str.isdigit, note)):
        return False
    names_a_sound = not stems.isdisjoint(_SOUNDS)
    is_bare = not (FUNCTION_WORDS - {"and", "off"}).intersection(words)
    if names_a_sound and is_bare and stems <= _SOUNDS | _QUALIFIERS:
        return True
    # Captioners write sounds in square brackets or in capitals.
    is_marked = note.startswith("[") or note.isupper()
    if not follows_a_stop or next_letter.islower():
        return is_marked and is_bare and names_a_sound and content(words[-1]) <= _SOUNDS
    # Before a sentence, "[Marsh]" says who speaks it.
    is_label = note.startswith("[") and note[1].isupper() and next_letter.isalnum()
    return names_a_sound or (is_marked and is_bare and not is_label)
