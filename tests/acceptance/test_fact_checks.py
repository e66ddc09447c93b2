"""Importing earlier fact-checks, and finding them again."""

import gzip
import json

from tests.support.memory import FALSE


def review(claim, rating, url):
    rated = {"claimReviewed": claim, "reviewRating": {"alternateName": rating}}
    return {"@type": "ClaimReview", "url": url} | rated


def test_fact_checks_come_from_feeds_data_feeds_and_rows(installation, site):
    markup = json.dumps(review(FALSE, "False", None))
    article = f"<p>{FALSE}</p><p>We looked into it at the county's office of records.</p>"
    page = site.put(
        "/check", f'<html><script type="application/ld+json">{markup}</script>{article}'
    )
    feed = site.put("/feed", json.dumps({"items": [{"id": "1", "url": page, "title": "Bridge"}]}))
    gulls = [
        review(f"Gulls can count to {n}.", "Unproven", f"https://c.example/{n}") for n in "3456"
    ]
    dump = {"dataFeedElement": [{"item": gulls}, {"item": None}]}
    (installation.folder / "dump.json.gz").write_bytes(gzip.compress(json.dumps(dump).encode()))
    (installation.folder / "rows.csv").write_text(
        "id,claim,rating\n1,Lake Vessery is salty.,Nope\n"
    )
    (installation.folder / "notes.csv").write_text("id,text\n1,Puffins nest in burrows.\n")

    serve = installation.serve()
    assert (
        installation.json("ingest", "--fact-checks", feed, "dump.json.gz", "rows.csv")[0]["added"]
        == 6
    )
    # The page's own text repeats the claim, and the note shares an id with a fact-check.
    assert installation.json("ingest", page, "notes.csv")[0]["added"] == 2

    (verdict,) = installation.json("check", FALSE)
    assert (verdict["verdict"], verdict["evidence"][0]["url"]) == ("refuted", page)

    found = serve.client.post("/v1/match", json={"claim": "Lake Vessery is not salty."}).json()
    best = found["matches"][0]
    assert (len(found["matches"]), best["fact_check_id"], best["relation"]) == (5, "1", "opposite")
    assert (best["rating"], best["verdict"]) == ("Nope", None)

    (installation.folder / "claims.csv").write_text(f"id,text\nx,{FALSE}\n")
    (row,) = installation.json("match", "--batch", "claims.csv")
    assert (row["id"], row["matches"][0]["relation"]) == ("x", "same")
