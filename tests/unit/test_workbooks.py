"""Workbooks, wherever a CSV is taken."""

from datetime import date

import pytest

from claimstream.errors import BadInput
from claimstream.ingestors.rows import read_claims
from claimstream.ingestors.sources import read_text, read_upload
from claimstream.ingestors.statistics.reading import read_table
from claimstream.schemas.checks import Claim
from claimstream.schemas.statistics import TableOptions
from claimstream.settings import Settings
from tests.support.workbooks import workbook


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
