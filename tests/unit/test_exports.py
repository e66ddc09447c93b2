"""Tables of fact-checks as other programs write them, and what `read` shows of tables."""

import json
from datetime import date

import pytest

from claimstream.errors import BadInput
from claimstream.ingestors.parsing import parse_bytes
from claimstream.ingestors.rows import claim_reviews

URL = "https://checker.example/gulls"
VALUES = f"Gulls read.,False,{URL},2024-03-15"
REVIEW = {"url": URL, "reviewDate": "2024-03-15T00:00:00Z", "textualRating": "False"}
GOOGLE = {"text": "Gulls read.", "claimDate": "2020-01-01", "claimReview": [REVIEW]}
FLAT = {"claimReviewed": "Gulls read.", "url": URL, "datePublished": "2024-03-15"}


def read(name, text, shelf):
    return parse_bytes(name, text.encode(), f"https://a.example/{name}", shelf)


@pytest.mark.parametrize(
    "text",
    [
        f"Statement,Verdict,Link,Review date\n{VALUES}",
        f"claimReviewed,reviewRating.alternateName,url,datePublished\n{VALUES}",
        f"item.0.claimReviewed,item.0.reviewRating_alternateName,item.0.url,date\n{VALUES}",
        f"text,claimReview/0/textualRating,claimReview/0/url,claimReview/0/reviewDate\n{VALUES}",
        f"claim,verdict,url,date,rating\n{VALUES},1",
        json.dumps({"claims": [GOOGLE], "nextPageToken": "a"}, indent=1),
        json.dumps(GOOGLE),
        json.dumps(FLAT | {"reviewRating.alternateName": "False"}),
        json.dumps({"dataFeedElement": [{"item": [FLAT | {"reviewRating": {"name": "False"}}]}]}),
    ],
)
def test_an_export_keeps_its_rating_address_and_date(text):
    (document,) = (row.value for row in claim_reviews.read_table(text))
    assert (document.text, document.rating, document.url) == ("Gulls read.", "False", URL)
    assert document.published_at.date() == date(2024, 3, 15)


def test_each_publishers_review_of_a_claim_is_a_fact_check():
    other = {"url": "https://other.example/a", "textualRating": "Half true"}
    found = claim_reviews.read_table(
        json.dumps({"claims": [GOOGLE | {"claimReview": [REVIEW, other]}]})
    )
    assert [row.value.rating for row in found] == ["False", "Half true"]


def test_a_table_of_claims_is_shown_but_is_never_evidence():
    text = "id,claim,claim_date\n7,Gulls read.,2024-03-15\n8,,\n"
    content = read("a.csv", text, None)
    assert [(entry.id, entry.text) for entry in content.entries] == [("7", "Gulls read.")]
    assert content.problems == ["a.csv, line 3: claim is empty"]
    with pytest.raises(BadInput, match="column named text"):
        read("a.csv", text, "evidence")


def test_a_table_of_fact_checks_is_shown_with_its_ratings():
    (entry,) = read("a.csv", "claim,verdict\nGulls read.,False\n", None).entries
    assert entry.fact_checks[0].rating == "False"


@pytest.mark.parametrize("header", ["text,published_at", "claim,claim_date", "claim,date,rating"])
def test_a_bad_date_is_named_whatever_the_table_holds(header):
    (problem,) = read(
        "a.csv", f"{header}\nGulls read.,soon{',False' * ('rating' in header)}", None
    ).problems
    assert "'soon' is not a full date" in problem


def test_markdown_asserts_no_struck_words():
    (entry,) = read("a.md", "It has ~~nine~~two lamps[^1].<!-- or ten -->", "evidence").entries
    assert entry.text == "It has two lamps."
