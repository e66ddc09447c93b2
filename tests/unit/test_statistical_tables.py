"""Tables in the shapes in which offices publish them."""

import io
import zipfile

import pytest

from claimstream.errors import BadInput
from claimstream.ingestors.statistics.reading import read_table
from claimstream.ingestors.statistics.sources import starters
from claimstream.schemas.statistics import TableOptions


def read(data, title="Ferry passengers", **options):
    data = data if isinstance(data, bytes) else data.encode()
    return read_table(data, TableOptions(title=title, **options))


def cells(table):
    return {
        (measure.label, str(measure.unit), series.place.key, str(period)): value
        for measure in table.measures
        for series in measure.series
        for period, value in series.cells.items()
    }


@pytest.mark.parametrize(
    "text",
    [
        "Country,Year,Value\nPeru,2020,1200.5\nPeru,2021,1300\nChile,2020,7\nChile,2021,..\n",
        'Source,Office\n\nName,Code,2020,2021\n"Peru, Rep.",PER,"1,200.5",1300\nChile,CHL,7,\nNote',
        "Land;2020;2021 (p)\r\nPeru;1.200,5;1.300\r\nChile;7;-\r\n",
        "freq,sex,geo\\TIME_PERIOD\t2020 \t2021 \nA,T,PE\t1200.5 b\t1300 \nA,T,CL\t7 \t: c\n",
        "2020,2021,Country\n1200.5,1300,Peru\n7,,Chile\n",
        "Country,Year,Value\n,,people\nPeru,2020,1200.5\nPERU.,2021,1300\nChile,2020,7\n",
        "DATE,Peru,Chile\n2020-01-01,1200.5,7\n2021-01-01,1300,.\n",
        "Ferries\nGeography,,\n,2020,2021\nPeru,1 200.5,1300*\nChile,7,[x]\n",
        "REF_AREA,TIME_PERIOD,OBS_VALUE,OBS_STATUS\nPER,2020,1200.5,A\nPER,2021,1300,E\nCHL,2020,7,",
    ],
)
def test_one_table_in_many_shapes(text):
    assert cells(read(text)) == {
        ("", "", "peru", "2020"): 1200.5,
        ("", "", "peru", "2021"): 1300,
        ("", "", "chile", "2020"): 7,
    }


@pytest.mark.parametrize(
    ("text", "periods"),
    [
        ("Title,Ferries\n2020,1\n2020 Q1,2\n2020 JAN,3", ["2020", "Q1 2020", "January 2020"]),
        ("Date,N\n01/02/2020,1\n01/03/2020,2", ["February 2020", "March 2020"]),
        ("Date,N\n2/1/2020,1\n3/1/2020,2", ["February 2020", "March 2020"]),
        ("Date,N\n2020-03-31,1\n2020-06-30,2", ["Q1 2020", "Q2 2020"]),
        ("Year,N\n2011-12,1\n2012-13,2", ["2011/12", "2012/13"]),
        ("Month,N\n2011-12,1\n2012-01,2", ["December 2011", "January 2012"]),
        ("Year,Jan,Feb\n2020,1,2", ["January 2020", "February 2020"]),
        ("Year,Month,N\n2020,1,5\n2020,2,6", ["January 2020", "February 2020"]),
        ("Year,Quarter,N\n2020,1,5\n2020,2,6", ["Q1 2020", "Q2 2020"]),
    ],
)
def test_periods(text, periods):
    assert [key[-1] for key in cells(read(text))] == periods


@pytest.mark.parametrize(
    ("title", "column", "cell", "unit"),
    [
        ("Catch (thousands; rates in %)", "landed", "5", "thousands"),
        ("Catch (thousands; rates in %)", "landed_percent", "5", "%"),
        ("Revenue", "Revenue £m", "5", "£ millions"),
        ("Catch (million tonnes)", "Value", "5", "million tonnes"),
        ("Wrecks per 100,000 voyages", "Rate", "5", ""),
        ("Life expectancy (years)", "Value", "5", "years"),
        ("Turnout", "Value", "5%", "%"),
    ],
)
def test_units(title, column, cell, unit):
    (measure,) = read(f"Year,{column}\n2020,{cell}\n2021,{cell}", title).measures
    assert str(measure.unit) == unit


def test_a_zip_is_read_by_its_largest_table():
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as files:
        files.writestr("about.csv", "a,b")
        files.writestr("data.csv", "Year,N\n2020,1\n2021,2")
    assert list(cells(read(archive.getvalue())).values()) == [1, 2]


def test_indents_tell_parts_from_their_sums():
    table = read("Area,2020,2021\nNorth,3,3\n.Gullhaven,1,1\n.Skerrin,2,2")
    assert [series.place.kind for series in table.measures[0].series] == ["group", "part", "part"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Year,N\n2020,1\n2021,2\n2022,lots of them", "row 4: “lots of them” is not a number"),
        ("Year,N\n2020,1\n20x1,2\n2022,3", "row 3: “20x1” is not a period"),
        ("Year,N\n2020,1\n2021,2,3\n2022,3", "row 3 has more cells"),
        ("Year,N\n2020,1\n2021,2\n2020,3\n2021,4", "rows 2 and 4 give different values"),
        ("Name,N\nPeru,1", "--period-column"),
        ("Year,Release date,N\n2020,2021-03-01,1", "both Year and Release date"),
        ("Year;N\n2020;1.234\n2021;2.345", "--decimal"),
        ("Date,N\n2020-01-01,1\n2020-01-02,2", "export it by the month"),
        ("<html><table>", "CSV, TSV or XLSX"),
        ("PK\x03\x04 broken", "damaged"),
        ("", "empty"),
    ],
)
def test_a_refusal_names_its_cause(text, cause):
    with pytest.raises(BadInput, match=cause):
        read(text)


def test_options_settle_what_is_ambiguous():
    assert list(cells(read("Year;N\n2020;1.234", decimal=",")).values()) == [1234]
    table = read("Year,Release date,N\n2020,2021-03-01,1", period_column="year")
    assert [key[-1] for key in cells(table)] == ["2020"]


def test_each_starter_has_its_own_title():
    assert len({options.title for options in starters().values()}) == len(starters()) > 0
