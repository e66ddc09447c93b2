"""Passages and readings for tests of the pure decisions."""

from itertools import count

from claimstream.identity import publisher_of
from claimstream.models import linear
from claimstream.rules.factchecks.ratings import meaning
from claimstream.rules.reading.question import Question
from claimstream.rules.reading.read import Answer
from claimstream.rules.reading.source import Source
from claimstream.schemas.documents import Passage
from claimstream.schemas.dossiers import Candidate, PassageReading
from claimstream.schemas.readings import Marks
from claimstream.schemas.verdicts import Match
from claimstream.text.words import WORD
from tests.support.prose import parsed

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
    usual = {"relevance": 8.0, "own": False, "group": publisher_of(source)}
    usual |= {"coverage": 1.0}
    return PassageReading(**dict(found), **usual | fields, supports=supports, refutes=refutes)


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


def question(claim, text):
    """The claim against the whole of a source."""
    theirs = parsed(text).sentences
    return Question(parsed(claim).sentences, theirs, Source(theirs))


def marks(asked, wrong="", rival="", missing=""):
    """A sure reader's answer. It confirms every word but those that are `wrong` or `missing`."""

    def chances(wording, words):
        return [0.99 if word.text in WORD.findall(words) else 0.001 for word in wording.words]

    return Marks(
        supports=0.001 if wrong or missing else 0.99,
        refutes=0.99 if wrong else 0.001,
        confirmed=[0.991 - chance for chance in chances(asked.ours, f"{wrong} {missing}")],
        contradicted=chances(asked.ours, wrong),
        rivals=chances(asked.theirs, rival),
    )


def read(claim, text, **marked):
    """What the source is taken to say, with hand-made marks and the shipped weights."""
    asked = question(claim, text)
    return Answer(asked, marks(asked, **marked)).read(asked.span, linear.load("reading"))
