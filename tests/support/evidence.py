"""Passages and readings for tests of the pure decisions."""

from itertools import count

from claimstream.identity import publisher_of
from claimstream.rules.factchecks.ratings import meaning
from claimstream.schemas.documents import Passage
from claimstream.schemas.dossiers import Candidate, Reading
from claimstream.schemas.verdicts import Match

_ids = count()


def passage(text, title="", source="a.example", heading=""):
    number = next(_ids)
    place = {"passage_id": number, "document_id": str(number), "url": None, "source": source}
    return Passage(**place, title=title, published_at=None, text=text, heading=heading)


def candidate(text, relevance=8.0, source="a.example", own=False, **fields):
    found = passage(text, source=source).model_copy(update=fields)
    return Candidate(**dict(found), relevance=relevance, own=own, group=publisher_of(source))


def reading(supports=0.001, refutes=0.001, source="a.example", **fields):
    found = passage(f"The Skerrin Bridge opened in 1974, says page {next(_ids)}.", source=source)
    usual = {"relevance": 8.0, "own": False, "group": publisher_of(source), "mutual": refutes}
    usual |= {"coverage": 1.0}
    return Reading(**dict(found), **usual | fields, supports=supports, refutes=refutes)


def match(claim, rating, relation="related", **fields):
    about = {"title": "", "url": "https://checker.example/a", "published_at": None, "score": 0.9}
    return Match(
        **about | fields,
        fact_check_id=str(next(_ids)),
        relation=relation,
        claim=claim,
        rating=rating,
        verdict=meaning(rating).verdict,
    )
