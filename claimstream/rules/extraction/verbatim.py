"""The last resort for a reader who asks for more claims: sentences just as they were written."""

from collections.abc import Sequence

from claimstream.rules.extraction.factuality import is_personal
from claimstream.rules.extraction.statements import MOST_SENTENCES, Statement, is_vouched_for
from claimstream.schemas.checks import Article
from claimstream.text import speech
from claimstream.text.grammar import Parse, is_finite, root
from claimstream.text.names import proper_names
from claimstream.text.quantities import quantities
from claimstream.text.sentences import sentences
from claimstream.text.words import coverage

WORDS = range(6, 61)
MOST = 30


def statements(article: Article, taken: Sequence[Statement], parse: Parse) -> list[Statement]:
    """Sentences that assert something of a name or a figure. None counts as standing alone."""
    text, found = article.text or "", []
    for span in sentences(text)[:MOST_SENTENCES]:
        sentence = " ".join(span.of(text).split())
        used = any(one.span.start < span.end and span.start < one.span.end for one in taken)
        reviewed = any(coverage(review.claim, sentence) >= 0.7 for review in article.fact_checks)
        if not used and not reviewed and _asserts(sentence, parse):
            found.append(Statement(sentence, span, gaps=1, leading=False))
        if len(found) == MOST:
            break
    return found


def _asserts(sentence: str, parse: Parse) -> bool:
    if len(sentence.split()) not in WORDS or not (proper_names(sentence) or quantities(sentence)):
        return False
    said = speech.utterance(sentence)
    if said.mode not in ("asserts", "quotes") or not is_vouched_for(
        sentence, said, said.speaker or ""
    ):
        return False
    parsed = parse(sentence)
    return is_finite(root(parsed)) and not is_personal(parsed)
