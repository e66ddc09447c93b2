"""Finds the clauses of a parsed sentence that only may be so, will be so, or are said to be."""

from __future__ import annotations

from typing import TYPE_CHECKING

from claimstream.text import grammar
from claimstream.text.clauses import without, written
from claimstream.text.frames import (
    ACCUSING,
    ALLEGEDLY,
    ALLEGING,
    FORESEEING,
    SUGGESTING,
    Frame,
    Framed,
    Mode,
)
from claimstream.text.grammar import children
from claimstream.text.negation import is_denied
from claimstream.text.voices import is_authority, is_hearsay

if TYPE_CHECKING:
    from spacy.tokens import Token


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
