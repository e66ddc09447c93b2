"""Would a reader with nothing but this sentence know what it asserts, and what to look up?"""

from __future__ import annotations

from typing import TYPE_CHECKING

from claimstream.rules.evidence.scope import is_change
from claimstream.rules.extraction.factuality import (
    THIRD_PERSON,
    is_descriptive,
    is_opinion,
    is_well_formed,
)
from claimstream.text import grammar, relative_dates
from claimstream.text.grammar import children, is_name, subject
from claimstream.text.names import mention
from claimstream.text.periods import periods
from claimstream.text.quantities import quantities
from claimstream.text.words import word_set

if TYPE_CHECKING:
    from spacy.tokens import Doc, Token

PLAIN_WORDS = 12

_POINTS_BACK = word_set(
    """this these those such here there same latter former other others another then both either
    recently earlier later previously previous next similar similarly fellow again further rest
    remaining elsewhere prior ago past inside
    afterwards afterward additional else ones latest subsequent respectively"""
)
_KNOWN_TO_ALL = word_set(
    """world earth moon sun internet economy number age end start time year decade century planet
    history globe wake public environment atmosphere climate"""
)
_EFFECTS = word_set(
    """cause cure kill prevent spread reduce increase raise lower contain damage harm protect treat
    boil freeze melt emit weaken alter"""
)
_ANCHORS = ("GPE", "LOC", "FAC", "NORP", "ORG", "PERSON")


def is_statement(claim: Doc) -> bool:
    """A whole sentence of fact, which says what it is about."""
    doer = subject(grammar.root(claim))
    if doer is None or not is_well_formed(claim, doer) or is_opinion(claim):
        return False
    # "Many", "the two" and "more games" are of things that the article has told of.
    partitive = doer.pos_ == "NUM" and not children(doer, "prep")
    comparative = doer.left_edge.tag_ == "JJR" and not quantities(claim.text)
    if doer.pos_ in ("PRON", "DET", "ADJ") or partitive or comparative:
        return False
    # "The jobless rate" and "the Cinderhill landslide" say which, as "the deal" does not.
    unknown = _is_untold(doer, claim) and not (
        children(doer, "compound", "amod") and _is_brief(claim)
    )
    return not unknown and not any(map(_dangles, claim))


def gaps(claim: Doc) -> int:
    """How many things the sentence leaves for its reader to guess."""
    vague = [word for word in claim if _is_untold(word, claim) or _is_half_a_name(word)]
    # Beside a date, one vague phrase on the side does not hide what is claimed.
    slight = periods(claim.text) and [word.dep_ for word in vague] == ["pobj"]
    counted = 0 if slight and len(claim) > PLAIN_WORDS else len(vague)
    return loose_ends(claim) + counted + (not _is_placed(claim)) + 2 * is_descriptive(claim)


def is_specific(claim: Doc) -> bool:
    """Enough in a short text, which has little else for a short sentence to lean on."""
    text = claim.text
    pinned = any(map(_names_one, claim)) or quantities(text) or periods(text) or _is_general(claim)
    return _is_brief(claim) and bool(pinned)


def loose_ends(claim: Doc) -> int:
    """The gaps that even an article's first sentence can have, which takes nothing as told."""
    loose = sum(map(_points_back, claim))
    return loose + relative_dates.is_relative(claim.text)


def is_about(claim: Doc, text: str) -> bool:
    """Whether the text names the claim's subject."""
    doer = subject(grammar.root(claim))
    return doer is not None and is_name(doer) and mention((doer.text,), text) == "named"


def is_timeless(claim: Doc) -> bool:
    """Such as "Mount Hood is in Oregon", which means the same wherever it stands."""
    verb = grammar.root(claim)
    doer = subject(verb)
    if doer is None or not _is_brief(claim) or is_change(claim.text) or doer.i > verb.i:
        return False
    full_name = sum(word.is_alpha and _names_one(word) for word in doer.subtree) > 1
    pinned = any(_names_one(word) or word.like_num for word in claim[verb.i :])
    return _is_general(claim) or (verb.tag_ == "VBZ" and full_name and pinned)


def is_plain_fact(claim: Doc) -> bool:
    text = claim.text
    concrete = quantities(text) or periods(text) or is_timeless(claim) or _is_general(claim)
    return _is_brief(claim) and bool(concrete)


def _is_brief(claim: Doc) -> bool:
    return len(claim.text.split()) <= PLAIN_WORDS


def _dangles(word: Token) -> bool:
    """A pronoun with nothing to refer to. One that is an object cannot mean the subject."""
    if word.lower_ not in THIRD_PERSON:
        return False
    before = [one for one in word.doc[: word.i] if one.dep_ not in ("compound", "amod", "nmod")]
    if word.lower_ in ("they", "them", "their"):
        known = [
            one
            for one in before
            if one.tag_ in ("NNS", "NNPS") or one.dep_ == "conj" or one.ent_type_ == "ORG"
        ]
    elif word.lower_.startswith("it"):
        known = [one for one in before if is_name(one)]
    else:
        known = [one for one in before if is_name(one) and one.ent_type_ not in ("GPE", "ORG")]
    return len(known) < 1 + (word.dep_ in ("dobj", "pobj", "dative"))


