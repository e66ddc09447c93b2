from claimstream.cli.commands.ingest import ingest
from claimstream.settings import Settings


async def test_fact_checks_without_ratings_are_kept_with_a_warning(database_url, tmp_path, capsys):
    table = tmp_path / "checks.csv"
    table.write_text("claim,rating\nGulls read.,\nTerns count.,False\n")
    settings = Settings(database_url=database_url)
    assert await ingest(settings, [str(table)], fact_checks=True, as_json=False)
    shown = capsys.readouterr()
    assert "2 added" in shown.out and "Fact-checks with no rating: 1." in shown.err
