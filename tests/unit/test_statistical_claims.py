"""Claims that are settled by a sum on a table. All the figures are made up."""

from datetime import date

import pytest

from claimstream.ingestors.statistics.reading import read_table
from claimstream.models import linear
from claimstream.rules.statistics.answer import Found, answer
from claimstream.rules.verdict.finding import decide
from claimstream.schemas.documents import Passage
from claimstream.schemas.dossiers import Dossier
from claimstream.schemas.statistics import TableOptions
from tests.support.evidence import match
from tests.support.prose import parse, parsed

TODAY = date(2024, 3, 1)
MONTHS = "\n".join(f"2023-{month:02},{13 - month}" for month in range(1, 13))
TABLES = {
    "Wheat exports by country (million tonnes)": "Country,2018,2019,2020,2021,2022,2023\n"
    "Peru,9,10,4,6,7,8\nChile,3,3,5,5,5,2\nKenya,1,2,3,4,5,12",
    "Peru inflation rate (%)": f"Month,Rate\n{MONTHS}",
    "Youth unemployment in Chile (%)": "Year,Total,Female\n2021,20,30\n2022,15,25\n2023,10,20",
    "Homicides in the towns of Orrowmere": "Town,2022,2023\nGullhaven,4,9\nSkerrin,5,3\nOrrel,1,1",
    "Sea temperature in Chile (°C)": "Year,Mean\n2022,14.2\n2023,15.1",
    "Peru long-term migration": "Year,Arrivals,Net migration\n2022,900,400\n2023,800,300",
    "Chile crime per 100,000 people": "Year,Robbery rate,Fraud rate\n2022,50,9\n2023,60,8",
    "Life expectancy (years)": "Country,2000,2020\nPeru,70.1,76.4\nChile,77,80",
}


def reading(claim, tables=TABLES, **options):
    found = [
        Found(
            measure,
            Passage(
                passage_id=1, document_id=title, url=None, source=None, title=title,
                published_at=None, text=measure.line,
            ),
        )
        for title, text in tables.items()
        for measure in read_table(text.encode(), TableOptions(title=title, **options)).measures
    ]  # fmt: skip
    return answer(parsed(claim), TODAY, TODAY, found, parse)


@pytest.mark.parametrize(
    ("stance", "claim"),
    [
        ("supports", "Peru exported 8 million tonnes of wheat last year."),
        ("refutes", "Peru exported 8,000 tonnes of wheat last year."),
        ("supports", "Kenya's wheat exports have more than tripled since 2020."),
        ("refutes", "Chile's wheat exports rose by a third between 2020 and 2023."),
        ("supports", "Kenya's wheat exports have risen every year since 2018."),
        ("refutes", "Peru's wheat exports have risen for five years in a row."),
        ("supports", "Kenya overtook Peru in wheat exports in 2023."),
        ("supports", "Peru exported four times as much wheat as Chile in 2023."),
        ("refutes", "Chile was the world's largest exporter of wheat in 2023."),
        ("neutral", "Kenya was the world's largest exporter of wheat in 2023."),
        ("neutral", "Kenya's wheat exports hit a record high in 2023."),
        (None, "Peru's wheat imports were 8 million tonnes in 2023."),
        ("neutral", "Peru's wheat exports per head doubled between 2020 and 2023."),
        ("neutral", "Peru's wheat exports fell in 2020 because of a drought."),
        (None, "Peru's wheat exports will reach 9 million tonnes in 2025."),
        (None, "Bolivia exported 8 million tonnes of wheat in 2023."),
        (None, "Wheat exports were 8 million tonnes in 2023."),
        ("supports", "Inflation in Peru hit 12% in 2023."),
        ("refutes", "Inflation in Peru averaged 12% in 2023."),
        ("supports", "Prices in Peru rose by 6.5% in 2023."),
        ("supports", "Peruvian inflation is now 1%."),
        ("supports", "Inflation in Peru is the lowest since March 2023."),
        ("refutes", "Peru's inflation never went above 10% in 2023."),
        ("neutral", "Food inflation in Peru was 3% in June 2023."),
        ("supports", "Youth unemployment in Chile fell by 5 percentage points in 2023."),
        ("supports", "Youth unemployment in Chile has halved since 2021."),
        ("refutes", "Unemployment among young women in Chile was 10% in 2023."),
        (None, "Unemployment in Chile was 8% in 2023."),
        ("supports", "Life expectancy in Peru rose by more than six years between 2000 and 2020."),
        ("refutes", "Life expectancy in Chile was 72 in 2020."),
        ("supports", "The sea temperature in Chile was 15.1°C in 2023."),
        ("supports", "Net migration to Peru fell by a quarter in 2023."),
        ("supports", "Chile's robbery rate was 60 per 100,000 people in 2023."),
        (None, "Chile had 60 robberies in 2023."),
        ("supports", "Chile had a tenth of its young people out of work in 2023."),
        ("neutral", "Peru exported half of its wheat in 2023."),
        ("supports", "Chile exported 0.3 times as much wheat as Peru in 2019."),
        ("supports", "Gullhaven had more murders than Skerrin in 2023."),
        ("refutes", "Skerrin had the most homicides of any town in Orrowmere in 2023."),
    ],
)
def test_a_claim_gets_its_table_s_answer(stance, claim):
    found = reading(claim)
    assert (found and found.evidence.stance) == stance, found


