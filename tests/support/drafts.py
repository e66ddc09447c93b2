"""The tutorial's draft, which has a wrong sum, an invention and a misquotation."""

from tests.support.site import ROOT

FOLDER = ROOT / "examples" / "draft"
DRAFT = (FOLDER / "draft.md").read_text(encoding="utf-8").strip()
SURVEY, INTERVIEW = FOLDER / "survey.txt", FOLDER / "interview.vtt"
VERDICTS = ["supported", "refuted", "supported", "unverified", "refuted", "supported"]

MEETING = """MARSH: Thank you all for coming. We have built tremendous amounts of sea wall.

OKAFOR: Votes have consequences, Mr. Mayor. The experts say that a wall is wasteful.

MARSH: I will take the mantle. We are looking for a new harbour master. We are in no rush.

OKAFOR: I do not think that the plan is a good idea for this town."""


def verdicts(report):
    return [sentence.verdict for sentence in report.sentences if sentence.verdict]


def corrections(report):
    found = (sentence.correction for sentence in report.sentences if sentence.correction)
    return [(report.text[one.start : one.end], one.source_says) for one in found]
