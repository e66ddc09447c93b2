"""A reviewed claim as a fact-check that is ready to edit. It says only what is stored."""

import re
from collections.abc import Sequence
from datetime import date
from urllib.parse import quote

from claimstream.identity import source_of
from claimstream.schemas.desk import CorrectionRequest, Draft, Sighted
from claimstream.schemas.edits import Edit
from claimstream.schemas.fields import is_web_url
from claimstream.schemas.verdicts import FLAGGED, Evidence, Verdict
from claimstream.sinks import exports
from claimstream.sinks.exports import RATINGS, Desk

MOST_PLACES = 10

_STANCES = {"supports": "For", "refutes": "Against"}
_MARKS = re.compile(r"[\\`*_\[\]<>|~&#!{}]")
# At the start of a line, these would open a list or underline a heading.
_OPENING_MARK = re.compile(r"^\s*(\d*)([-+=]|(?<=\d)[.)])")


def draft(
    verdict: Verdict,
    reviewed: Verdict,
    sightings: Sequence[Sighted],
    desk: Desk,
    mends: Sequence[Edit] = (),
) -> Draft:
    """Draft a fact-check from the latest revision, and the quotes of the one that was reviewed.

    `sightings` are of the wordings that the review covers, oldest first.
    """
    seen = {(item.document_id, item.quote) for item in reviewed.evidence}
    verdict = verdict.model_copy()
    verdict.evidence = [item for item in verdict.evidence if (item.document_id, item.quote) in seen]
    places = [sighting for sighting in sightings if sighting.in_article or sighting.speaker]
    requests = _correction_requests(verdict, places, desk) if verdict.verdict in FLAGGED else []
    places = places[:MOST_PLACES]
    is_flagged = verdict.review and verdict.review.flagged
    return Draft(
        changed_since=verdict.change.summary if is_flagged and verdict.change else None,
        markdown=_markdown(verdict, places, desk, mends),
        claim_review=f'<script type="application/ld+json">\n'
        f"{exports.as_claim_review(verdict, desk, places)}\n</script>",
        correction_request=requests[0].text if requests else None,
        correction_requests=requests,
    )


def _markdown(
    verdict: Verdict, places: Sequence[Sighted], desk: Desk, mends: Sequence[Edit]
) -> str:
    review = verdict.review
    assert review is not None
    blocks = [
        f"# Fact check: “{_line(verdict.claim)}”",
        f"**Verdict: {RATINGS[review.verdict][0]}**",
    ]
    blocks += ["  \n".join(map(_line, part.splitlines())) for part in _paragraphs(review.note)]
    if places:
        blocks += [
            "## Who said it, and where",
            "\n".join(_place(place, verdict) for place in places),
        ]
    blocks += map(_mend, mends)
    if quotes := _deciding(verdict):
        blocks.append("## The evidence")
        blocks += [f"> {_line(item.quote)}\n\n{_credit(item)}" for item in quotes]
    by = f" by {_line(review.reviewer)}" if review.reviewer else ""
    blocks.append(f"Reviewed{by} for {_line(desk.name)} on {_day(review.reviewed_at)}.")
    return "\n\n".join(blocks) + "\n"


def _place(sighting: Sighted, verdict: Verdict) -> str:
    parts = [_line(sighting.speaker)] if sighting.speaker else []
    if sighting.in_article:
        untitled = "A broadcast" if sighting.broadcast_id else "A pasted text"
        parts.append(_link(sighting.title or sighting.source or untitled, sighting.url))
    parts += [_line(sighting.source)] if sighting.source and sighting.title else []
    parts += [_day(sighting.published_at)] if sighting.published_at else []
    words = f": “{_line(sighting.text)}”" if sighting.text != verdict.claim else ""
    return f"- {', '.join(parts)}{words}"


def _credit(item: Evidence) -> str:
    source = source_of(item.url)
    parts = [_link(item.title or source or "Untitled", item.url)]
    parts += [_line(source)] if source and item.title else []
    parts += [_day(item.published_at)] if item.published_at else []
    parts += [_line(item.credit)] if item.credit else []
    return f"{_STANCES.get(item.stance, 'Related')}: {', '.join(parts)}."


def _mend(edit: Edit) -> str:
    now = f"It now reads: “{_line(edit.now)}”" if edit.now else "The sentence was taken out."
    return f"Corrected by {_line(edit.source or 'the outlet')} on {_day(edit.edited_at)}. {now}"


def _correction_requests(
    verdict: Verdict, places: Sequence[Sighted], desk: Desk
) -> list[CorrectionRequest]:
    """Write to each article that still has the claim, starting with those that have its wording."""
    articles = [place for place in places if place.in_article]
    if not articles:
        return [CorrectionRequest(source=None, text=_correction_request(verdict, None, desk))]
    articles.sort(key=lambda place: place.claim_id != verdict.claim_id)
    standing = {place.url or place.check_id: place for place in articles if not place.retired}
    return [
        CorrectionRequest(source=place.source, text=_correction_request(verdict, place, desk))
        for place in list(standing.values())[:MOST_PLACES]
    ]


def _correction_request(verdict: Verdict, own: Sighted | None, desk: Desk) -> str:
    review = verdict.review
    assert review is not None
    titled = f"“{own.title}”" if own and own.title else "your article"
    where = f"In {titled}" + (f" ({own.url})" if own and own.url else "")
    opening = f"{where}, we read:" if own else "We have checked this claim:"
    finding = "false" if review.verdict == "refuted" else "disputed, or true only in part"
    blocks = [
        "Hello,",
        f"{opening} “{own.text if own else verdict.claim}”",
        f"We found this to be {finding}. {review.note}",
    ]
    if against := next((item for item in verdict.evidence if item.stance == "refutes"), None):
        name = source_of(against.url) or against.title or "Our source"
        blocks.append(
            f"{name} says: “{against.quote}”" + (f"\n{against.url}" if against.url else "")
        )
    blocks.append("Would you correct it, or send us the source for it?")
    blocks.append("\n".join(filter(None, [review.reviewer, desk.name])))
    return "\n\n".join(blocks) + "\n"


def _deciding(verdict: Verdict) -> list[Evidence]:
    """Return the quotes that take a side, or else two neutral ones, which an editor may rely on."""
    return [item for item in verdict.evidence if item.stance != "neutral"] or verdict.evidence[:2]


def _paragraphs(text: str) -> list[str]:
    return [part for part in re.split(r"\n\s*\n", text.strip()) if part]


def _line(text: str) -> str:
    """Escape outside text as one line of Markdown, so that it cannot become a link or markup."""
    return _OPENING_MARK.sub(r"\1\\\2", _MARKS.sub(r"\\\g<0>", " ".join(text.split())))


def _link(words: str, url: str | None) -> str:
    if not url or not is_web_url(url):
        return _line(words)
    return f"[{_line(words)}]({quote(url, safe=':/?#@&=+,;%~')})"


def _day(moment: date) -> str:
    return f"{moment.day} {moment:%B %Y}"