def test_a_claim_on_another_subject_is_shown_no_table():
    assert reading("The Skerrin Bridge is 900 metres long.") is None


def test_a_refutation_has_its_cells_its_working_and_its_correction():
    claim = "Peru exported 11 million tonnes of wheat in 2023."
    found = reading(claim)
    assert found.evidence.quote == "Peru, 2023: 8 (million tonnes)"
    assert found.evidence.working == "It was 8 million tonnes in 2023."
    assert claim[found.correction.start : found.correction.end] == "11 million tonnes"
    assert [point.period for point in found.evidence.series[0].points if point.marked] == ["2023"]


def test_a_fact_check_that_contradicts_the_table_makes_the_verdict_mixed():
    claim = "Peru exported 8 million tonnes of wheat in 2023."
    alone = Dossier(claim=claim, table=reading(claim))
    rated = alone.model_copy(update={"matches": [match(claim, "False", "same")]})
    verdicts = [
        decide(claim, dossier, linear.load("verdict")).verdict for dossier in (alone, rated)
    ]
    assert verdicts == ["supported", "mixed"]


def test_a_start_in_a_trough_is_cherry_picked_and_still_true():
    picked = reading("Peru's wheat exports have doubled since 2020.")
    assert picked.evidence.stance == "supports" and picked.is_cherry_picked
    assert "2019 (10 million tonnes)" in picked.evidence.working
    assert not reading("Kenya's wheat exports have risen since 2020.").is_cherry_picked


@pytest.mark.parametrize(
    ("stance", "claim"),
    [
        ("supports", "Peru's inflation rate was above 8% in each of the First 3 months of 2023."),
        # Six years are too few to show a record.
        ("neutral", "Kenya's wheat exports were at a Record high in 2023."),
    ],
)
def test_a_capital_letter_does_not_change_the_answer(stance, claim):
    assert reading(claim).evidence.stance == stance


JOBLESS, PRICES = "Peru unemployment rate (%)", "Peru inflation (%)"
WARMTH = "Global temperature anomaly (°C)"


@pytest.mark.parametrize(
    ("title", "text", "claim"),
    [
        (PRICES, "Year,Rate\n2023,4.7", "Inflation in Peru was {}% in 2023."),
        (JOBLESS, "Year,Modeled ILO estimate\n2023,4.7", "Peru's jobless rate was {}% in 2023."),
        (JOBLESS, "Year,Age,Rate\n2023,Y15-74,4.7", "Peru's jobless rate was {}% in 2023."),
        (WARMTH, "Year,Mean\n2023,4.7", "The global temperature anomaly was {}°C in 2023."),
    ],
)
def test_a_series_with_another_definition_supports_and_does_not_refute(title, text, claim):
    same, other = (reading(claim.format(figure), {title: text}).evidence for figure in (4.7, 7))
    assert (same.stance, other.stance) == ("supports", "neutral")
    assert other.working.startswith("It was 4.7") and " But " in other.working


def test_fractions_under_a_per_cent_sign_do_not_refute_their_percentage():
    tables = {JOBLESS: "Year,Rate\n2022,0.08\n2023,0.074"}
    claims = (f"Peru's jobless rate was {figure}% in 2023." for figure in (7.4, 12))
    assert [reading(claim, tables).evidence.stance for claim in claims] == ["neutral", "refutes"]


def test_a_table_can_be_marked_as_never_refuting():
    claim = "Chile's wheat exports rose by a third between 2020 and 2023."
    assert reading(claim, supports_only=True).evidence.stance == "neutral"


def test_a_year_s_inflation_is_refuted_if_it_is_neither_the_mean_nor_december_s():
    stances = [reading(f"Inflation in Peru was {n}% in 2023.").evidence.stance for n in (1, 20)]
    assert stances == ["neutral", "refutes"]


def test_an_estimate_does_not_stop_the_official_series_from_refuting():
    tables = {JOBLESS: "Year,Rate\n2023,5.3", "Peru unemployment (%)": "Year,Modelled\n2023,3.1"}
    assert reading("Peru's jobless rate was 9% in 2023.", tables).evidence.stance == "refutes"


