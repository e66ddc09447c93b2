"""Which of a draft's sentences are checked, against which sources and links, and their report."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from claimstream import limits
from claimstream.rules.verdict.mishearing import with_doubt
from claimstream.rules.verdict.report import build_report
from claimstream.schemas.checks import Article
from claimstream.schemas.fields import is_web_url
from claimstream.schemas.locators import Link
from claimstream.schemas.readings import Comparison, Peer
from claimstream.schemas.verdicts import Report, SentenceVerdict, SourceRead
from claimstream.text.prose import Sentence
from claimstream.text.sentences import Span
from claimstream.text.words import content

NO_FACTS = "it states nothing that can be checked"

_ADDRESS = r"https?://(?:[^\s<>()\[\]]|\([^\s()]*\))++"
_LINK = re.compile(
    rf"(?P<opening>\[)(?P<words>[^\[\]]{{1,500}})\]\((?P<url>{_ADDRESS})(?: \"[^\"]*\")?\)"
    rf"|(?P<bare> ?[(<]{_ADDRESS}[)>]|{_ADDRESS})"
)
_AFTER_AN_ADDRESS = ".,;:!?\"'”’"


class Followed(NamedTuple):
    link: Link
    page: Peer | SourceRead
    """The page, or why it could not be read."""


@dataclass(frozen=True)
class Sources:
    given: Sequence[Peer]
    followed: Sequence[Followed] = ()
    partial: Collection[str] = ()
    """The ids of those of which only a part could be read."""

    @property
    def peers(self) -> list[Peer]:
        return _readable([*self.given, *(one.page for one in self.followed)])

    def linked_from(self, span: Span) -> list[Peer | SourceRead]:
        return [page for link, page in self.followed if span.overlaps(Span(link.start, link.end))]

    def of(self, sentence: Span) -> list[Peer]:
        """A sentence with a link answers to that page, and not to those that others link to."""
        linked = self.linked_from(sentence)
        return _readable([*linked, *self.given]) if linked else self.peers


def is_to_check(sentence: Sentence) -> bool:
    """An opinion is checked too, since a summary may invent one. A question or a label is not."""
    if sentence.quotations or sentence.details:
        return True
    words = content(sentence.text)
    return not sentence.form.is_question and len(words) > (not sentence.form.is_clause)


def draft_report(
    draft: Article, verdicts: Sequence[SentenceVerdict], sources: Sources, now: datetime
) -> Report:
    text, sentences = draft.text or "", []
    for verdict in verdicts:
        verdict = with_doubt(verdict, text, draft.transcribed_from).model_copy()
        for page in sources.linked_from(Span(verdict.start, verdict.end)):
            if isinstance(page, SourceRead):
                is_all = not sources.of(Span(verdict.start, verdict.end))
                verdict.unsupported = [] if is_all else verdict.unsupported
                note = f"Its link could not be read: {page.error}."
                verdict.explanation = note if is_all else f"{verdict.explanation} {note}".strip()
        sentences.append(verdict)
    read = [
        SourceRead(**dict(peer), partial=peer.document_id in sources.partial)
        for peer in sources.peers
    ]
    dead = {page.url: page for _, page in sources.followed if isinstance(page, SourceRead)}
    comparison = Comparison(sentences=sentences, compared_with=[source.title for source in read])
    has_facts = any(sentence.verdict for sentence in sentences)
    report = build_report(draft, [], [], now, None if has_facts else NO_FACTS, comparison)
    report.sources = [*read, *dead.values()]
    return report


def draft_summary(report: Report) -> str:
    counts = report.counts
    tally = (
        f"{counts.supported} supported, {counts.refuted} refuted, {counts.unverified} unverified."
    )
    parts = [f"Not checked: {report.not_checked}." if report.not_checked else tally]
    partial = ["the draft"] * report.partial + [f"“{s.title}”" for s in report.sources if s.partial]
    return " ".join(parts + [f"Only part of {name} could be read." for name in partial])


def _readable(pages: Sequence[Peer | SourceRead]) -> list[Peer]:
    return list({page.document_id: page for page in pages if isinstance(page, Peer)}.values())


def links_in(text: str, known: Sequence[Link] = ()) -> list[Link]:
    """Return the known links and the text's own, in order. A bare address is of the word before."""
    found = list(known)
    for match in _LINK.finditer(text):
        url = match["url"] or re.sub(r"^ ?[(<](.*).$", r"\1", match[0]).rstrip(_AFTER_AN_ADDRESS)
        last = len(text[max(match.start() - 20, 0) : match.start()].rstrip())
        last += max(match.start() - 20, 0)
        start, end = match.span("words") if match["url"] else (max(last - 1, 0), last)
        if is_web_url(url) and len(url) <= limits.URL_CHARACTERS:
            found.append(Link(start=start, end=end, url=url))
    return sorted(found, key=lambda link: link.start)


def without_addresses(text: str) -> str:
    """Blank out the links' marks and addresses, which are no claim. Offsets stay as they are."""

    def blanked(match: re.Match[str]) -> str:
        if match["url"]:
            return f" {match['words']}".ljust(len(match[0]))
        return match[0][len(match[0].rstrip(_AFTER_AN_ADDRESS)) :].rjust(len(match[0]))

    return _LINK.sub(blanked, text)
