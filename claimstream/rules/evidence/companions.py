"""Finds the passages to read together, where no one of them covers the whole claim."""

from collections.abc import Sequence
from dataclasses import dataclass

from claimstream.rules.evidence import scope
from claimstream.rules.evidence.stance import LEAST_RELEVANCE, Inquirer
from claimstream.schemas.documents import Passage
from claimstream.schemas.dossiers import Candidate
from claimstream.text.clauses import subject
from claimstream.text.names import Name, mention, names
from claimstream.text.words import WORD, content

TOGETHER = 4
TOGETHER_CHARACTERS = 900
FOLLOWED = 3
RELEVANCE_OF_A_WORD = 4.0
"""What a passage gains for each word of the claim that it is the first to supply."""


@dataclass(frozen=True)
class Leads:
    names: list[Name]
    query: str

    def follow(self, found: Sequence[Passage]) -> list[Passage]:
        return [one for one in found if _topic(one) in self.names][:FOLLOWED]


def leads(claim: str, best: Passage) -> Leads | None:
    """The names that the passage adds to the claim, to be searched with the words that it lacks."""
    covered = content(best.titled)
    lacking = [word for word in WORD.findall(claim) if content(word) - covered]
    new = [name for name in names(best.text) if len(name) > 1 and mention(name, claim) != "named"]
    words = [word for name in new for word in name]
    return Leads(new, " ".join(words + lacking)) if lacking and new else None


def choose(inquire: Inquirer, candidates: Sequence[Candidate]) -> list[Candidate]:
    """The best passage, then those that add most of what it lacks."""
    ranked = sorted((one for one in candidates if not one.own), key=lambda one: -one.relevance)
    claim = inquire.claim
    inquiries = [(one, inquire(one)) for one in ranked]
    rest = [
        one
        for one, inquiry in inquiries
        if inquiry.premise.asserted and inquiry.mismatch in (None, scope.NAMESAKE)
    ]
    on_subject = [
        one
        for one, inquiry in inquiries
        if one.relevance >= LEAST_RELEVANCE
        and not inquiry.mismatch
        and inquiry.shares_subject(one.titled)
    ]
    chosen = [one for one in rest if one in on_subject][:1]
    while 0 < len(chosen) < TOGETHER:
        read = " ".join(one.titled for one in chosen)
        lacking, named = content(claim) - content(read), names(f"{read} {claim}")
        linked = [
            one
            for one in rest
            if one not in chosen
            and len(read) + len(one.text) <= TOGETHER_CHARACTERS
            and (one in on_subject or _topic(one) in named)
        ]
        if not linked:
            break
        gains = [o.relevance + RELEVANCE_OF_A_WORD * len(lacking & content(o.text)) for o in linked]
        chosen.append(linked[gains.index(max(gains))])
    return chosen


def _topic(passage: Passage) -> Name | None:
    return next(iter(names(passage.title) or names(subject(passage.text))), None)
