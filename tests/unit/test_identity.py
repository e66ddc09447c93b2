from datetime import date

import pytest

from claimstream.identity import claim_id, page_key, source_of


def test_claim_ids_never_change():
    # Stored data and outside consumers hold these.
    assert claim_id("Prices rose 5%.", None) == "c8230732ecf1ef36669386d4c6cf20fc"


def test_spelling_that_cannot_change_meaning_gives_one_claim():
    assert claim_id("  The café’s  prices ROSE 5%. ", None) == claim_id(
        "the cafe\u0301's prices rose 5%", None
    )


def test_similar_is_not_the_same():
    texts = [
        "Prices rose 5%",
        "Prices fell 5%",
        "Prices rose 15%",
        "Prices rose .5%",
        "Prices rose -5%",
    ]
    ids = [claim_id(text, None) for text in texts]
    ids.append(claim_id(texts[0], date(2020, 1, 1)))
    ids.append(claim_id(texts[0], None, model="a"))
    ids.append(claim_id(texts[0], None, private_owner="a"))
    assert len(set(ids)) == len(ids)


@pytest.mark.parametrize(
    ("url", "source"),
    [
        ("https://www.bbc.co.uk/news/1", "bbc.co.uk"),
        ("https://one.blogspot.com/a", "one.blogspot.com"),
        ("https://news.almanac.example/a", "news.almanac.example"),
        ("http://127.0.0.1:8000/a", "127.0.0.1"),
        ("https://web.archive.org/web/20201112021522/https://www.who.int/a", "who.int"),
        ("https://web.archive.org/web/2020id_/http:/who.int/a", "who.int"),
        ("https://archive.ph/2021.01.01-1/https://who.int/a", "who.int"),
        ("http://[broken", None),
        (None, None),
    ],
)
def test_a_source_is_the_registrable_domain(url, source):
    assert source_of(url) == source


def test_page_keys_drop_campaign_tags_and_keep_other_parameters():
    assert page_key("https://www.a.example/x/?utm_source=f&id=2#top") == "a.example/x?id=2"
