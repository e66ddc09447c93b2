"""What several sources' readings come to: a verdict, and the words that none of them has."""

from collections.abc import Container, Iterable, Sequence
from itertools import groupby

from claimstream.identity import publisher_of, source_of
from claimstream.schemas.readings import Peer, Reading
from claimstream.schemas.verdicts import Evidence, Label, Words
from claimstream.text.sentences import Span
from claimstream.text.words import WORD, content

Cited = Evidence | Peer


def independent_sources(cited: Iterable[Cited]) -> int:
    """Count the sources. A publisher's pages, a wire story and its copies are one."""
    return len(
        {
            source.group or publisher_of(source_of(source.url)) or f"document {source.document_id}"
            for source in cited
        }
    )


def weigh(
    supporting: Sequence[Cited], refuting: Sequence[Cited], peers: Container[str] = ()
) -> Label:
    """Return the verdict that the sources on either side come to.

    `peers` are the ids of other outlets' news reports. Peers disagree, and do not refute: that
    takes two independent ones, or a primary source.
    """
    if not refuting:
        return "supported" if supporting else "unverified"
    are_peers = all(one.document_id in peers and one.tier != "primary" for one in refuting)
    return "mixed" if supporting or (are_peers and independent_sources(refuting) < 2) else "refuted"


def confirmed_share(readings: Sequence[Reading], span: Span, text: str) -> float:
    """Return the share of the span's content words that any of the readings confirms."""
    words = [Span(*word.span()) for word in WORD.finditer(text, *span) if content(word[0])]
    return sum(_is_confirmed(word, readings) for word in words) / (len(words) or 1)


def unsupported(readings: Sequence[Reading], span: Span, text: str) -> list[Words]:
    """Return the runs of the span's words that none of the readings confirms.

    A run of function words alone says nothing, and is left out.
    """
    words = [Span(*word.span()) for word in WORD.finditer(text, *span)]
    runs = groupby(words, lambda word: _is_confirmed(word, readings))
    found = []
    for run in (list(run) for is_confirmed, run in runs if not is_confirmed):
        start = run[0].start - (text[: run[0].start][-1:] in ("$", "£", "€", "₹", "¥"))
        end = run[-1].end + text.startswith("%", run[-1].end)
        if content(text[start:end]):
            found.append(Words(start=start, end=end))
    return found


def _is_confirmed(word: Span, readings: Sequence[Reading]) -> bool:
    return any(
        run.start <= word.start and word.end <= run.end
        for reading in readings
        for run in reading.confirmed
    )
