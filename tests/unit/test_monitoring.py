"""The pure decisions behind feeds, time and other languages."""

from datetime import UTC, date, datetime

import pytest

from claimstream.errors import BadInput
from claimstream.identity import article_key
from claimstream.ingestors.feeds.formats import parse_xml_feed
from claimstream.ingestors.feeds.subscriptions import starters
from claimstream.ingestors.pages.article import parse_page
from claimstream.rules.evidence import scope, selection
from claimstream.rules.extraction import statements
from claimstream.rules.verdict.clusters import are_same_claim
from claimstream.text.dates import parse_date
from claimstream.text.language import as_asserted, unreadable, with_english_figures
from tests.support.evidence import reading
from tests.support.feeds import atom, page
from tests.support.prose import parse, parsed

MAYOR = "Ann Orr is the mayor of Gullhaven."


def dated(day, **stance):
    return reading(**stance).model_copy(update={"published_at": datetime(*day, tzinfo=UTC)})


@pytest.mark.parametrize(
    ("claim", "about", "later", "reasons"),
    [
        (MAYOR, None, (2024, 1, 1), [selection.OVERTAKEN, None]),
        (MAYOR, date(2020, 6, 1), (2021, 1, 1), [None, selection.TOO_LATE]),
        (MAYOR, date(2021, 6, 1), (2021, 1, 1), [selection.OVERTAKEN, None]),
        (MAYOR, None, (2020, 1, 3), [None, None]),
        ("The Skerrin Bridge is 300 metres long.", None, (2024, 1, 1), [None, None]),
        ("Ann Orr was the mayor in 2019.", None, (2024, 1, 1), [None, None]),
    ],
)
def test_which_of_two_dated_sources_gives_way(claim, about, later, reasons):
    readings = [dated((2020, 1, 1), supports=0.99), dated(later, refutes=0.99)]
    found = selection.giving_way(parsed(claim), about, readings)
    assert [found.get(reading.passage_id) for reading in readings] == reasons


@pytest.mark.parametrize(
    ("other", "same"),
    [
        ("Carmaker Acme raised prices by 5% in 2020.", True),
        ("Acme raised prices by 15% in 2020.", False),
        ("Acme almost raised prices by 5% in 2020.", False),
        ("Orr denied Acme raised prices by 5% in 2020.", False),
        ("In 2020, Acme raised prices by 5%.", True),
        ("Acme cut prices by 5% in 2020.", False),
        ("Acme never raised prices by 5% in 2020.", False),
        ("Acme raised prices by 5% in Ohio in 2020.", False),
    ],
)
def test_wordings_of_one_claim(other, same):
    assert are_same_claim("Acme raised prices by 5% in 2020.", other, parse) is same


@pytest.mark.parametrize(
    "url",
    [
        "https://amp.a.example/news/1.html",
        "https://a.example/amp/news/1.html",
        "http://www.a.example/news/1.amp.html",
        "https://a.example/news/1.html?outputType=amp",
        "https://a.example/news/1.html?CMP=rss#xtor=1",
    ],
)
def test_addresses_of_one_article(url):
    assert article_key(url) == "a.example/news/1.html"


def test_a_home_page_is_no_article():
    assert article_key("https://a.example/?utm_source=x") is None


@pytest.mark.parametrize(
    "text",
    [
        "Seg, 24 Set 2018 00:00:00 +0000",
        "24. September 2018",
        "24 de setembro de 2018",
        "lundi 24 sept. 2018",
    ],
)
def test_dates_in_other_languages(text):
    assert parse_date(text) == datetime(2018, 9, 24, tzinfo=UTC)


def test_a_comment_on_a_link_is_the_commenters():
    links = (
        '<link href="https://paper.example/a"/><link rel="related" href="https://blog.example/1"/>'
    )
    feed = atom(
        f'<link href="https://blog.example/"/><entry>{links}<content>I doubt it.</content></entry>'
    )
    assert parse_xml_feed(feed, None)[1][0].url == "https://blog.example/1"


