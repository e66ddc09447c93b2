"""Workbooks, wherever a CSV is taken."""

from datetime import date

import pytest

from claimstream.errors import BadInput
from claimstream.ingestors.rows.records import read_claims
from claimstream.ingestors.rows.workbooks import as_csv
from claimstream.ingestors.sources import read_text, read_upload
from claimstream.ingestors.statistics.reading import read_table
from claimstream.schemas.checks import Claim
from claimstream.schemas.statistics import TableOptions
from claimstream.settings import Settings
from tests.support.workbooks import Styled, Xml, workbook


def test_a_batch_with_a_title_gaps_and_days_as_numbers_reads_like_a_clean_one(tmp_path):
    rows = [
        ["Monday's claims"],
        [],
        ["ID", "Claim", "Claim date"],
        [7, 'It is "1,200".', 45292],
        [],
    ]
    (tmp_path / "claims.xlsx").write_bytes(workbook(Claims=rows, Sheet2=[]))
    (row,) = read_claims(read_text(tmp_path / "claims.xlsx"), Claim)
    assert (row.place, row.id) == ("line 4", "7")
    assert row.value == Claim(claim='It is "1,200".', claim_date=date(2024, 1, 1))


async def test_an_uploaded_workbook_gives_a_document_for_each_row():
    data = workbook(Notes=[["title", "text"], ["Pier", "It is long.\nIt is old."]])
    (entry,) = (await read_upload("notes", data, Settings())).entries
    assert (entry.title, entry.text) == ("Pier", "It is long.\nIt is old.")


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (workbook(A=[["text"], ["a"]], B=[["text"], ["b"]]), "the sheets A, B"),
        (workbook(A=[]), "empty"),
        (workbook(A=[["text"]])[:-30], "damaged"),
    ],
    ids=["two sheets", "empty", "cut short"],
)
async def test_a_refusal_names_its_cause(data, cause):
    with pytest.raises(BadInput, match=cause):
        await read_upload("notes.xlsx", data, Settings())


def test_statistics_are_read_from_the_sheet_that_has_them_or_the_one_that_is_named():
    table = [["Date", "Rate"], [45292, 4.5], [45323, 4.75]]
    for sheets, named in (({"About": [["Notes"]]}, None), ({"Old": table[:2]}, "New")):
        read = read_table(workbook(**sheets, New=table), TableOptions(title="Rate", sheet=named))
        cells = read.measures[0].series[0].cells
        assert {str(period): value for period, value in cells.items()} == {
            "January 2024": 4.5,
            "February 2024": 4.75,
        }
    with pytest.raises(BadInput, match="--sheet"):
        read_table(workbook(Old=table, New=table), TableOptions(title="Rate"))


def only_measure(rows, title="Harbour dues"):
    (measure,) = read_table(workbook(Data=rows), TableOptions(title=title)).measures
    return measure


@pytest.mark.parametrize(
    ("stored", "code", "heading", "shown"),
    [
        (0.074, "0.0%", "Rate", "7.4%"),
        (0.074, 10, "Rate (%)", "7.4%"),
        (-0.074, "0.0%;[Red](0.0%)", "Rate", "−7.4%"),
        (7.4, '0.0"%"', "Rate", "7.4%"),
        (7.4, r"0.0\%", "Rate", "7.4%"),
        (0.4, "0.0_%", "Rate (%)", "0.4%"),
        (1200, "[$€-407]#,##0", "Dues", "€1,200"),
        (-1200, '"£"#,##0;("£"#,##0)', "Dues", "−£1,200"),
        (1200, "[$-409]#,##0", "Dues", "1,200"),
        (1_200_000, "#,##0,", "Dues (thousands)", "1.2 million"),
        (1_200_000, '$0.0,,"m"', "Dues", "$1.2 million"),
        (1.2, '"$"0.0" bn"', "Dues", "$1.2 billion"),
        (12, '0" ships"', "Dues", "12"),
    ],
)
def test_a_number_is_read_as_its_format_shows_it(stored, code, heading, shown):
    measure = only_measure([["Year", heading], [2020, Styled(stored, code)]])
    assert [measure.unit.show(value) for value in measure.series[0].cells.values()] == [shown]


def test_rows_have_their_numbers_as_shown_too():
    data = workbook(Notes=[["id", "title", "text"], [7, Styled(0.074, "0.0%"), "It rose."]])
    assert as_csv(data) == "id,title,text\n7,7.4%,It rose.\n"


def test_a_raised_footnote_number_is_no_digit():
    raised = '<r><rPr><vertAlign val="superscript"/></rPr><t>1</t></r>'
    year, figure = (Xml(f"<is><r><t>{text}</t></r>{raised}</is>") for text in (2021, 6450))
    cells = only_measure([["Year", "N"], [2020, figure], [year, 7]]).series[0].cells
    assert {str(period): value for period, value in cells.items()} == {"2020": 6450, "2021": 7}


def test_a_hidden_sheet_is_read_only_when_it_is_named():
    seen, unseen = ([["Year", "N"], [2020, value]] for value in (1, 2))
    data = workbook(hidden=["Old"], Old=unseen, New=seen)
    assert as_csv(data) == "Year,N\n2020,1\n"
    for sheet, value in ((None, 1), ("Old", 2)):
        (measure,) = read_table(data, TableOptions(title="Dues", sheet=sheet)).measures
        assert list(measure.series[0].cells.values()) == [value]


@pytest.mark.parametrize(
    ("indents", "kinds"),
    [((0, 0, 1, 1), "group group part part"), ((2, 0, 0, 0), "group part part part")],
)
def test_a_cell_s_indent_tells_parts_from_their_sums(indents, kinds):
    names = zip(("Total", "North", "Gullhaven", "Skerrin"), indents, strict=True)
    rows = [["Area", 2020, 2021], *([Styled(name, indent=by), 1, 2] for name, by in names)]
    assert [series.place.kind for series in only_measure(rows).series] == kinds.split()


def test_a_formula_without_a_result_is_named():
    worked, unworked = Xml("<f>1+1</f><v>2</v>"), Xml("<f>1+2</f><v></v>")
    data = workbook(Data=[["Year", "N"], [2020, worked], [2021, unworked]])
    table = read_table(data, TableOptions(title="Dues"))
    assert list(table.measures[0].series[0].cells.values()) == [2]
    assert "no result, from row 3" in table.notes[0]
    with pytest.raises(BadInput, match="no result, from row 3"):
        as_csv(data)
    with pytest.raises(BadInput, match="no result, from row 2"):
        only_measure([["Year", "N"], [2020, unworked]])
