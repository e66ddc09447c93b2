"""Nothing accepted is lost."""

import asyncio

from tests.support.installation import Installation
from tests.support.kafka import Broker, consume
from tests.support.memory import TRUE
from tests.support.site import SAMPLE
from tests.support.waiting import until

ALMANAC = SAMPLE / "almanac" / "atom.xml"


def finished(sql):
    return sql.execute("select count(*) from checks where state = 'done'").fetchone()[0]


def test_fifty_checks_survive_kill_9_with_one_result_each(kafka, installation):
    first = installation.serve()
    installation.json("ingest", ALMANAC)
    claims = [f"The Skerrin Bridge opened in {year}." for year in range(1950, 2000)]
    # Every fifth is an article, so that the fan-in is interrupted too.
    bodies = [{"claim" if n % 5 else "text": claim} for n, claim in enumerate(claims)]
    with installation.sql() as sql:
        ids = [first.client.post("/v1/checks", json=body).json()["check_id"] for body in bodies]
        until(lambda: finished(sql) >= 5, "the first results")
        first.kill()
        first.wait()
        assert finished(sql) < 50, "the kill came too late to test anything"

    second = installation.serve()
    with installation.sql() as sql:
        until(lambda: finished(sql) == 50, "every check")
        revisions = sql.execute(
            "select count(*), count(distinct claim_id) from verdicts"
        ).fetchone()
        events = sql.execute(
            """select type, count(*), count(distinct check_id) from events
               where type <> 'check.progress' group by type order by type"""
        ).fetchall()
    assert revisions == (50, 50)
    assert events == [("report", 10, 10), ("verdict", 50, 50)]
    for check_id, claim in zip(ids, claims, strict=True):
        (verdict,) = second.client.get(f"/v1/checks/{check_id}").json()["verdicts"]
        assert verdict["claim"] == claim
        assert verdict["verdict"] == ("supported" if claim == TRUE else "refuted")
    if kafka:
        published = asyncio.run(
            consume(kafka, "claimstream.verdicts", lambda v: len({x["key"] for x in v}) == 50)
        )
        assert {verdict["revision"] for verdict in published} == {1}


def test_a_waiting_command_takes_over_from_a_killed_service(installation):
    serve = installation.serve()
    installation.json("ingest", ALMANAC)
    batch = installation.folder / "claims.csv"
    rows = [f"{n},The Gullhaven lighthouse is {n} metres tall." for n in range(100, 130)]
    batch.write_text("\n".join(["id,claim", *rows]))
    command = installation.start("check", "--batch", batch, "--json")
    with installation.sql() as sql:
        until(lambda: finished(sql), "the first result")
        serve.kill()
        assert finished(sql) < 30, "the kill came too late to test anything"
    assert command.wait(240) == 0
    assert command.log.read_text().count('"verdict": "refuted"') == 30


def test_a_check_accepted_while_the_broker_is_down_is_answered_when_it_returns(tmp_path):
    with Installation(tmp_path / "broker") as owner:
        broker = Broker(owner)
        broker.start()
        with Installation(tmp_path / "service", KAFKA=broker.address) as installation:
            client = installation.serve().client
            installation.json("ingest", ALMANAC)
            broker.process.kill()
            broker.process.wait()

            health = client.get("/health")
            assert health.status_code == 503
            assert broker.address in health.json()["parts"]["broker"]
            check_id = client.post("/v1/checks", json={"claim": TRUE}).json()["check_id"]

            broker.start()
            verdicts = until(
                lambda: client.get(f"/v1/checks/{check_id}").json()["verdicts"], "the verdict"
            )
    assert verdicts[0]["verdict"] == "supported"