def test_a_front_page_is_declined_and_an_article_beside_headlines_is_read():
    teaser = '<div><h2><a href="/{0}">Story {0}</a></h2><p>A boat sank, police say.</p></div>'
    teasers = "".join(map(teaser.format, range(12)))
    with pytest.raises(BadInput, match="list of stories"):
        parse_page(f"<html><body>{teasers}</body></html>", None)
    body = "<div><p>The harbour board voted on Monday to dredge the north channel.</p></div>" * 12
    assert (
        "dredge" in parse_page(f"<html><body><main>{body}</main>{teasers}</body></html>", None).text
    )


def test_a_teaser_in_the_place_of_the_content_is_still_a_teaser():
    entry = '<title>Boat</title><link href="https://a.example/1"/><content>A boat sank.</content>'
    feed = atom(f'<link href="https://a.example/"/><entry>{entry}</entry>')
    assert parse_xml_feed(feed, None)[1][0].partial


def test_a_paywalls_stub_is_partial():
    lead = "The harbour board voted on Monday to dredge the north channel at last. " * 4
    assert parse_page(page(f"{lead} Subscribe to continue."), None).partial


@pytest.mark.parametrize("canonical", ["/en/", "/index.html", "/article.php"])
def test_a_canonical_link_that_every_page_shares_is_ignored(canonical):
    fetched = "https://a.example/article.php?id=7"
    head = f'<link rel="canonical" href="https://a.example{canonical}">'
    assert parse_page(page("A boat sank. " * 30, head), fetched).url == fetched


def test_the_starter_list_is_in_the_languages_that_can_be_read():
    assert {starter.language for starter in starters(["en", "pt"])} == {"en", "pt"}


@pytest.mark.parametrize(
    ("language", "text", "english"),
    [
        ("de", "mehr als 1.200,5 Meter", "more than 1,200.5 metres"),
        (
            "de",
            "am 3. März 2020 rund 2,5 Millionen Euro",
            "am 3 March 2020 about 2.5 million euros",
        ),
        ("fr", "52\u202f300 habitants en 2020, soit 5 %", "52,300 habitants in 2020, soit 5%"),
        ("de", "2 Billionen Euro", "2 trillion euros"),
        ("fr", "en 2020 120 usines", "in 2020 120 usines"),
        ("pt", "3 mil milhões de euros em maio de 2020", "3 billion euros em May 2020"),
    ],
)
def test_foreign_figures(language, text, english):
    assert with_english_figures(text, language) == english


def test_foreign_hearsay_is_neither_evidence_nor_a_claim():
    fact = "Die Brücke in Gullhaven ist 300 m lang."
    text = f"Angeblich hat Gullhaven 9 Häfen. {fact} Hat Gullhaven 5 Türme?"
    assert (as_asserted(text, "de"), as_asserted("", "de")) == (fact, "")
    assert [statement.text for statement in statements.foreign_statements(text, 5)] == [fact]


@pytest.mark.parametrize(
    ("claim", "on_subject", "namesake"),
    [
        ("Der Ardent Staudamm ist eingestürzt.", True, False),
        ("Le barrage d'Ardent s'est effondré.", True, False),
        ("Der Eskdale Stausee ist leer.", False, False),
        ("Bruno Orr nasceu em 1962.", True, True),
    ],
)
def test_the_subject_of_a_foreign_claim(claim, on_subject, namesake):
    text = parsed("The Ardent Dam was built by Ann Orr.")
    assert scope.shares_foreign_subject(claim, text) is on_subject
    assert scope.is_foreign_namesake(claim, text) is namesake


def test_a_profile_names_the_languages_that_it_reads():
    assert unreadable("La tour Eiffel se trouve à Rome.", ("en", "fr")) is None
    assert "only English, French" in unreadable("Москва — столица России.", ("en", "fr"))
