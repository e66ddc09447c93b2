import json
import random
from itertools import pairwise

import pytest

from claimstream.errors import BadInput
from claimstream.ingestors.parsing import parse_bytes
from claimstream.rules.extraction import transcripts
from claimstream.schemas.broadcasts import Caption
from claimstream.text.sentences import sentences
from claimstream.text.turns import turns


def spoken(file, name="talk.vtt"):
    data = file if isinstance(file, bytes) else file.encode()
    (entry,) = parse_bytes(name, data, None, None).entries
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


def vtt(*cues):
    """Each cue is its start, its end and its text."""
    timed = (f"00:{start:06.3f} --> 00:{end:06.3f}\n{text}\n" for start, end, text in cues)
    return "\n".join(["WEBVTT\n", *timed])


def entry_of(file, name="talk.vtt"):
    (entry,) = parse_bytes(name, file.encode(), None, None).entries
    return entry


def voices(file):
    return [(speaker, text) for _, speaker, text in spoken(file)]


def rolling(*lines):
    """YouTube's layout: a line is shown new, then in a bridge, then above the next."""
    cues = []
    for second, (above, line) in enumerate(pairwise([" ", *lines])):
        timed = line.replace(" ", f"<00:00:{second:02}.500> ")
        cues += [
            (second, second + 0.99, f"{above}\n{timed}"),
            (second + 0.99, second + 1, f"{line}\n "),
        ]
    return vtt(*cues)


@pytest.mark.parametrize(
    "lines",
    [
        ["The number of deaths was", "500", "in March alone."],
        ["It opened in", "1991"],
        ["The score was", "20", "20", "at the end."],
    ],
)
def test_a_number_on_a_rolling_line_is_read_as_often_as_it_was_said(lines):
    assert entry_of(rolling(*lines)).text.rstrip(".") == " ".join(lines).rstrip(".")


def test_a_last_number_is_kept_unless_it_is_a_cues():
    assert entry_of(srt("It opened in", "1991").rstrip()).text == "It opened in 1991."
    assert entry_of(srt("It opened in 1991.") + "\n2\n").text == "It opened in 1991."


def test_a_cue_that_repeats_and_extends_the_last_adds_only_its_new_words():
    cues = ["We built", "We built ten", "We built ten, and", "We built ten, and left", "We rest."]
    cues.insert(-1, f"{cues[-2]}.")
    assert entry_of(srt(*cues)).text == "We built ten, and left. We rest."


def test_the_same_words_from_another_voice_or_after_a_pause_are_said_again():
    file = vtt((0, 1, "<v Bob>No."), (1, 2, "<v Cy>No."), (2, 3, "It is 5."), (9, 10, "It is 5."))
    assert voices(file) == [("Bob", "No."), ("Cy", "No."), ("Cy", "It is 5."), ("Cy", "It is 5.")]


@pytest.mark.parametrize("between", ["NOTE Check this\nwith the desk\n\n", "cue-2\n", "2\n"])
def test_what_follows_an_empty_cue_is_not_speech(between):
    file = f"WEBVTT\n\n00:01.000 --> 00:02.000\n\n{between}00:03.000 --> 00:04.000\nIt sank.\n"
    assert spoken(file) == [(3, None, "It sank.")]


@pytest.mark.parametrize("newline", ["\n\n", "\r\r\n", "\r"])
def test_odd_line_breaks_lose_no_word(newline):
    file = srt("The bridge\nopened in", "1974", "and still stands.").replace("\n", newline)
    assert entry_of(file).text == "The bridge opened in 1974 and still stands."


@pytest.mark.parametrize(
    "cues",
    [
        ["It costs £40 (per month) now."],
        ["It costs £40", "(per month)", "at most."],
        ["IT COSTS £40 (PER MONTH)."],
        ["Some 300 (estimated) died."],
        ["The institute (NICE) refused."],
        ["We lost 5 [billion] dollars."],
        ["[The mayor] sold it."],
        ["Sales (excluding music) fell."],
        ["Exports (mostly music) rose."],
        ["It is dear. (It was cheap.)"],
    ],
)
def test_an_aside_in_brackets_is_kept(cues):
    assert entry_of(srt(*cues)).text == " ".join(cues)


@pytest.mark.parametrize(
    "cues",
    [
        ["We built (coughs) it. (Laughter) It stands."],
        ["We built [upbeat music] it.", "(CHEERING AND APPLAUSE)", "It stands."],
        ["We built", "[Musik]", "it. [door creaks]", "(BELL RINGS) It stands. ♪"],
        ["[thunder rumbling] We built it. (Off mic.) It stands."],
    ],
)
def test_a_sound_is_left_out(cues):
    assert entry_of(srt(*cues)).text == "We built it. It stands."


