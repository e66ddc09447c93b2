import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from claimstream.errors import BadInput
from claimstream.rules.lookup import attributes, values
from claimstream.rules.lookup.trust import Witness, agree
from claimstream.text.entities import mentions
from tests.support.prose import parse


def read(text, attribute="weight in grams", entity="Raspberry Pi 5", title=""):
    found = values.extract(entity, attributes.parse(attribute), title, text, parse)
    return found and found.value


@pytest.mark.parametrize(
    ("entity", "text", "likeness"),
    [
        ("Raspberry Pi 5", "the Pi 5 is", "same"),
        ("Raspberry Pi 5", "the Rasberry Pi5 is", "same"),
        ("raspberry pi 5", "Raspberry Pi 5 Review And Benchmarks", "same"),
        ("Raspberry Pi 5", "the Raspberry Pi 4 is", "near miss"),
        ("Raspberry Pi 5", "the Raspberry Pi 500 is", "near miss"),
        ("Raspberry Pi 5", "the Raspberry Pi 5 Pro is", "near miss"),
        ("Raspberry Pi 5", "the Raspberry Pi is", "vague"),
        ("iPhone 15", "the Apple iPhone 15 is", "same"),
        ("Austria", "in Australia there", "other"),
        ("Sudan", "in South Sudan there", "near miss"),
        ("Mexico", "in Mexico City there", "near miss"),
        ("Nile", "Blue Nile", "near miss"),
        ("Michigan", "Lake Michigan", "unsure"),
        ("Mount Kenya", "in Kenya there", "unsure"),
        ("Eiffel Tower", "the Eiffel Bridge is", "near miss"),
    ],
)
def test_a_near_miss_is_not_the_entity(entity, text, likeness):
    assert [mention.likeness for mention in mentions(entity, text)] == [likeness]


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("The Pi 5 weighs 0.046 kg.", 46),
        ("The Pi 5 weighs 0,046 kg.", 46),
        ("The Pi 5 weighs 1,5 kg.", 1500),
        ("The Pi 5 weighs 1 lb 2 oz.", pytest.approx(510.3, abs=0.1)),
        ("The Pi 4 weighs 40 g, against 46 g for the Pi 5.", 46),
        ("The Pi 5 is 6 g heavier than the Pi 4.", None),
        ("The Pi 5 weighs less than 100 g.", None),
        ("The Pi 5 weighs 40-50 g.", None),
        ("The Pi 5 has a shipping weight of 90 g.", None),
        ("It is false that the Pi 5 weighs 900 g.", None),
        ("The Pi 5 has no 5G modem.", None),
    ],
)
def test_reading_a_weight(text, value):
    assert read(text) == value


def test_a_year_is_exact_and_a_unit_need_not_be_named():
    assert read("The Orrel Dam opened in 1961.", "year opened", "Orrel Dam") == 1961
    assert read("Length: 300 m\nHeight: 90 m", "height", "Orrel Dam", "Orrel Dam") == 90
    years = [Witness(year, "calendar year") for year in (1961, 1962)]
    assert agree(years)[0].independent_sources == 1


@pytest.mark.parametrize(
    ("attribute", "text", "value"),
    [
        ("boiling point", "Melting point: 1538 °C\nBoiling point: 2862 °C", 2862),
        ("boiling point", "It boils at –196 °C.", -196),
        ("boiling point", "It boils at minus 196 degrees Celsius.", -196),
        ("height", "Elevation: 5 m\nHeight: 828 m", 828),
        ("height", "It was 312 metres tall when it opened. It is now 330 metres tall.", 330),
        ("year opened", "It was built from 1933 and opened in 1937.", 1937),
        (
            "population",
            "In 1801 it had 546,856 people. In 2020 it had 2,100,000 people.",
            2_100_000,
        ),
        ("mass", "Its mass is 5.97×10^24 kg.", 5.97e24),
        ("price in dollars", "It costs $1,129 CAD.", None),
    ],
)
def test_reading_the_right_one_of_several(attribute, text, value):
    assert read(text, attribute, "Orrel", "Orrel") == value


@pytest.mark.parametrize(
    ("title", "text"),
    [
        ("", "The Orrel case costs $10."),
        ("", "A fan for the Orrel sells for $10."),
        ("", "Orrel's carrying strap is priced at $10."),
        ("Orrel", "The carrying strap costs $10."),
        ("Orrel, Texas", "Orrel costs $10."),
    ],
)
def test_what_may_be_of_a_part_or_a_namesake_is_never_trusted(title, text):
    found = values.extract("Orrel", attributes.parse("price"), title, text, parse)
    witness = Witness(found.value, found.unit, explicit=found.explicit)
    assert agree([witness] * 9)[0].trust_score < 0.5


def test_an_unknown_unit_is_refused():
    with pytest.raises(BadInput, match="blips"):
        attributes.parse("weight in blips")


def test_trust_needs_independent_sources_that_agree():
    def trust(*pairs):
        witnesses = [Witness(value, "g", f"https://{site}.example/") for value, site in pairs]
        return agree(witnesses)[0].trust_score

    one = trust((46, "a"))
    assert trust((46, "a"), (46, "a"), (46, "a")) == one < 0.5
    assert trust((46, "a"), (90, "b"), (200, "c")) < one
    assert 0.7 < trust((46, "a"), (46.5, "b")) < trust((46, "a"), (46, "b"))
    assert trust((46, "a"), (46, "b"), (46, "c")) > 0.85


PIECES = "0|1|5|9|,|.|-|$|%|(|)|:|Pi|kg|m|in|ft|million|a| |\n"


@given(st.lists(st.sampled_from(PIECES.split("|"))), st.text(max_size=20))
def test_no_text_crashes_it(pieces, noise):
    for attribute in ("weight", "price in dollars", "population", "sweetness"):
        value = read(noise + "".join(pieces), attribute, title="Pi 5")
        assert value is None or math.isfinite(value)