def _points_back(word: Token) -> bool:
    if word.lower_ == "that":
        return word.dep_ in ("det", "pobj", "dobj") and word.head.dep_ != "relcl"
    if word.lower_ == "one":
        return word.pos_ == "NOUN" or (word.dep_ != "nummod" and not children(word, "prep"))
    if word.dep_ in ("expl", "prep") or (word.lower_ == "past" and word.dep_ != "amod"):
        return False
    # "Former ambassador Ann Orr" is complete.
    titled = word.lower_ == "former" and word.dep_ == "amod"
    return word.lower_ in _POINTS_BACK and not (titled or (word.i > 0 and is_name(word)))


def _is_untold(noun: Token, claim: Doc) -> bool:
    """ "The deal" is one that the article has told of. "The deal with Acme" is not."""
    if is_name(noun) or not any(one.lower_ == "the" for one in children(noun, "det")):
        return False
    if noun.lemma_ in _KNOWN_TO_ALL or noun.ent_type_ in ("DATE", "PERCENT"):
        return False
    # "The US car" is still one that the article has told of.
    if any(_names_one(one) and (one.ent_type_, one.head) != ("GPE", noun) for one in noun.subtree):
        return False
    if any(one.tag_ == "JJS" or one.ent_type_ in ("MONEY", "PRODUCT") for one in noun.lefts):
        return False
    if children(noun, "relcl", "acl") or any(one.lower_ == "of" for one in noun.rights):
        return False
    if any(one.is_digit and len(one) == 4 for one in noun.subtree):
        return False
    # In "Acme raised the firm's prices", the subject tells which firm.
    doer = subject(grammar.root(claim))
    if noun.dep_ == "poss" and doer and is_name(doer):
        return False
    # A figure and its date go far to say which "the unemployment rate" is meant.
    return not (noun == doer and _is_dated_figure(claim))


def _is_dated_figure(claim: Doc) -> bool:
    text = claim.text
    return _is_brief(claim) and bool(quantities(text) and periods(text))


def _is_half_a_name(word: Token) -> bool:
    alone = word.ent_iob_ == "B" and all(one.ent_iob_ != "I" for one in word.doc[word.i + 1 :][:1])
    titled = children(word, "compound", "appos") or word.dep_ in ("compound", "appos")
    return word.ent_type_ == "PERSON" and alone and not titled and word.i > 0


def _is_placed(claim: Doc) -> bool:
    """Whether it says whom, and which occasion, it is about."""
    verb = grammar.root(claim)
    doer = subject(verb)
    if doer is None or _is_general(claim) or _is_dated_figure(claim):
        return doer is not None
    named = {word.i for word in claim if _names_one(word)}
    own = named & {word.i for word in doer.subtree}
    counts = [word for word in claim if word.ent_type_ == "CARDINAL" or word.like_num]
    # "The Eagles" and "the Series 3" are short for something.
    if children(doer, "det") and len(own) == 1 and doer.i in own and doer.ent_type_ != "GPE":
        return doer.text.isupper()
    if periods(claim.text):
        anchored = own or any(word.ent_type_ in _ANCHORS for word in claim)
        return bool(anchored) or (is_change(claim.text) and not children(doer, "det"))
    # "Orr scored 12 points" and "Orr was arrested" are of some day that only the article gives.
    if any(word.tag_ == "VBD" for word in [verb, *grammar.helpers(verb)]):
        tallies = [word for word in counts if word.ent_type_ != "MONEY"]
        scored = any(verb in (word.head.head, word.head.head.head) for word in tallies)
        return (
            (_names_one(doer) or len(own) > 1)
            and doer.ent_type_ != "NORP"
            and bool(named - own or counts)
            and not scored
        )
    # "Officers" and "Orr's plan" name nothing, unless a figure and a place pin them down.
    if not is_name(doer):
        counted = any(doer.is_ancestor(word) for word in counts)
        return (bool(named) and counted) or is_timeless(claim)
    return bool(named - own or counts or len(own) > 1)


def _names_one(word: Token) -> bool:
    """Unlike "Portuguese" in "the Portuguese boss"."""
    return is_name(word) and word.pos_ != "ADJ"


def _is_general(claim: Doc) -> bool:
    """Such as "Vaccines cause autism" or "Copper rose 1%"."""
    verb = grammar.root(claim)
    doer = subject(verb)
    if not doer or not _is_brief(claim) or children(doer, "det", "poss"):
        return False
    timeless = verb.tag_ in ("VB", "VBZ", "VBP") and verb.lemma_ in _EFFECTS
    return timeless or (doer.tag_ != "NNS" and is_change(claim.text))
