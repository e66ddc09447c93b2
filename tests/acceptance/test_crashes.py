"""Nothing accepted is lost."""

import pytest

from tests.support.faults import ASKED, FaultRun
from tests.support.installation import Installation
from tests.support.kafka import Broker
from tests.support.memory import TRUE
from tests.support.site import SAMPLE
from tests.support.waiting import until

ALMANAC = SAMPLE / "almanac" / "atom.xml"


def finished(sql):
    return sql.execute("select count(*) from checks where state = 'done'").fetchone()[0]


@pytest.mark.parametrize("on_kafka", [False, True], ids=["embedded", "kafka"])
def test_a_small_fault_run_loses_nothing(tmp_path, on_kafka):
    with Installation(tmp_path / "broker") as owner:
        broker = Broker(owner) if on_kafka else None
        if broker:
            broker.start()
        with Installation(tmp_path / "service", KAFKA=broker and broker.address) as installation:
            figures = FaultRun(installation, broker).run(84)
    assert figures["checks"] == 84 and figures["reconnections"] > 0
    assert figures["revisions"] > 84 // ASKED, "no verdict was revised"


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
