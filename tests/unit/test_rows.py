import gzip
from datetime import UTC, date, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from claimstream.errors import BadInput
from claimstream.ingestors.decoding import decode
from claimstream.ingestors.rows import records
from claimstream.ingestors.rows.records import read_documents
from claimstream.schemas.checks import Claim
from claimstream.text.dates import parse_date

CLAIM = "The café, in Zürich, opened."
CSV = f'id,claim,claim_date\n7,"{CLAIM}",2020-03-04\n'
JSONL = f'{{"id": "7", "claim": "{CLAIM}", "claim_date": "2020-03-04", "label": 1}}\n'
SAVED = {
    "csv": CSV.encode(),
    "byte-order mark and CRLF": CSV.replace("\n", "\r\n").encode("utf-8-sig"),
    "old Mac line ends": CSV.replace("\n", "\r").encode(),
    "Windows-1252": CSV.encode("cp1252"),
    "UTF-16": CSV.encode("utf-16"),
    "UTF-16 unmarked": CSV.encode("utf-16-le"),
    "semicolons": f"sep=;\nID;Claim;Claim date\n7;{CLAIM};04.03.2020\n;;\n".encode(),
    "tabs, text": f"id\ttext\tclaim_date\n7\t{CLAIM}\t4 March 2020\n".encode(),
    "title row": f"Claims to check,,\n\n{CSV}".encode(),
    "json lines": f"\n{JSONL}\n".encode(),
    "json array": f"[\n{JSONL}]".encode(),
    "gzip": gzip.compress(JSONL.encode()),
}


def read_claims(text):
    return records.read_claims(text, Claim)


@pytest.mark.parametrize("name", SAVED)
def test_a_batch_reads_the_same_however_it_was_saved(name):
    (row,) = read_claims(decode(SAVED[name]))
    assert (row.id, row.value.claim, row.value.claim_date) == ("7", CLAIM, date(2020, 3, 4))


def outcomes(rows):
    return [(row.place, row.problem) for row in rows]


def test_bad_json_lines_are_named_and_the_rest_kept():
    lines = [
        '{"text": "cut',
        '{"text": "One\u2028two."}',
        "[]",
        '{"id": 3}',
        '{"text": "A.", "published_at": "soon"}',
    ]
    assert outcomes(read_documents("\n".join(lines))) == [
        ("line 1", "not valid JSON (Unterminated string starting at)"),
        ("line 2", None),
        ("line 3", "expected a JSON object"),
        ("line 4", "text is missing"),
        ("line 5", "published_at 'soon' is not a full date: write it as YYYY-MM-DD"),
    ]


def test_bad_csv_rows_are_named_and_the_rest_kept():
    rows = read_claims(
        'id,claim\n1,"Never closed\n2,Fine.\n3,One, two\n4,\n5,"Two\nlines."\n6,"Jaws" is a film.\n'
    )
    assert outcomes(rows) == [
        ("line 2", "a quote is opened and not closed"),
        ("line 3", None),
        ("line 4", "more cells than columns: quote any text that holds ','"),
        ("line 5", "claim is empty"),
        ("line 6", None),
        ("line 8", None),
    ]
    assert rows[-1].value.claim == '"Jaws" is a film.'


def test_one_column_needs_no_quoting():
    assert read_claims(f"claim\n{CLAIM}\n")[0].value.claim == CLAIM


def test_a_document_is_known_by_its_id_else_by_its_text():
    rows = [
        '{"id": 5, "text": "A."}',
        '{"text": "A.", "url": "u"}',
        '{"text": "B.", "url": "u"}',
        '{"text": "A."}',
    ]
    given_id, first, second, repeat = (row.value.id for row in read_documents("\n".join(rows)))
    assert (given_id, first == second, first == repeat) == ("5", False, True)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b" \n", "empty"),
        (bytes(range(256)), "binary"),
        (b"%PDF-1.7", "PDF"),
        (b"\x1f\x8bbroken", "damaged gzip"),
        (gzip.compress(b"a" * 2_000_001), "larger than 2 MB"),
        (b"name,age\nx,1", "column named claim or text"),
        (b"id,claim\n", "no rows"),
    ],
    ids=["empty", "binary", "pdf", "gzip", "swollen", "columns", "header only"],
)
def test_an_unusable_file_is_refused_with_the_cause(data, cause):
    with pytest.raises(BadInput, match=cause):
        read_claims(decode(data, limit=2_000_000))


def test_one_stray_byte_does_not_change_the_encoding():
    assert decode("Zürich café naïve".encode() + b"\xe9") == "Zürich café naïve\ufffd"


@pytest.mark.parametrize(
    "text",
    [
        "2020-03-14",
        "2020/03/14",
        "14/03/2020",
        "3/14/2020",
        "March 14, 2020",
        "Fri, 13 Mar 2020 19:00:00 EST",
    ],
)
def test_dates(text):
    assert parse_date(text) == datetime(2020, 3, 14, tzinfo=UTC)


@pytest.mark.parametrize(
    ("text", "cause"),
    [("01/02/2024", "day or month"), ("March 2020", "full date"), ("43900", "full date")],
)
def test_a_date_is_never_guessed(text, cause):
    with pytest.raises(ValueError, match=cause):
        parse_date(text)


@given(st.sampled_from(["id,claim\n", '{"claim": ']), st.text('a1,;"{}[]:\n\\ '))
def test_every_row_gives_a_value_or_a_problem(start, rest):
    try:
        rows = read_claims(start + rest)
    except BadInput as error:
        assert "no rows" in str(error)
    else:
        assert all((row.value is None) != (row.problem is None) for row in rows)
