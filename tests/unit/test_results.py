"""The results page's tables agree with their definitions, and are filled from real output."""

import pytest

from benchmarks.results import __main__ as command
from benchmarks.results.definitions import PAGE, TABLES
from benchmarks.results.page import (
    ResultsError,
    Row,
    Table,
    marked_tables,
    parse,
    render,
    replace_table,
)

SPEED_OUTPUT = """AMD EPYC, 2 cores (avx2, avx512f, avx512_vnni, avx512_bf16)

| Measure | Result |
| --- | --- |
| New `fever` claims a second | 3.31 |
| CPU time outside the models, `fever` | 45% |
| New `fool_me_twice` claims a second | 1.60 |
| New `averitec` claims a second | 1.23 |
| Hybrid search, 200,000 passages | p95 55 ms, HNSW recall@10 0.95, BM25 recall@10 0.99 |
Unable connect to "127.0.0.1:46407": [Errno 111] Connect call failed ('127.0.0.1', 46407)
| Claims a second: one pinned worker; two | 1.19; 1.88, or 1.59x |
{"seconds": 13.76, "first_result_seconds": 3.45, "median_share_to_first": 0.13, "peak_gb": 1.98}
"""
LOAD_OUTPUT = """\
{"largest_backlog": 20, "share_of_two_cores": 0.86, "cpu_seconds_an_article": 24.8, "peak_gb": 2.38}
{"claims": 63, "idle_p50_p95": [0.495, 1.401], "busy_p50_p95": [0.705, 1.827], "median_ratio": 1.46}
{"standing": 10000, "cpu_seconds": 10.9, "claims_reopened": 21}
{"standing": 100000, "cpu_seconds": 17.2, "claims_reopened": 41}
"""
SCORES = Table(["score DATA"], ["Set", "Right"], [Row("B", ["{right:.0%}"], where={"set": "b"})])
SMALL_PAGE = (
    "Before\n<!-- table:load -->\nold\n<!-- end -->\n<!-- table:b -->\nkept\n<!-- end -->\n"
)


def on_the_page():
    return marked_tables(PAGE.read_text(encoding="utf-8"))


def test_each_marker_has_a_definition_and_each_definition_a_marker():
    assert on_the_page().keys() == TABLES.keys()
    assert PAGE.read_text(encoding="utf-8").count("<!-- table:") == len(TABLES)


@pytest.mark.parametrize("name", TABLES)
def test_the_page_has_the_commands_and_labels_of_the_definition(name):
    table = TABLES[name]
    commands, grid = on_the_page()[name].split("\n\n")
    header, _, *rows = [line.strip("| ").split(" | ") for line in grid.splitlines()]
    assert commands.splitlines()[1:-1] == table.commands
    assert header == table.columns
    assert [row[0] for row in rows] == [row.label for row in table.rows]
    assert {len(row) for row in rows} == {1 + len(row.cells) for row in table.rows} == {len(header)}


@pytest.mark.parametrize(
    ("name", "output", "line"),
    [
        ("speed", SPEED_OUTPUT, "| `averitec` claims a second | 1.23 |"),
        ("speed", SPEED_OUTPUT, "| 13.8 s, 2.0 GB; first result in 3.5 s |"),
        ("load", LOAD_OUTPUT, "| An article among 100,000 standing claims | 17.2 CPU-seconds |"),
    ],
    ids=["markdown", "json", "chosen by value"],
)
def test_a_benchmarks_output_fills_its_table(name, output, line):
    assert line in render(TABLES[name], parse(output))


def test_lines_without_figures_are_skipped():
    assert parse('Checking 1/2\n{not json\n\n{"right": 0.5}\n') == [{"right": 0.5}]


def test_a_table_stands_under_its_command():
    records = [{"set": "a", "right": 0.1}, {"set": "b", "right": 0.5}]
    assert render(SCORES, records) == (
        "```sh\nscore DATA\n```\n\n| Set | Right |\n| --- | --- |\n| B | 50% |\n"
    )


@pytest.mark.parametrize("records", [[], [{"set": "b"}], [{"set": "b", "right": 0.5}] * 2])
def test_a_missing_or_ambiguous_figure_is_refused(records):
    with pytest.raises(ResultsError, match="'B'"):
        render(SCORES, records)


def test_only_the_named_table_is_replaced():
    assert replace_table(SMALL_PAGE, "load", r"new \1") == SMALL_PAGE.replace("old", r"new \1")
    with pytest.raises(ResultsError, match="no markers"):
        replace_table(SMALL_PAGE, "absent", "new")


def test_a_command_is_run_on_the_data_and_its_figures_reach_the_page(tmp_path, monkeypatch):
    page, data = tmp_path / "results.md", tmp_path / "some data.json"
    page.write_text(SMALL_PAGE)
    data.write_text('{"set": "b", "right": 0.5}')
    printing = Table(["python -m json.tool --compact DATA"], SCORES.columns, SCORES.rows)
    monkeypatch.setattr(command, "PAGE", page)
    monkeypatch.setitem(TABLES, "load", printing)
    command.rewrite("load", data)
    written = page.read_text()
    assert "| B | 50% |" in marked_tables(written)["load"]

    data.write_text("not JSON")
    with pytest.raises(ResultsError, match="status 1"):
        command.rewrite("load", data)
    assert page.read_text() == written
