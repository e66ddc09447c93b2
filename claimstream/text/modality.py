"""Finds the clauses of a parsed sentence that only may be so, or are only said to be."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from claimstream.text import attribution, grammar
from claimstream.text.clauses import without, written
from claimstream.text.frames import (
    ACCUSING,
    ALLEGEDLY,
    ALLEGING,
    DISOWNING,
    FORESEEING,
    SUGGESTING,
    Frame,
    Framed,
    Mode,
    is_authority,
    is_hearsay,
)
from claimstream.text.grammar import children, is_denied
from claimstream.text.rebuttals import FALSE, HEARSAY, TRUE
from claimstream.text.words import stem, word_set

if TYPE_CHECKING:
    from spacy.tokens import Doc, Token

_SHOWING = word_set(
    """show find reveal know prove discover mean establish demonstrate determine observe learn rule
    estimate agree admit"""
)
"""Verbs that vouch for the "that" clause after them. Any other verb is taken not to."""


def qualified(verb: Token) -> Framed | None:
    """Return the frame of a clause that is modal or only passes something on, or else None."""
    if verb.pos_ not in ("VERB", "AUX") or verb.dep_ in ("aux", "auxpass"):
        return None
    sources = [
        source
        for word in children(verb, "prep")
        if word.lower_ == "according"
        for source in word.subtree
        if source.dep_ == "pobj"
    ][:1]
    mode = _modality(verb)
    if not mode and sources and not is_authority(sources[0]):
        mode = "alleges" if is_hearsay(sources[0]) else "quotes"
    if not mode:
        return None
    asides = [
        word
        for word in verb.subtree
        if word != verb and not sources and _is_aside(word) and word.left_edge.lower_ != "if"
    ]
    words = without(verb, asides)
    doer = grammar.subject(verb)
    shared = list(doer.subtree) if doer is not None and asides else []
    rest = written(word for word in verb.doc if word not in words or word in shared)
    speaker = written(sources[0].subtree) if sources else ""
    return Frame(mode, written(words), rest, speaker, is_main=verb.dep_ == "ROOT"), words


def _modality(verb: Token) -> Mode | None:
    # A denied "could" is no hedge: "could not be reached" tells what happened.
    helpers = [
        word for word in children(verb, "aux") if word.lower_ != "could" or not is_denied(verb)
    ]
    signs = {word.lemma_ for word in [*helpers, *children(verb, "advmod")]}
    # Raising words hand their subject to an infinitive: "is expected to", "is likely to".
    raising = {word.lemma_ for word in [verb, *children(verb, "acomp")] if children(word, "xcomp")}
    is_passive = bool(raising and children(verb, "auxpass"))
    is_accusation = verb.lemma_ in ACCUSING and any(
        word.lower_ in ("of", "with") for word in children(verb, "prep")
    )
    is_conditional = any(word.left_edge.lower_ == "if" for word in children(verb, "advcl"))
    if signs & ALLEGEDLY or is_accusation or raising & ALLEGING:
        return "alleges"
    if is_passive and verb.lemma_ in ("say", "report"):
        return "alleges"
    if (signs | raising) & SUGGESTING:
        return "hedges"
    return "predicts" if is_conditional or (signs | raising) & FORESEEING else None


def _is_aside(word: Token) -> bool:
    is_clause = word.dep_ in ("relcl", "conj", "advcl", "parataxis") and grammar.is_finite(word)
    return is_clause or word.dep_ == "appos"


def quoted(sentence: Doc) -> Iterator[Framed]:
    """Yield the frame of direct speech, found by its marks since the parser often misreads it."""
    text = sentence.text
    spans = attribution.quotations(text)
    said = [span for span in spans if len(span.of(text).split()) >= attribution.QUOTED_WORDS]
    words = [word for word in sentence if any(s.start <= word.idx < s.end for s in said)]
    if not any(word.pos_ in ("VERB", "AUX") and grammar.subject(word) for word in words):
        return
    attributed = attribution.attribution(sentence, spans)
    if attributed and is_authority(attributed.voice):
        return
    # Without a speaker, a capitalised quotation inside a sentence is most often a title.
    if attributed or 2 * len(words) > len(sentence):
        speaker = written(attributed.voice.subtree) if attributed else ""
        yield Frame("quotes", written(words), speaker=speaker), words


def is_content(verb: Token) -> bool:
    """Whether the verb heads a clause that says what was said, believed or asked."""
    if verb.dep_ == "ccomp":
        return grammar.subject(verb) is not None
    own_subjects = [word for word in children(verb, "nsubj", "nsubjpass") if word.tag_ != "WDT"]
    is_story = stem(verb.head.text) in HEARSAY | FALSE and verb.left_edge.lower_ == "that"
    return (
        verb.dep_ in ("acl", "relcl") and bool(own_subjects) and (_follows_that(verb) or is_story)
    )


def _follows_that(verb: Token) -> bool:
    return any(word.lower_ == "that" for word in children(verb, "mark"))


def embedded(verb: Token) -> Framed | None:
    governor, above = verb.head, list(_governors(verb))
    voice = attribution.voice_of(governor)
    is_disowned = is_denied(governor) or any(word.lemma_ in DISOWNING for word in above)
    is_alleged = governor.lemma_ in ALLEGING or stem(governor.text) in HEARSAY | FALSE
    mode: Mode
    if _is_called_false(above):
        mode = "debunks"
    elif any(word.lower_ in ("whether", "if") for word in children(verb, "mark")):
        mode = "asks"
    elif governor.lemma_ in FORESEEING | SUGGESTING:
        mode = "predicts" if governor.lemma_ in FORESEEING else "hedges"
    elif is_disowned or is_alleged or (voice is not None and is_hearsay(voice)):
        mode = "alleges"
    elif voice is not None and is_authority(voice):
        return None
    elif governor.lemma_ in attribution.SAYING:
        mode = "quotes"
    elif governor.pos_ == "VERB" and governor.lemma_ not in _SHOWING and _follows_that(verb):
        mode = "alleges"
    else:
        return None
    words = list(verb.subtree)
    others = [word for word in verb.doc if word not in words]
    says_more = any(grammar.is_finite(word) and word not in above for word in _verbs(others))
    speaker = written(voice.subtree) if voice is not None else ""
    is_main = above[-1].dep_ == "ROOT"
    rest = written(others) if says_more else ""
    return Frame(mode, clause_of(verb), rest, speaker, is_main, is_disowned), words


def tagged(verb: Token) -> Framed | None:
    """Frame a clause that has its source inserted: "The dam collapsed, a blog says, in May"."""
    voice = attribution.voice_of(verb) if verb.dep_ == "parataxis" else None
    if voice is None or verb.lemma_ not in attribution.SAYING | ALLEGING or is_authority(voice):
        return None
    words = without(verb.head, [verb])
    mode: Mode = "alleges" if verb.lemma_ in ALLEGING or is_hearsay(voice) else "quotes"
    return Frame(mode, written(words), speaker=written(voice.subtree)), words


def trailing(verb: Token) -> Framed | None:
    """Frame the rest of the sentence if the parser has lost the clause after "suggests that"."""
    words = list(verb.doc[verb.i + 1 :])
    if verb.pos_ != "VERB" or children(verb, "ccomp") or len(words) < 3:
        return None
    is_claiming = verb.lemma_ in ("claim", "allege") and verb.tag_ == "VBG"
    if words[0].lower_ == "that" and verb.lemma_ in ALLEGING | SUGGESTING:
        return Frame("alleges" if verb.lemma_ in ALLEGING else "hedges", written(words[1:])), words
    has_clause = any(word.pos_ in ("VERB", "AUX") for word in words)
    return (Frame("alleges", written(words)), words) if is_claiming and has_clause else None


def _governors(verb: Token) -> Iterator[Token]:
    """Yield the words above a clause that may bear on its truth: "debunked a video showing"."""
    for word in verb.ancestors:
        yield word
        if word.dep_ in ("conj", "advcl", "relcl", "parataxis") or word.lower_ == "against":
            return


def _is_called_false(above: list[Token]) -> bool:
    is_told = any(word.lemma_ in attribution.SAYING or stem(word.text) in HEARSAY for word in above)
    for head in above:
        if head.lower_ == "contrary" or (head.lemma_ in ("evidence", "proof") and is_denied(head)):
            return True
        subjects = children(head, "nsubj", "nsubjpass")
        beside = [head, *subjects, *children(head, "acomp", "attr", "advmod")]
        described = [adjective for noun in beside for adjective in children(noun, "amod")]
        # "It is wrong that children go hungry" does not say that they do not.
        said = {stem(word.text) for word in beside + described if is_told or word.text != "wrong"}
        is_negated = is_denied(head) or (head.dep_ in ("attr", "acomp") and is_denied(head.head))
        if said & (TRUE - {stem(head.text)} if is_negated else FALSE):
            return True
    return False


def _verbs(words: list[Token]) -> list[Token]:
    return [word for word in words if word.dep_ not in ("aux", "auxpass")]


def clause_of(verb: Token) -> str:
    """Return the text of the verb's clause, without an opening "that", "whether" or "if"."""
    words = [word for word in verb.subtree if not word.is_quote]
    return written(words[1:] if words[0].lower_ in ("that", "whether", "if") else words)
