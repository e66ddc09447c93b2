"""Chooses which passages are reranked, read and read together, and which give way to others."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import chain, islice, takewhile

from claimstream.rules.calibration import RELEVANCE, STANCES, VERDICTS
from claimstream.rules.evidence import scope
from claimstream.rules.evidence.hoaxes import may_call_it_a_hoax
from claimstream.rules.evidence.stance import ClaimEvidence, PreparedPassage
from claimstream.schemas.documents import Passage
from claimstream.schemas.dossiers import Candidate, Dossier, PassageReading
from claimstream.text.grammar import negatives
from claimstream.text.names import Run, capitalised
from claimstream.text.parsed import ParsedClaim
from claimstream.text.words import WORD, content, coverage, stem

READ = 5
ALWAYS_READ = 2
OTHER_SIDE = 2

FIRST_RERANKED = 8
TAIL = 4
LEAST_COVERAGE = 0.4
"""The share of the claim's words that a passage needs for its place in a ranking to count.

Some passage always comes first, even in a memory with nothing on the claim.
"""

TOGETHER = 4
TOGETHER_CHARACTERS = 900
FOLLOWED = 3

OVERTAKEN = "has been overtaken by a newer source"
TOO_LATE = "is from after the claim's date"
OUTRANKED = "is contradicted by a primary source or a fact-checker"

CONFLICT_WINDOW = timedelta(days=7)
"""Sources that disagree within this time are in conflict. Neither is out of date."""


def plan(claim_evidence: ClaimEvidence) -> list[Candidate]:
    """Choose the passages to read.

    One on another year or place may be listed, but does not use up another's place.
    """
    ranked = relevant(claim_evidence.candidates)
    independent = [candidate for candidate in ranked if not candidate.own]
    chosen = ranked[:2]
    for among in (ranked, independent):
        chosen += _first(candidate for candidate in among if not claim_evidence(candidate).mismatch)
    if claim_evidence.claim.goes_stale:
        chosen += _latest(claim_evidence, independent)
    return [candidate for candidate in ranked if candidate in chosen]


def trimmed(chosen: list[Candidate]) -> list[Candidate]:
    """Trim the plan, once its first passage has settled the claim.

    What remains is other documents that are related, and passages that are plainly on the claim.
    """
    return chosen[:1] + [
        candidate
        for candidate in chosen[1:]
        if candidate.relevance >= RELEVANCE.related
        if candidate.document_id != chosen[0].document_id or candidate.relevance >= RELEVANCE.strong
    ]


def other_side(
    claim_evidence: ClaimEvidence, readings: Sequence[PassageReading]
) -> list[Candidate]:
    """Once a source has taken a side, choose unread passages that are likely to disagree."""
    taking = [reading for reading in readings if reading.side and not reading.own]
    if not taking:
        return []
    read, documents = {r.passage_id for r in readings}, {r.document_id for r in taking}
    unread = [
        candidate
        for candidate in relevant(claim_evidence.candidates)
        if candidate.relevance >= RELEVANCE.related
        and not (candidate.own or candidate.passage_id in read)
        and candidate.document_id not in documents
        and claim_evidence.claim.share_in(candidate.titled) >= VERDICTS.conflict_coverage
    ]
    is_denied = bool(negatives(taking[0].text))
    hoaxes = (c for c in unread if may_call_it_a_hoax(claim_evidence.claim.text, c))
    opposed = (c for c in unread if bool(negatives(c.text)) != is_denied)
    figures = (
        c for c in unread if claim_evidence.claim.figures and _has_other_figure(claim_evidence(c))
    )
    likely = (c for c in chain(hoaxes, opposed, figures) if not claim_evidence(c).mismatch)
    return list({c.passage_id: c for c in islice(likely, OTHER_SIDE)}.values())


def relevant(candidates: Sequence[Candidate]) -> list[Candidate]:
    """Return the candidates that are relevant enough to read, the most relevant first."""
    near = [candidate for candidate in candidates if candidate.relevance >= RELEVANCE.minimum]
    return sorted(near, key=lambda candidate: -candidate.relevance)


def least_relevance(dossier: Dossier) -> float:
    """Return the relevance that a new passage needs to be read for this claim at all."""
    counting = [reading for reading in dossier.independent().readings if not reading.set_aside]
    return max([RELEVANCE.minimum, *(kept.relevance - RELEVANCE.far_behind for kept in counting)])


def _has_other_figure(prepared: PreparedPassage) -> bool:
    audits = prepared.question.audits
    return any(one.detail.figure and one.stated and not one.is_matched for one in audits)


def _first(ranked: Iterable[Candidate]) -> list[Candidate]:
    """Take the first few passages, and later ones only if plainly relevant and of a new source."""
    rest = iter(ranked)
    first = list(islice(rest, ALWAYS_READ))
    first = [c for c in first if c.relevance >= first[0].relevance - RELEVANCE.far_behind]
    if len(first) < ALWAYS_READ or first[-1].relevance < RELEVANCE.strong:
        return first
    known = {candidate.group for candidate in first}
    later = takewhile(lambda c: c.relevance >= RELEVANCE.strong, islice(rest, READ - ALWAYS_READ))
    return first + [candidate for candidate in later if candidate.group not in known]


def _latest(claim_evidence: ClaimEvidence, ranked: Sequence[Candidate]) -> list[Candidate]:
    """Pick the newest relevant passage, so that years of old stories do not crowd it out."""
    dated = [
        (candidate.published_at, place)
        for place, candidate in enumerate(ranked)
        if candidate.published_at
        and candidate.relevance >= ranked[0].relevance - RELEVANCE.far_behind
        and (claim_evidence.about is None or candidate.published_at.date() <= claim_evidence.about)
    ]
    newest = (ranked[place] for _, place in sorted(dated, key=lambda p: p[0], reverse=True))
    return list(islice((c for c in newest if not claim_evidence(c).mismatch), 1))


def has_tailed_off(scores: Sequence[float]) -> bool:
    """Whether the last few scores are so far behind the best that reranking can stop."""
    best = max(scores, default=RELEVANCE.minimum)
    return best >= RELEVANCE.related and max(scores[-TAIL:]) < best - RELEVANCE.tailed_off


def by_place(claim: str, texts: Sequence[str], order: Sequence[int]) -> list[float]:
    """Make up a relevance score for each text from its place in a ranking.

    `order` holds indexes of texts, best first. A text that it leaves out is irrelevant.
    """
    near = {index for index, text in enumerate(texts) if coverage(claim, text) >= LEAST_COVERAGE}
    ranked = [index for index in dict.fromkeys(order) if index in near]
    return [
        RELEVANCE.guessed - ranked.index(index) if index in ranked else RELEVANCE.minimum - 1
        for index in range(len(texts))
    ]


@dataclass(frozen=True)
class Leads:
    names: list[Run]
    query: str

    def follow(self, found: Sequence[Passage]) -> list[Passage]:
        return [passage for passage in found if _topic(passage) in self.names][:FOLLOWED]


def leads(claim: str, best: Passage) -> Leads | None:
    """Return a follow-up search for what the best passage leaves open, or None.

    It joins the names that the passage introduces to the claim's words that it lacks.
    """
    covered, claimed = content(best.titled), content(claim)
    lacking = [word for word in WORD.findall(claim) if content(word) - covered]
    new = [run for run in capitalised(best.text) if len(run) > 1 and stem(run[-1]) not in claimed]
    words = [word for name in new for word in name]
    return Leads(new, " ".join(words + lacking)) if lacking and new else None


def choose_companions(claim_evidence: ClaimEvidence) -> list[Candidate]:
    """Choose the best passage, then those that add most of the claim's words that it lacks."""
    rest = [candidate for candidate in claim_evidence.candidates if not candidate.own]
    chosen: list[Candidate] = []
    while len(chosen) < TOGETHER:
        read = " ".join(candidate.titled for candidate in chosen)
        lacking = content(claim_evidence.claim.text) - content(read) if chosen else set()
        named = capitalised(f"{read} {claim_evidence.claim.text}") if chosen else []
        rest.sort(key=lambda c: -c.relevance - RELEVANCE.of_a_word * len(lacking & content(c.text)))
        fitting = (c for c in rest if not chosen or len(read) + len(c.text) <= TOGETHER_CHARACTERS)
        best = next((c for c in fitting if _belongs(c, named, claim_evidence)), None)
        if best is None:
            break
        chosen.append(best)
        rest.remove(best)
    return chosen


