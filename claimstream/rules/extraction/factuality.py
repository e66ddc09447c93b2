"""Is a sentence whole, and one of fact rather than opinion?"""

from __future__ import annotations

from typing import TYPE_CHECKING

from claimstream import limits
from claimstream.text import grammar
from claimstream.text.grammar import children, is_name
from claimstream.text.sentences import sentences
from claimstream.text.words import FUNCTION_WORDS, word_set

if TYPE_CHECKING:
    from spacy.tokens import Doc, Token

WORDS = range(3, 41)
_PERSONAL = word_set("i me we you my mine our your")
_JUDGEMENTS = word_set(
    """should ought must would could might perhaps maybe probably likely hopefully frankly surely
    obviously clearly arguably rightly apparently certainly really very pretty quite too just many
    amazing awesome awful beautiful boring brilliant disgraceful excellent fantastic great
    incredible lovely overrated perfect ridiculous shameful stunning stupid terrible thrilled
    excited wonderful good bad nice important interesting unclear lot surprisingly unsurprisingly
    impressively unfortunately fortunately sadly literally innovative significant gorgeous handsome
    stylish enough simply well better worse easy easily ideal exciting busy seamless powerful
    unique"""
)
_STATES_OF_MIND = word_set(
    """seem appear feel look think believe hope want know recognize recognise understand love like
    hate enjoy need mean see remember wonder consider expect try struggle deserve help allow let"""
)
THIRD_PERSON = word_set("he she him his her it its they them their himself herself itself")


def is_well_formed(claim: Doc, doer: Token) -> bool:
    """False where a sentence was not taken apart as it should have been."""
    text, verb = claim.text, grammar.root(claim)
    if len(text.split()) not in WORDS or len(text) > limits.CLAIM_CHARACTERS:
        return False
    unbalanced = text.count("“") != text.count("”") or text.count('"') % 2
    if unbalanced or text[0] in '“"' or ": " in text or len(sentences(text)) > 1:
        return False
    opens_badly = claim[0].tag_ in ("WDT", "CC") or claim[0].lower_ == "especially"
    ends_badly = claim[-2].text in FUNCTION_WORDS - THIRD_PERSON
    interrupted = any(doer.i < one.i < verb.i for one in children(verb, "advcl", "punct"))
    unparsed = any(word.dep_ == "dep" for word in claim) or not grammar.is_finite(verb)
    return not (opens_badly or ends_badly or interrupted or unparsed)


def is_personal(claim: Doc) -> bool:
    """It speaks of its writer or to its reader."""
    return any(
        word.text == "us" or (word.lower_ in _PERSONAL and not is_name(word)) for word in claim
    )


def is_opinion(claim: Doc) -> bool:
    if is_personal(claim) or {word.lower_ for word in claim if not is_name(word)} & _JUDGEMENTS:
        return True
    verb = grammar.root(claim)
    # "Appears in a film" and "is known for" are not states of mind.
    literal = children(verb, "auxpass") or (verb.lemma_ == "appear" and children(verb, "prep"))
    return verb.lemma_ in _STATES_OF_MIND and not literal


def is_descriptive(claim: Doc) -> bool:
    """ "Is handsome" and "is a cabinet of wonders" have neither a figure nor a name to look up."""
    verb = grammar.root(claim)
    pinned = any(is_name(one) or one.like_num for one in claim[verb.i :])
    return bool(children(verb, "acomp", "attr")) and not pinned
