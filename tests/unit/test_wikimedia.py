"""What is made of Wikidata's statements and Wikipedia's extracts."""

import pytest

from claimstream.rules.evidence.queries import topics
from claimstream.schemas.fields import is_contact
from claimstream.search import wikidata, wikipedia
from claimstream.text.numbers.measures import measures
from claimstream.text.numbers.quantities import quantities
from tests.support.prose import parsed

NAMES = ["Ann", "Bob", "Cy", "Di", "Ed", "Flo", "Gus", "Hal", "Ivy"]
LABELS = {f"Q{number}": name for number, name in enumerate(NAMES, 1)}
UNKNOWN = {"snaktype": "somevalue"}


def day(text, calendar="Q1985727"):
    precision = {4: 9, 10: 11}[len(text)]
    time = f"+{text}{'-00-00' * (precision == 9)}T00:00:00Z"
    return {"time": time, "precision": precision, "calendarmodel": f"http://w/{calendar}"}


def said(value, rank="normal", **qualifiers):
    def snak(given):
        return given if given is UNKNOWN else {"datavalue": {"value": given}}

    value = {"amount": f"+{value}", "unit": "1"} if isinstance(value, int) else value
    listed = {name: [snak(given)] for name, given in qualifiers.items()}
    return {"rank": rank, "mainsnak": snak(value), "qualifiers": listed}


def person(number):
    return {"id": f"Q{number}"}


PAST = [said(person(n), P580=day(f"199{n}"), P582=day(f"199{n + 1}")) for n in range(1, 6)]


@pytest.mark.parametrize(
    ("given", "written"),
    [
        (
            [said(2755, P585=day("2016")), said(1105, P585=day("2016"), P518=person(1))],
            ["X was 2,755 in 2016."],
        ),
        ([said(1105, "preferred", P518=person(1))], []),
        (
            [said(person(1), "preferred", P582=day("2017")), said(person(2), P580=day("2017"))],
            ["X was Ann until 2017.", "X is Bob."],
        ),
        (
            [said(n, P585=day(f"2017-0{n}-01")) for n in range(1, 6)] + [said(9, P585=day("2010"))],
            ["X was 5 in 2017.", "X was 9 in 2010."],
        ),
        ([said(person(1), P582=UNKNOWN), said(person(2))], ["X was once Ann.", "X is Bob."]),
        ([said(person(n)) for n in (1, 2)], ["X is Ann and Bob."]),
        (
            [said(person(n)) for n in range(1, 10)],
            ["X includes Ann, Bob, Cy, Di, Ed, Flo, Gus, Hal, among others."],
        ),
        ([said(day("1450"), P1480={"id": "Q5727902"})], ["X is about 1450."]),
        ([said(day("1642-12-25", "Q1985786")), said(day("1643-01-04"))], ["X is 4 January 1643."]),
        ([said({"amount": "+5000", "unit": "http://w/Q25224"})], ["X is £5,000."]),
    ],
)
def test_a_sentence_says_no_more_than_its_statements(given, written):
    assert list(wikidata.sentences("X", given, LABELS)) == written


def test_whoever_holds_a_post_now_is_not_crowded_out_by_those_before():
    *_, last = wikidata.sentences("X", [*PAST, said(person(6), P580=day("1996"))], LABELS)
    assert last == "X is Flo."


@pytest.mark.parametrize(
    "name", ["Johnson & Johnson", "AT&T", "C++", "J. K. Rowling", "Washington, D.C."]
)
def test_a_name_is_searched_for_as_it_is_written(name):
    assert topics(parsed(f"{name} was in the news in 1990."))[0] == name


def test_an_extract_keeps_its_powers_and_loses_its_appendices():
    text = (
        "Its mass is 5.97×1024 kg, on 1920×1080 screens in the 4×100 m relay.\n"
        "== Quellen ==\n=== Books ===\nWe Never Went There.\n== Orbit ==\nIt is round."
    )
    opening, rest = wikipedia._sections({"extract": text})
    assert opening == "Its mass is 5.97×10^24 kg, on 1920×1080 screens in the 4×100 m relay."
    assert rest == "## Orbit\n\nIt is round."


@pytest.mark.parametrize(("text", "value"), [("5.97×10^24 kg", 5.97e24), ("8+1⁄2 kg", 8.5)])
def test_a_power_or_a_fraction_is_one_figure(text, value):
    ((figure,), (measure,)) = quantities(f"It weighs {text}."), measures(f"It weighs {text}.")
    assert figure.low < value < figure.high < 1.05 * value and measure.value == pytest.approx(value)


def test_a_contact_is_what_wikimedia_counts_as_one():
    assert all(map(is_contact, ["desk@a.example", "Desk, https://a.example/us", "User:Desk"]))
    assert not any(map(is_contact, ["a.example/me", "The Desk", "a@b.example\r\nX: y"]))