def _belongs(candidate: Candidate, named: list[Run], claim_evidence: ClaimEvidence) -> bool:
    """Whether the passage is on the claim's subject, or on someone whom the chosen ones name."""
    is_linked = _topic(candidate) in named
    if candidate.relevance < RELEVANCE.minimum and not is_linked:
        return False
    prepared = claim_evidence(candidate)
    is_asserted = prepared.premise.asserted and not claim_evidence.only_repeats_it(candidate)
    if not is_asserted or prepared.mismatch not in (None, scope.NAMESAKE):
        return False
    return is_linked or (not prepared.mismatch and prepared.shares_subject)


def _topic(passage: Passage) -> Run | None:
    return next(iter(capitalised(passage.title) or capitalised(passage.text)), None)


def giving_way(
    claim: ParsedClaim, about: date | None, readings: Sequence[PassageReading]
) -> dict[int, str]:
    """Return, by passage id, the reason why each overtaken or outranked passage does not count."""
    firm = [
        reading
        for reading in readings
        if not reading.set_aside and not reading.own and _side(reading)
    ]
    reasons = {}
    for reading in readings:
        rivals = [other for other in firm if _side(reading) and _side(other) != _side(reading)]
        untimely = (_untimely(reading, other, about) for other in rivals if claim.goes_stale)
        late = next(filter(None, untimely), None)
        outranked = reading.tier == "unknown" and any(
            other.tier in ("primary", "fact-checker") for other in rivals
        )
        if reason := late or (outranked and OUTRANKED):
            reasons[reading.passage_id] = reason
    # If every firm passage would give way, none does: an old official source and a new unknown
    # one would otherwise silence each other.
    return {} if all(reading.passage_id in reasons for reading in firm) else reasons


def _side(reading: PassageReading) -> int:
    """Return 1 for clear support, -1 for a clear refutation, and otherwise 0."""
    supports, refutes = reading.supports >= STANCES.clear, reading.refutes >= STANCES.clear
    if supports == refutes:
        return 0
    return 1 if supports else -1


def _untimely(reading: PassageReading, rival: PassageReading, about: date | None) -> str | None:
    if not (reading.published_at and rival.published_at):
        return None
    own, other = reading.published_at.date(), rival.published_at.date()
    if abs(own - other) <= CONFLICT_WINDOW:
        return None
    if about and max(own, other) > about + CONFLICT_WINDOW:
        return TOO_LATE if own > other else None
    return OVERTAKEN if own < other else None
