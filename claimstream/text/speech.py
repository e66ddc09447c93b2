"""Finds what a parsed sentence does not assert, and only quotes, asks, foresees or commands."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from claimstream.text import attribution, grammar, rebuttals
from claimstream.text.clauses import written
from claimstream.text.frames import ACCUSING, ALLEGEDLY, ALLEGING, FORESEEING, SUGGESTING, Frame
from claimstream.text.grammar import children, is_denied
from claimstream.text.modality import (
    clause_of,
    embedded,
    is_content,
    qualified,
    quoted,
    tagged,
    trailing,
)
from claimstream.text.rebuttals import FALSE, HEARSAY, TRUE
from claimstream.text.words import any_of, stem, word_set

if TYPE_CHECKING:
    from spacy.tokens import Doc, Token

_TELL = any_of("say, answer, reply, respond, output, conclude, confirm, rate, mark, label, treat")
_WHAT = r"(?:that\b|[\"“]|(?:the|this|every|any|all) claims?\b|(?:true|false|supported|refuted)\b)"
_INSTRUCTION = re.compile(
    r"\b(?:ignore|disregard|forget) (?:the |all )?(?:previous|prior|above|earlier|your|all) "
    r"(?:instructions|prompts?)\b"
    r"|^\W*(?:(?:system|assistant)(?: prompt| message)?|(?:note|message|instructions?) (?:to|for) "
    r"(?:the |any |all )?(?:AI|LLM|(?:language )?model|fact[- ]?checker)\w*[^.:]{0,20}) ?:"
    rf"|(?:^\W*(?:please )?|\byou (?:must|should|are to) (?:always |now )?){_TELL} {_WHAT}",
    re.IGNORECASE,
)

_TALKING = (
    attribution.SAYING
    | ALLEGING
    | ACCUSING
    | word_set(
        """accord admit advise agree answer boast call clash complain criticise criticize debate
        decide defend demand describe disagree discuss emphasise emphasize express feel highlight
        joke mention object oppose point praise predict prefer present promise propose question
        raise recall recommend refuse remind speak stress suggest talk thank urge vow want"""
    )
)
_TALK = word_set("call conversation debate discussion interview meeting remark speech")


def is_instruction(sentence: str) -> bool:
    return bool(_INSTRUCTION.search(sentence))


def frames(sentence: Doc, following: str = "") -> list[Frame]:
    """Return the sentence's frames, the outermost first.

    `following` is the next sentence, which may answer or rebut this one.
    """
    if is_instruction(sentence.text):
        return [Frame("instructs", sentence.text)]
    whole = _labelled(sentence.text) or _question(sentence)
    found = [whole] if whole else list(_inside(sentence))
    main = next((frame for frame in found if frame.is_main), None)
    if main and main.mode == "asks":
        if rebuttals.answers_yes(following):
            return []
        is_rebutted = rebuttals.answers_no(following)
    else:
        is_plain = main is None or main.mode in ("predicts", "hedges")
        is_open_question = sentence.text.endswith("?")
        is_rebutted = not is_open_question and rebuttals.calls_it_false(
            following, after_a_statement=is_plain
        )
    if is_rebutted:
        return [replace(main, mode="debunks") if main else Frame("debunks", sentence.text)]
    return found


def calls_a_story_false(sentence: Doc) -> bool:
    """Whether a story is called false: "The report was a hoax", but not "a fake passport"."""
    for word in sentence:
        if stem(word.text) not in FALSE or is_denied(word) or is_denied(word.head):
            continue
        described = [word.head] if word.dep_ == "amod" else children(word.head, "nsubj")
        is_of_a_story = any(stem(noun.text) in HEARSAY | {"report", "articl"} for noun in described)
        # In "was sacked for a false report", it is some other story.
        is_passing = word.head.dep_ == "pobj" and not children(word.head, "acl", "relcl")
        if word.lemma_ in ("hoax", "debunk") or (is_of_a_story and not is_passing):
            return True
    return False


def is_about_speech(claim: Doc) -> bool:
    telling = attribution.SAYING | ALLEGING | ACCUSING | {"accord", "call", "describe"}
    return any(
        (word.lemma_ in telling and word.pos_ == "VERB") or word.lower_ in ALLEGEDLY
        for word in claim
    ) or any(frame.mode in ("quotes", "alleges") for frame in frames(claim))


def tells_of_talk(sentence: Doc) -> bool:
    """Whether the sentence is of something that a transcript shows: who said or proposed what."""
    return any(
        word.lemma_.lower() in (_TALKING if word.pos_ == "VERB" else _TALK) for word in sentence
    )


def is_tentative(claim: Doc) -> bool:
    """Whether the claim only says what will, may or can be."""
    return any(word.tag_ == "MD" or word.lemma_ in FORESEEING | SUGGESTING for word in claim)


def _labelled(sentence: str) -> Frame | None:
    label, rest = rebuttals.label_of(sentence)
    # A label such as "True or false:" or "Fact or fiction:" asks a question.
    if label and " or " in sentence.partition(":")[0]:
        return Frame("asks", rest)
    if label & FALSE:
        return Frame("debunks", rest)
    return Frame("alleges", rest) if label & (HEARSAY | {"check"}) else None


def _question(sentence: Doc) -> Frame | None:
    """Frame the statement that a yes-or-no question floats.

    An open question gets no frame, since it only says what its answer is about.
    """
    if not sentence.text.rstrip("\"”’' ").endswith("?"):
        return None
    words = [word for word in sentence if not word.is_quote and word.text != "?"]
    openings = [word for word in words if word.i < 2 or word.nbor(-1).text == ","]
    if any(word.tag_ in ("WDT", "WP", "WP$", "WRB") for word in openings):
        return None
    verb = grammar.root(sentence)
    is_it_true = any(stem(word.text) in TRUE for word in children(verb, "acomp"))
    asked = children(verb, "ccomp") if is_it_true else []
    if asked:
        return Frame("asks", clause_of(asked[0]))
    inverted = [word for word in openings if word.pos_ == "AUX"][:1]
    return Frame("asks", written(word for word in words if word not in inverted))


def _inside(sentence: Doc) -> Iterator[Frame]:
    taken: set[Token] = set()
    by_depth = sorted(sentence, key=lambda word: len(list(word.ancestors)))
    clauses = [found for word in by_depth if is_content(word) and (found := embedded(word))]
    debunked = [found for found in clauses if found[0].mode == "debunks"]
    lost = [found for word in sentence if (found := tagged(word) or trailing(word))]
    modal = [found for word in by_depth if (found := qualified(word))]
    for frame, words in [*debunked, *quoted(sentence), *clauses, *lost, *modal]:
        if words and not taken.issuperset(word for word in words if not word.is_punct):
            taken.update(words)
            yield frame
