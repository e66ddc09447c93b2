"""Finds the sentence of a passage that decides a claim, and the claim's words that are at fault."""

from collections.abc import Collection
from difflib import SequenceMatcher

from claimstream.rules.evidence.premises import leans_back
from claimstream.schemas.verdicts import Correction
from claimstream.text import grammar, rebuttals
from claimstream.text.clauses import written
from claimstream.text.parsed import Parsed, ParsedClaim
from claimstream.text.sentences import Span, sentences
from claimstream.text.words import WORD, content, coverage, stem

ALSO_NEEDED = 0.25
"""The share of what is claimed that a second sentence must add, to be quoted too."""


def deciding(claim: ParsedClaim, text: str, passed_over: Collection[str] = ()) -> Span:
    """Return the span of the deciding sentences, with any that they lean on or that answers them.

    `passed_over` are the sentences that only pass the claim on, and so cannot decide it.
    """
    spans = sentences(text)
    texts = [span.of(text) for span in spans]
    said = [
        set() if sentence in passed_over else claim.predicate & content(sentence)
        for sentence in texts
    ]
    places = range(len(spans))
    best = max(places, key=lambda at: (len(said[at]), coverage(claim.text, texts[at])))
    if not said[best]:
        return Span(0, len(text))
    needed = [
        at
        for at in places
        if at == best or len(said[at] - said[best]) > ALSO_NEEDED * len(claim.predicate)
    ]
    first, last = needed[0], needed[-1]
    if first and (leans_back(texts[first]) or texts[first - 1].endswith("?")):
        first -= 1
    following = texts[last + 1 : last + 2]
    if following and (texts[last].endswith("?") or rebuttals.answers_no(following[0])):
        last += 1
    return Span(spans[first].start, spans[last].end)


def correction(claim: ParsedClaim, quote: Parsed) -> Correction:
    """Return the correction for a contradiction that is not in the figures.

    It marks as few of the claim's words as code can be sure of.
    """
    return _other_name(claim, quote) or _other_statement(claim, quote)


def _other_name(claim: ParsedClaim, quote: Parsed) -> Correction | None:
    ours = [name for name in claim.names if quote.mention(name.key) != "named"]
    theirs = [name for name in quote.names if claim.mention(name.key) != "named"]
    pairs = [
        (claimed, stated)
        for claimed in ours
        for stated in theirs
        if _before(claimed.span, claim.text) == _before(stated.span, quote.text) != ""
    ]
    if len(pairs) != 1 or len(claim.denials) != len(quote.denials):
        return None
    claimed, stated = pairs[0]
    return Correction(**claimed.span._asdict(), source_says=stated.span.of(quote.text))


def _before(span: Span, text: str) -> str:
    return " ".join(text[: span.start].lower().split()[-1:])


def _other_statement(claim: ParsedClaim, quote: Parsed) -> Correction:
    """Contrast what the claim and the quote say of their subject.

    If their subjects differ, the whole claim is set against the whole quote.
    """
    whole = Correction(start=0, end=len(claim.text), source_says=quote.text)
    if len(claim.sentences) != 1 or claim.verb is None or not claim.subject.end:
        return whole
    about = content(claim.subject.of(claim.text))
    sentence = max(quote.sentences, key=lambda parsed: len(claim.predicate & content(parsed.text)))
    verb = grammar.root(sentence)
    doer = grammar.subject(verb)
    if doer is None or doer.i > verb.i or (doer.pos_ != "PRON" and stem(doer.text) not in about):
        return whole
    says = written(sentence[doer.right_edge.i + 1 :]).rstrip(" .")
    rest = claim.text[claim.subject.end :]
    start, end = len(claim.text) - len(rest.lstrip(" ,")), len(claim.text.rstrip(" ."))
    return _narrowed(Span(start, end), claim.text, says) if says and start < end else whole


def _narrowed(fault: Span, claim: str, says: str) -> Correction:
    """Narrow the correction to one run of words, if the two texts differ only in that run."""
    ours, theirs = list(WORD.finditer(claim, *fault)), list(WORD.finditer(says))
    matcher = SequenceMatcher(None, [word[0] for word in ours], [word[0] for word in theirs])
    # What the source adds after the claim's end changes nothing.
    edits = [edit for edit in matcher.get_opcodes() if edit[0] != "equal" and edit[1] < len(ours)]
    if len(edits) == 1 and edits[0][0] == "replace":
        _, first, end, its_first, its_end = edits[0]
        fault = Span(ours[first].start(), ours[end - 1].end())
        says = says[theirs[its_first].start() : theirs[its_end - 1].end()]
    return Correction(start=fault.start, end=fault.end, source_says=says)
