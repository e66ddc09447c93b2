"""Reads a text into sentences, each with its form, speaker, clauses, details and references."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from typing import TYPE_CHECKING

from claimstream.text import attribution, grammar, speech
from claimstream.text.clauses import segments
from claimstream.text.dates import is_relative, relative_dates
from claimstream.text.details import Detail, Name, details, proper_names
from claimstream.text.frames import Frame
from claimstream.text.grammar import (
    Parse,
    children,
    denials,
    is_name,
    on_one_line,
    without_shouting,
)
from claimstream.text.references import KnownNames, Reference, resolved
from claimstream.text.sentences import Span, sentences
from claimstream.text.turns import Turn, turns
from claimstream.text.words import word_set

if TYPE_CHECKING:
    from spacy.tokens import Doc, Token

_PERSONAL = word_set("i me we us you my mine our your")
_OPINING = word_set("think believe hope feel love hate like wish want wonder guess suppose seem")
_CHANGING = word_set(
    "rise fall grow shrink drop climb increase decrease decline double halve surge profit loss"
)
_POINTING = word_set("this these those such here another other former latter")

PARSED_TOGETHER = 32


@dataclass(frozen=True)
class Form:
    is_clause: bool
    """The sentence has a subject and a finite verb."""
    is_question: bool
    is_opinion: bool
    """The sentence says what someone thinks, or what should or might be."""
    is_personal: bool
    """The sentence speaks of its writer or to its reader."""
    is_change: bool
    """The sentence says that something rose or fell. "Grew up" and "fell out" do not."""
    pronoun_subject: Span | None
    """An "it", a "they" or a "that" which the sentence is about."""
    stands_alone: bool
    """The sentence names what it is about, and points to nothing outside itself."""


def form_of(sentence: Doc) -> Form:
    verb = grammar.root(sentence)
    clauses = [word for word in sentence if grammar.is_finite(word) and grammar.subject(word)]
    modals = {word.lower_ for word in grammar.auxiliaries(verb)}
    return Form(
        is_clause=bool(clauses) and not _is_bare_tag(verb),
        is_question=sentence.text.rstrip("\"”’') ").endswith("?"),
        is_opinion=verb.lemma_ in _OPINING or bool(modals & {"should", "ought", "must", "might"}),
        is_personal=any(word.lower_ in _PERSONAL and word.pos_ == "PRON" for word in sentence),
        is_change=any(word.lemma_ in _CHANGING and not children(word, "prt") for word in sentence),
        pronoun_subject=_pronoun_subject(verb),
        stands_alone=_names_its_subject(verb)
        and not any(map(_points_outside, sentence))
        and not is_relative(sentence.text),
    )


def _is_bare_tag(verb: Token) -> bool:
    """Whether this is a "she said in Ohio" that has been cut off from what she said."""
    has_more = any(word.is_quote or (word != verb and grammar.is_finite(word)) for word in verb.doc)
    return verb.lemma_ == "say" and not has_more and not children(verb, "dobj", "xcomp", "ccomp")


def _pronoun_subject(verb: Token) -> Span | None:
    doer = grammar.subject(verb)
    is_vague = doer is not None and doer.pos_ == "PRON" and doer.lower_ not in _PERSONAL
    return grammar.span_of(doer) if doer is not None and is_vague else None


def _names_its_subject(verb: Token) -> bool:
    """Whether the subject is clear without context.

    "The Skerrin Bridge" and "vaccines" are, while "the deal" and a past-tense "officers" are not.
    """
    doer = grammar.subject(verb)
    if doer is None or doer.pos_ == "PRON":
        return False
    if any(is_name(word) for word in doer.subtree):
        return True
    return not children(doer, "det") and verb.tag_ in ("VBZ", "VBP", "VB")


def _points_outside(word: Token) -> bool:
    if word.tag_ in ("PRP", "PRP$"):
        return word.lower_ in _PERSONAL or not any(map(is_name, word.doc[: word.i]))
    return word.lower_ in _POINTING and not is_name(word) and word.dep_ != "amod"


@dataclass(frozen=True)
class Speaker:
    name: str
    """The full name if the text makes it plain, or else the sentence's own words."""
    is_person: bool
    words: Span | None = None
    """Where the sentence itself says who speaks."""
    is_named: bool = False
    """`words` is a name, and not "she" or "the mayor"."""


