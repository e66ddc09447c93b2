import pytest

from claimstream.rules.verdict.mishearing import with_doubt
from claimstream.schemas.verdicts import Correction, Evidence, Finding


def refuted(claim, fault, source_says, quoted_from=None):
    quote = Evidence(
        document_id="d",
        url=None,
        title="",
        published_at=None,
        quote=source_says,
        stance="refutes",
        transcribed_from=quoted_from,
    )
    start = claim.index(fault)
    return Finding(
        verdict="refuted",
        confidence=0.97,
        status="verified",
        explanation="Contradicted.",
        evidence=[quote],
        independent_sources=1,
        correction=Correction(start=start, end=start + len(fault), source_says=source_says),
    )


@pytest.mark.parametrize(
    ("heard", "stated", "verdict"),
    [
        ("15", "fifty", "unverified"),
        ("60,000", "16,000", "unverified"),
        ("$2 million", "$2 billion", "unverified"),
        ("45%", "4.5%", "unverified"),
        ("82", "41", "refuted"),
        ("1991", "1974", "refuted"),
        ("Harvard", "Harbord", "refuted"),
    ],
)
def test_a_transcribed_figure_or_name_is_never_refuted_surely(heard, stated, verdict):
    claim = f"It came to {heard} in all."
    found = with_doubt(refuted(claim, heard, stated), claim, "speech")
    assert (found.verdict, found.confidence) == (verdict, 0.5)
    assert "may have misheard" in found.explanation


def test_nor_does_a_transcribed_quote_refute_a_figure_surely():
    claim = "It came to 82 in all."
    assert with_doubt(refuted(claim, "82", "41", "speech"), claim, None).confidence == 0.5


@pytest.mark.parametrize(("fault", "medium"), [("reach", "speech"), ("82", None), ("82", "image")])
def test_other_refutations_stand(fault, medium):
    claim = "It took 82 days to reach Orrel."
    finding = refuted(claim, fault, "another")
    assert with_doubt(finding, claim, medium) == finding
