import pytest
from hypothesis import given
from hypothesis import strategies as st

from claimstream.text import parsed as parsing
from claimstream.text.dates import periods
from claimstream.text.numbers.quantities import quantities
from tests.support.evidence import question, read
from tests.support.prose import parsed


def compared(claim, text):
    """The audit of the claim's figures: "differ" if any does, "agree" if all do, or else None."""
    audits = [found for found in question(claim, text).audits if found.detail.kind != "name"]
    outcomes = {found.stated[0].agreement if found.stated else "unclear" for found in audits}
    return "differ" if "differs" in outcomes else "agree" if outcomes == {"agrees"} else None


def same_figures(first, other):
    return parsing.same_figures(parsed(first), parsed(other))


@pytest.mark.parametrize(
    ("claimed", "stated", "outcome"),
    [
        ("12 turbines", "twelve turbines", "agree"),
        ("25 years", "twenty-five years", "agree"),
        ("5%", "5.2 per cent", "agree"),
        ("5%", "15%", "differ"),
        ("5%", "5 percentage points", None),
        ("about 2%", "1.8%", "agree"),
        ("about 50,000", "70,000", "differ"),
        ("nearly 100 homes", "97 homes", "agree"),
        ("more than 12.5 crore", "175 million", "agree"),
        ("more than 40", "40", None),
        ("at least 40", "40", "agree"),
        ("less than $1bn", "$240 million", "agree"),
        ("$240 billion", "$240 million", "differ"),
        ("$5 million", "€5 million", None),
        ("5,120,000 people", "5 million people", None),
        ("55 people", "more than 50 people", None),
        ("45 people", "more than 50 people", "differ"),
        ("between 5 and 7 million", "6.1 million", "agree"),
        ("700,000", "between 500,000 and 1 million", None),
        ("$5 million", "$3 million to $6 million", None),
        ("$5 million", "$1bn", "differ"),
        ("$2.5B", "$2,500 million", "agree"),
        ("500,000", "half a million", "agree"),
        ("250,000", "a quarter of a million", "agree"),
        ("250", "two hundred and fifty", "agree"),
        ("2,500,000", "two and a half million", "agree"),
        ("52,300", "52 300", "agree"),
        ("just over 50%", "46%", "differ"),
        ("not more than 50 m", "40 m", "agree"),
        ("over 10 years", "10 years", "agree"),
        ("warmer by 1.1°C", "warmer by 2°F", "agree"),
        ("in 2000", "in 1999-00", None),
        ("one in four", "25%", "agree"),
        ("two-thirds of voters", "40% of voters", "differ"),
        ("1.2 kilometres", "1,200 metres", "agree"),
        ("1.2 miles", "1,200 metres", "differ"),
        ("104 °F", "40 °C", "agree"),
        ("-5 °C", "5 °C", "differ"),
        ("3 kg", "3 km", None),
        ("in the 1970s", "in 1974", "agree"),
        ("before 1960", "in 1974", "differ"),
        ("in June 2007", "on 6 June 2007", "agree"),
        ("on June 7, 2007", "on 2007-06-06", "differ"),
        ("on 6 June 2007", "in 2007", None),
        ("in the 19th century", "in 1868", "agree"),
        ("a vote of 154 to 43", "a vote of 134 to 63", "differ"),
        ("by 14 votes to 3", "by 14 to 3", "agree"),
        ("a vote of 43 to 154", "a vote of 63 to 134", "differ"),
        ("a 3-1 win", "a 1-3 defeat", "agree"),
        ("between 80 and 100 metres", "84, 91 and 97 metres", "agree"),
        ("between 90 and 100 metres", "84, 91 and 97 metres", None),
        ("Rovers 4-0", "Rovers 3-1", "differ"),
        ("10 to 20 people", "15 people", "agree"),
        ("1500 nurses", "1,500 nurses", "agree"),
        ("1500 nurses", "1,900 nurses", "differ"),
        ("1500 km long", "1,900 km", "differ"),
        ("9 million people", "5m people", "differ"),
        ("5 metres high", "5m high", "agree"),
        *[("$45 million", sum, "agree") for sum in ("$45MM", "$45m", "$45 M", "$45mn", "$45 mln")],
        *[("45 million fans", f"45{m} fans", "agree") for m in ("M", "MM", "m", " mil", "mn")],
        ("45 millimetres wide", "45mm wide", "agree"),
    ],
)
def test_figures_are_compared(claimed, stated, outcome):
    assert compared(f"it was {claimed}", f"we found {stated}") == outcome


