import pytest
from hypothesis import given
from hypothesis import strategies as st

from claimstream.rules.evidence.alignment import align, same_figures
from claimstream.text.periods import periods
from claimstream.text.quantities import quantities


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
        ("more than 40", "40", "differ"),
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
        ("not opened in 1991", "not opened in 1974", None),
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
    ],
)
def test_figures_are_compared(claimed, stated, outcome):
    assert align(f"it was {claimed}", f"we found {stated}").figures == outcome


def test_the_claims_figure_takes_the_place_of_its_counterpart():
    aligned = align("It killed 9 people.", "The fire burned 3 barns and killed 12 people.")
    assert aligned.text == "The fire burned 3 barns and killed 9 people."


def test_a_figure_that_the_passage_also_gives_is_left_to_the_model():
    assert align("He wrote 7 novels as Ash.", "He wrote 54 novels, seven as Ash.").figures is None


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
