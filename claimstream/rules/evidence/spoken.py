"""Prepares a passage of a transcript, which can settle "she said X" and never X itself."""

from claimstream.rules.reading.transcripts import labels_in, name_words
from claimstream.schemas.dossiers import Candidate
from claimstream.schemas.locators import Locator, locator_at, locators_within
from claimstream.text.parsed import ParsedClaim
from claimstream.text.sentences import sentences
from claimstream.text.turns import known_turns, turns

ONLY_SAID = "is a transcript, which shows what was said and not what is so"
SOMEONE_ELSE = "has someone else saying it"


def with_speakers(candidate: Candidate, document: str) -> Candidate:
    """Give a passage of a written transcript its speakers, whose labels may stand far above it."""
    if known_turns(candidate.locators) or not (labels := labels_in(document)):
        return candidate
    within = locators_within(labels, document.find(candidate.text), len(candidate.text))
    # A written transcript may be a PDF, which has pages.
    starts = sorted({one.start for one in [*within, *candidate.locators]})
    marked = candidate.model_copy()
    marked.locators = [
        Locator(
            start=start,
            page=locator_at(candidate.locators, start).page,
            speaker=locator_at(within, start).speaker,
        )
        for start in starts
    ]
    return marked


def as_reported(candidate: Candidate, claim: ParsedClaim) -> tuple[Candidate, str | None]:
    """Return the passage as the reader should have it, and why it cannot count, if so.

    Each sentence of a transcript is given its speaker, and other people's are left out.
    """
    if not (known := known_turns(candidate.locators)):
        return candidate, None
    if not any(sentence.reports_speech for sentence in claim.sentences):
        return candidate, ONLY_SAID
    credited = next((one.speaker for one in claim.sentences if one.speaker), None)
    # The parser does not know every surname for a person's.
    named = name_words(credited.name) if credited and credited.name.istitle() else set()
    kept = [
        f"{speaker.title()} said: {span.of(candidate.text)}" if speaker else span.of(candidate.text)
        for span, speaker in turns(candidate.text, sentences(candidate.text), known)
        if not (named and name_words(speaker or "")) or named & name_words(speaker or "")
    ]
    if not kept:
        return candidate, SOMEONE_ELSE
    reported = candidate.model_copy()
    reported.text = " ".join(kept)
    return reported, None