def test_billions_are_more_than_millions():
    tables = {"Peru tourism revenue": "Year,Revenue\n2022,$950m\n2023,$1.2bn"}
    assert reading("Peru's tourism revenue rose in 2023.", tables).evidence.stance == "supports"


@pytest.mark.parametrize("words", ["Peru", "Both sexes"])
def test_a_claim_need_not_repeat_a_label_that_narrows_nothing(words):
    table = f"Year,Vacancies - {words} - Private,Vacancies - {words} - Public\n2023,600,40"
    found = reading("Peru had 600 private vacancies in 2023.", {"Peru vacancies": table})
    assert found.evidence.stance == "supports"


@pytest.mark.parametrize(
    ("heading", "said", "stance"),
    [
        ("Nurses 1000", "3.6 million", "neutral"),
        ("Nurses (10^3)", "3.6 million", "neutral"),
        ("Nurses 1000", "5 million", "refutes"),
        ("Nurses", "3.6 million", "refutes"),
    ],
)
def test_a_heading_that_may_mean_thousands_refutes_no_claim_that_fits_them(heading, said, stance):
    found = reading(
        f"Peru had {said} nurses in 2023.", {"Peru nurses": f"Year,{heading}\n2023,3605"}
    )
    assert found.evidence.stance == stance


MONTHLY = [4] * 12 + [9] * 12 + [8, 8, 7, 7, 6, 6, 6, 5, 5, 5, 3.5, 3.6, 3.6, 3.6]
OFFICIAL = {
    "Peru unemployment rate (%)": "Month,Rate\n"
    + "\n".join(f"{2021 + n // 12}-{n % 12 + 1:02},{rate}" for n, rate in enumerate(MONTHLY)),
    "Chile unemployment rate (%)": "Year,Rate\n2020,6.1\n2021,8.5\n2022,8.5\n2023,9",
    "Chile budget deficit (% of GDP)": "Year,Value\n2021,-2\n2022,-3\n2023,-5",
    "Chile real GDP ($ billion)": "Year,Value\n2020,100\n2021,105\n2022,110\n2023,116",
    "Population by country": "Country,2022,2023\nGeorgia,3,3\nPeru,33,34\nChile,19,19",
}


@pytest.mark.parametrize(
    ("claim", "rest"),
    [
        ("Peru has had 12 straight months of unemployment at 3.5 percent or higher.", []),
        (
            "Peru's unemployment has stayed below 8% for 12 months, the longest stretch in years.",
            ["the longest stretch in years"],
        ),
        (
            "Peru's unemployment is 3.6%, and 2 million people have left the country.",
            ["2 million people have left the country"],
        ),
    ],
)
def test_the_clause_that_a_table_can_settle_is_settled(claim, rest):
    table = reading(claim, OFFICIAL)
    finding = decide(claim, Dossier(claim=claim, table=table), linear.load("verdict"))
    assert [claim[run.start : run.end] for run in finding.unsupported] == rest
    assert finding.verdict == ("unverified" if rest else "supported")


def test_a_part_is_refuted_only_if_the_rest_cannot_qualify_it():
    coordinated = "Peru's unemployment is 20%, and 2 million people have left the country."
    assert reading(coordinated, OFFICIAL).evidence.stance == "refutes"
    for rest in (", according to its own count of those who gave up.", ". That counts students."):
        assert reading(f"Peru's unemployment is 20%{rest}", OFFICIAL).evidence.stance == "neutral"


def test_an_unsettled_claim_is_shown_its_series_as_it_stood_then():
    claim = "For the first time in living memory, unemployment in Peru was above 8% in June 2022."
    evidence = reading(claim, OFFICIAL).evidence
    assert evidence.working.startswith("It was 9% in June 2022. It had been above 8% for 6 months.")
    assert "2023" not in evidence.working


@pytest.mark.parametrize(
    "claim",
    [
        "The airline's order for 40 jets will cost 12% more in Peru.",
        "Unemployment in Gullhaven may be as high as 40%.",
        "Peru's unemployment office opened in 1974.",
        "Unemployment in Peru was a shocking 9% in 1950.",
        "Georgia is the eighth most populous state.",
    ],
)
def test_no_table_is_shown_where_it_has_no_bearing(claim):
    assert reading(claim, OFFICIAL) is None


@pytest.mark.parametrize(
    "claim",
    [
        "Chile's economy grew by 5% a year between 2020 and 2023.",
        "Unemployment in Chile hit 10% in 2021.",
        "Chile's budget deficit was 5% of GDP in 2023.",
        "Chile's budget deficit as a share of GDP rose in 2023.",
        "Unemployment in Chile has risen every year since 2020.",
        "Unemployment in Peru is at a two-year low.",
    ],
)
def test_a_claim_that_may_well_be_true_is_not_refuted(claim):
    found = reading(claim, OFFICIAL)
    assert found is None or found.evidence.stance != "refutes"
