import json
import random
from itertools import pairwise

import pytest

from claimstream.errors import BadInput
from claimstream.ingestors.parsing import parse_bytes
from claimstream.rules.extraction import transcripts
from claimstream.schemas.broadcasts import Caption


def spoken(file, name="talk.vtt"):
    data = file if isinstance(file, bytes) else file.encode()
    (entry,) = parse_bytes(name, data, None, None, None).entries
    ends = [locator.start for locator in entry.locators[1:]] + [len(entry.text)]
    return [
        (
            locator.at_seconds,
            locator.speaker,
            entry.text[locator.start : end].partition("\n")[0].strip(),
        )
        for locator, end in zip(entry.locators, ends, strict=True)
    ]


def srt(*cues):
    return "\n".join(
        f"{n}\n00:00:{n:02},500 --> 00:00:{n + 1:02},000\n{cue}\n" for n, cue in enumerate(cues, 1)
    )


def test_webvtt_gives_sentences_with_their_voices_and_times():
    file = """WEBVTT - the debate

NOTE This line is not spoken.

STYLE
::cue { color: red }

opening
01:00:01.250 --> 01:00:03.000 align:start
<v.loud Ada Marsh>The ferry carried <b>52,000</b>

01:00:03.000 --> 01:00:05.000
<v Ada Marsh>passengers &amp; crew. It was</v>

01:00:05.000 --> 01:00:07.000
full. <v chair>Thank you.
"""
    assert spoken(file) == [
        (3601.25, "Ada Marsh", "The ferry carried 52,000 passengers & crew."),
        (3603, "Ada Marsh", "It was full."),
        (3605, "chair", "Thank you."),
    ]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_subtitles_read_alike_however_they_were_saved(encoding, newline):
    file = srt("{\\an8}MARSH: <i>Dr.</i>\nRenée counted", "1974", "boats. [APPLAUSE]", "(laughter)")
    assert spoken(file.replace("\n", newline).encode(encoding), "talk.txt") == [
        (1.5, "MARSH", "Dr. Renée counted 1974 boats.")
    ]


def test_a_label_is_a_speaker_only_where_a_turn_can_begin():
    file = srt(
        "Ada: We went to", "Orrel: It is far.", "First: we rest.", ">> Who goes?", "Tom: I do"
    )
    assert [(speaker, text) for _, speaker, text in spoken(file)] == [
        ("Ada", "We went to Orrel: It is far."),
        ("Ada", "First: we rest."),
        (None, "Who goes?"),
        ("Tom", "I do."),
    ]


def test_lines_that_roll_up_the_screen_are_read_once():
    file = srt("The bridge", "The bridge\nopened in", "opened in", "opened in\n1974.")
    assert spoken(file) == [(1.5, None, "The bridge opened in 1974.")]


def test_captions_without_punctuation_are_cut_up_and_lose_no_word():
    cues = [f"and then boat {number} came into the harbour" for number in range(30)]
    texts = [text for _, _, text in spoken(srt(*cues))]
    assert " ".join(texts).lower().replace(".", "") == " ".join(cues)
    assert max(len(text.split()) for text in texts) < 30


def test_a_podcasts_json_transcript_may_have_a_word_to_a_segment():
    words = [{"speaker": "Ada", "startTime": n, "body": w} for n, w in enumerate(["It", "sank."])]
    assert spoken(json.dumps({"version": "1.0.0", "segments": words})) == [(0, "Ada", "It sank.")]


def test_captions_with_no_words_are_refused():
    with pytest.raises(BadInput, match="no words are spoken"):
        spoken("WEBVTT\n\n00:01.000 --> 00:02.000\n[MUSIC] ...\n")


def test_live_captions_give_the_same_sentences_however_they_are_cut():
    said = ["ADA: Mr. Vane left the U.S. Navy in 1991.", "He owes 4.5 million!", "Is it so?"]
    words, chance = " ".join(said).split(), random.Random(0)
    for _ in range(50):
        cuts = sorted({0, len(words), *chance.sample(range(len(words)), 6)})
        ended, unfinished = [], None
        for start, end in pairwise(cuts):
            new, unfinished = transcripts.finished_sentences(
                unfinished, [Caption(text=" ".join(words[start:end]))]
            )
            ended += new
        assert [line.text for line in ended] == [said[0].removeprefix("ADA: "), *said[1:]]
        assert {line.speaker for line in ended} == {"ADA"}