@pytest.mark.parametrize(
    ("claimed", "stated", "outcome"),
    [
        ("rose by 50%", "rose from 4% to 6%", "agree"),
        ("rose 50%", "rose to 6% from 4%", "agree"),
        ("rose by 2 percentage points", "rose from 4% to 6%", "agree"),
        ("rose by 2%", "rose from 4% to 6%", None),
        ("rose by 200%", "rose from 4% to 6%", "differ"),
        ("fell by 25%", "fell from 8,000 in 2019 to 6,000 in 2020", "agree"),
        ("rose to 6%", "rose from 4% to 6%", "agree"),
        ("rose to 9%", "rose from 4% to 6%", "differ"),
    ],
)
def test_a_change_is_compared_with_the_size_of_the_sources(claimed, stated, outcome):
    assert compared(f"Crime {claimed}.", f"Crime {stated}.") == outcome


def test_a_differing_figure_is_given_with_the_sources_words():
    found = read("It killed 9 people.", "The fire killed twelve people.").correction
    assert (found.start, found.end, found.source_says) == (10, 11, "twelve")


def test_a_differing_figure_is_set_against_its_counterpart():
    found = read("It killed 9 people.", "The fire burned 3 barns and killed 12 people.")
    assert found.correction.source_says == "12"


@pytest.mark.parametrize(
    ("claim", "text", "shown"),
    [
        ("It killed 12 people.", "It hit 3 barns and killed twelve people.", "killed 12 people."),
        ("It is 1.2 km long.", "It is 1,200 metres long.", "It is 1.2 km long."),
        ("Crime rose by 50%.", "Crime rose from 4% to 6%.", "Crime rose by 50%."),
        ("It killed 9 people.", "It killed 12 people.", "It killed 12 people."),
    ],
)
def test_the_claims_figure_takes_the_place_of_a_counterpart_that_agrees(claim, text, shown):
    assert question(claim, text).pair.premise.endswith(shown)


def test_a_figure_that_the_passage_also_gives_is_left_to_the_model():
    both = "He wrote 7 novels as Ash.", "He wrote 54 novels, seven as Ash."
    assert read(*both).side == "supports"
    both = "He wrote 7 novels.", "He wrote 54 novels, seven as Ash."
    assert read(*both, wrong="7", rival="54").side == "refutes"


@pytest.mark.parametrize("text", ["It was not opened in 1974.", "It was opened in 1974."])
def test_another_figure_does_not_contradict_a_denial(text):
    found = read("It was not opened in 1991.", text)
    assert found.correction is None and found.side != "refutes"


@pytest.mark.parametrize(
    "text",
    ["Apollo 11 has landed", "COVID-19 spread", "no one came", "at 10:30", "on July 20", "in 1974"],
)
def test_names_times_and_dates_are_not_amounts(text):
    assert quantities(text) == []


def test_sameness_is_stricter_than_agreement():
    assert same_figures("rose 5% in 2023", "in 2023, up by five percent")
    assert not same_figures("more than 5%", "6%")
    assert not same_figures("rose 5%", "rose 5% in 2023")


PIECES = (
    "0 00 7 31 1,000 0000 1974 2014–15 9.9 - $ % in of to and a half million June th century km"
)


@given(
    st.lists(st.sampled_from([*PIECES.split(), " ", " ", "9" * 400, ".", "MİLLİON"])).map("".join)
)
def test_any_jumble_gives_ordered_ranges(text):
    assert all(figure.low <= figure.high for figure in quantities(text) + periods(text))