@dataclass(frozen=True, eq=False)
class Sentence:
    """An analysed sentence. Every span but `span` itself is counted from the sentence's start."""

    span: Span
    text: str
    form: Form
    speaker: Speaker | None
    content: Span | None
    """What the speaker says, or None if it is not one unbroken span."""
    quotations: list[Span]
    segments: list[Span]
    names: list[Name]
    details: list[Detail]
    denials: list[Span]
    references: list[Reference]
    dates: list[Reference]
    frames: list[Frame]
    is_spoken: bool = False
    """The sentence is from a transcript, though its speaker may be unnamed."""
    reports_speech: bool = False
    """It tells what people said, asked or discussed."""

    def reading(self, within: Span | None = None) -> str:
        """Return the text with names in place of the words that stand for them."""
        return resolved(self.text, self.references, within)


def read(
    text: str, parse: Parse, today: date | None = None, known_turns: Sequence[Turn] = ()
) -> list[Sentence]:
    """Analyse a document's sentences, without their datelines and their speakers' labels."""
    spoken = turns(text, sentences(text), known_turns)
    return analyse(text, spoken, parse, today, is_transcript=bool(known_turns))


def analyse(
    text: str,
    spoken: Sequence[tuple[Span, str | None]],
    parse: Parse,
    today: date | None = None,
    *,
    is_transcript: bool = False,
) -> list[Sentence]:
    """Analyse the given sentences of a text, each of which comes with its speaker's label."""
    written = [on_one_line(span.of(text)) for span, _ in spoken]
    cast = KnownNames()
    found: list[Sentence] = []
    calmed = _parsed([without_shouting(sentence) for sentence in written], parse)
    following = [*written[1:], ""]
    for (span, label), own_words, parsed in zip(spoken, written, calmed, strict=True):
        cast.meet(parsed)
        quoted = attribution.quotations(parsed.text)
        said = None if label else attribution.attribution(parsed, quoted)
        references = cast.references(parsed, quoted, said and said.voice)
        speaker = Speaker(label, is_person=True) if label else None
        content = said and said.content
        if said:
            speaker = _speaker(said, references, cast)
        elif not label and found and _is_all_quoted(parsed.text, quoted):
            speaker, content = _still_speaking(found[-1]), quoted[0]
        # In a transcript, "he" is seldom whoever the last sentence was about.
        person = speaker.name if speaker and speaker.is_person and not label else None
        cast.focus(parsed, references, person)
        dates = relative_dates(parsed.text, today) if today else []
        names = proper_names(parsed)
        found.append(
            Sentence(
                span,
                own_words,
                form_of(parsed),
                speaker,
                content,
                quoted,
                segments(parsed, content),
                names,
                details(parsed, names, cast.people),
                [Span(word.idx, word.idx + len(word)) for word in denials(parsed)],
                references,
                [day for day in dates if not any(quote.overlaps(day.span) for quote in quoted)],
                speech.frames(parsed, following[len(found)]),
                is_spoken=bool(label) or is_transcript,
                reports_speech=bool(said) or speech.tells_of_talk(parsed),
            )
        )
    return found


def _parsed(written: list[str], parse: Parse) -> Iterator[Doc]:
    """Parse in small batches, so that a long text does not keep the parser from other callers."""
    for start in range(0, len(written), PARSED_TOGETHER):
        yield from parse(written[start : start + PARSED_TOGETHER])


def _speaker(
    said: attribution.Attribution, references: list[Reference], cast: KnownNames
) -> Speaker | None:
    voice = attribution.named_in(said.voice)
    words = attribution.phrase(voice)
    if voice.pos_ == "PRON":
        meant = [reference.meaning for reference in references if reference.span.start == voice.idx]
        return Speaker(meant[0], voice.lower_ != "it", words) if meant else None
    if person := cast.person(voice):
        return Speaker(person, is_person=True, words=words, is_named=True)
    return Speaker(words.of(voice.doc.text), is_person=False, words=words)


def _is_all_quoted(sentence: str, quoted: list[Span]) -> bool:
    return len(quoted) == 1 and quoted[0].start <= 1 and quoted[0].end >= len(sentence) - 2


def _still_speaking(previous: Sentence) -> Speaker | None:
    """Return the previous sentence's speaker, to whom a quotation that stands alone belongs."""
    speaker = previous.speaker
    return Speaker(speaker.name, speaker.is_person) if speaker else None