@pytest.mark.parametrize("speaker", ["MARSH", "Ada Marsh", "Marsh"])
@pytest.mark.parametrize("words", ["Remember", "Look", "Well, Tom", "Here is why", "Side Note"])
def test_words_that_lead_into_a_sentence_are_no_speaker(speaker, words):
    file = srt(f"{speaker}: It opened.", f"{words}: Orrel had none.", f"{speaker}: It has 62.")
    assert voices(file)[1] == (speaker, f"{words}: Orrel had none.")


def test_an_ordinary_word_is_a_speaker_only_where_the_other_labels_are_like_it():
    assert voices(srt("MARSH: It is.", "Problem: Orrel had none."))[1][0] == "MARSH"
    assert voices(srt("MARSH: It is.", "Step 1: Orrel had none."))[1][0] == "MARSH"
    assert voices(srt("Marsh: It is.", "Baker: Orrel had none."))[1][0] == "Baker"
    assert voices(srt("MARSH: It is.", "Tom: Orrel had none."))[1][0] == "Tom"


@pytest.mark.parametrize(
    ("label", "name"),
    [
        ("Ludwig van Beethoven:", "Ludwig van Beethoven"),
        ("Reed, Tom:", "Reed, Tom"),
        ("Łukasz al-Amin (he/him):", "Łukasz al-Amin"),
        ("Tom Reed | Harbour board:", "Tom Reed"),
        ("Dr. A. Reed :", "Dr. A. Reed"),
        ("The President:", "The President"),
        ("Caller Two:", "Caller Two"),
        ("李明:", "李明"),
        ("[Reed]", "Reed"),
        ("Tom Reed [Guest]:", "Tom Reed"),
        ("+44 7700 900123:", "+44 7700 900123"),
    ],
)
def test_a_name_of_any_form_is_a_speaker(label, name):
    file = srt("Ada Marsh: It opened.", f"{label} It has 62.", "They are new.")
    assert voices(file)[1:] == [(name, "It has 62."), (name, "They are new.")]


def test_a_word_that_twice_begins_a_caption_in_mid_sentence_is_no_speaker():
    cues = ["MARSH: Here are two", "heroes: Ada and Tom.", "And here are two more", "heroes: Us."]
    assert {speaker for speaker, _ in voices(srt(*cues))} == {"MARSH"}


def test_where_every_cue_has_a_label_it_is_whatever_the_speaker_typed():
    file = srt("Ada Marsh: We went to", "treed42: it is far.", "Tom's phone: Yes.", "Per Aho: No.")
    speakers = [speaker for speaker, _ in voices(file)]
    assert speakers == ["Ada Marsh", "treed42", "Tom's phone", "Per Aho"]


def test_a_transcript_in_plain_text_has_the_same_speakers():
    text = "Ada: It opened.\nRemember: It is new.\nLudwig van Beethoven: It has 62.\nAda: Yes."
    speakers = [speaker for _, speaker in turns(text, sentences(text))]
    assert speakers == ["Ada", "Ada", "Ludwig van Beethoven", "Ada"]


def test_a_recognisers_transcript_is_marked_as_speech_and_a_captioners_is_not():
    whispers = {"segments": [{"start": 0, "text": " It has 15.", "avg_logprob": -0.2}]}
    timed_words = vtt((0, 2, "It<00:00:01.000><c> sank.</c>"))
    for file in (json.dumps(whispers), timed_words, rolling("It", "sank.")):
        assert entry_of(file).transcribed_from == "speech"
    assert entry_of(srt("It has 15.")).transcribed_from is None


def test_a_podcasts_html_transcript_gives_speakers_and_times():
    file = """<cite>Ada:</cite> <time>0:04</time> <p>It opened.<br>It has 62</p>
              <cite>Tom Reed :</cite> <time>1:02:03</time> <p>It has <b>40</b>.</p>"""
    assert spoken(file, "episode") == [
        (4, "Ada", "It opened."),
        (4, "Ada", "It has 62."),
        (3723, "Tom Reed", "It has 40."),
    ]


@pytest.mark.parametrize("above", ["", "<cite>Ada Marsh</cite><time>3 May 2020</time>"])
def test_an_article_with_a_byline_or_comments_is_no_transcript(above):
    body = "<p>The harbour board met on Tuesday, and voted to dredge the channel.</p>" * 3
    page = f"<html><article>{above}{body}</article><cite>Tom</cite><time>9:15</time><p>Good.</p>"
    entry = entry_of(page, "page.html")
    assert "harbour board" in entry.text and not entry.locators
