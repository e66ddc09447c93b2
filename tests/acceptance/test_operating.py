"""An operator's commands: accounts, backups, logs and traces, stopping, and a secured broker."""

import json
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
import trustme
from cryptography.hazmat.primitives import serialization
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from claimstream.downloads import kafka
from claimstream.models import linear
from tests.support.installation import Installation
from tests.support.memory import FALSE, TRUE
from tests.support.site import SAMPLE, free_port
from tests.support.waiting import PATIENCE, until

ALMANAC = SAMPLE / "almanac" / "atom.xml"
ADA, PASSWORD = "ada@desk.example", "long enough\n"


def test_a_reader_signs_in_from_another_home(installation, tmp_path):
    installation.json("ingest", ALMANAC)
    assert "at least 8" in installation.run("users", "add", ADA, typed="short\n").stderr
    installation.json("users", "add", ADA, "--tier", "pro", typed=PASSWORD)
    (key,) = installation.json("keys", "add", ADA, "scripts")
    url = str(installation.serve().client.base_url)
    with Installation(tmp_path / "laptop") as laptop:
        assert "password is wrong" in laptop.run("login", url, ADA, typed="no\n").stderr
        assert laptop.run("login", url, ADA, typed=PASSWORD).returncode == 0
        assert laptop.json("check", FALSE)[0]["verdict"] == "refuted"
        assert laptop.run("logout").returncode == 0
        assert list(laptop.home.iterdir()) == []
        laptop.variables |= {"SERVER": url, "API_KEY": key["key"]}
        assert [verdict["claim"] for verdict in laptop.json("verdicts")] == [FALSE]
        assert installation.run("keys", "revoke", ADA, key["id"]).returncode == 0
        assert "revoked" in laptop.run("match", FALSE).stderr
    assert installation.json("verdicts") == []


def test_a_backup_restores_into_a_new_home_with_the_same_verdicts(installation, tmp_path):
    client, backup = installation.serve().client, tmp_path / "backup.zip"
    installation.json("ingest", ALMANAC)
    for body in ({"claim": TRUE}, {"text": FALSE}):
        client.post("/v1/checks?wait=200", json=body)
    weights = linear.file_of("verdict", installation.home / "weights")
    linear.save(linear.load("verdict"), weights)
    installation.json("users", "add", ADA, typed=PASSWORD)
    before = installation.json("verdicts")
    assert installation.run("backup", backup).returncode == 0
    assert backup.stat().st_mode & 0o077 == 0

    with Installation(tmp_path / "new") as new:
        (tmp_path / "cut.zip").write_bytes(backup.read_bytes()[:-100])
        assert "not a whole backup" in new.run("restore", tmp_path / "cut.zip").stderr
        assert new.json("feeds", "list") == []
        restored = new.run("restore", backup)
        assert restored.returncode == 0, restored.stderr
        assert "not empty" in new.run("restore", backup).stderr
        assert new.json("verdicts") == before and len(before) == 2
        assert [user["email"] for user in new.json("users", "list")] == [ADA]
        assert (new.home / "weights" / weights.name).read_bytes() == weights.read_bytes()
        assert new.json("check", "The Skerrin Bridge opened in 1980.")[0]["verdict"] == "refuted"


def test_logs_and_traces_follow_a_check_and_a_stop_is_graceful(installation, site, monkeypatch):
    spans = []

    def collect(request):
        for resource in ExportTraceServiceRequest.FromString(request.body).resource_spans:
            spans.extend(span for scope in resource.scope_spans for span in scope.spans)
        return 200, {}, b""

    site.routes["/v1/traces"] = collect
    installation.json("ingest", ALMANAC)
    monkeypatch.setenv("OTEL_EXPORTER_OTLP_ENDPOINT", site.url(""))
    monkeypatch.setenv("NO_PROXY", "*")
    installation.variables["LOG_FORMAT"] = "json"
    server = installation.serve()
    check_id = server.client.post("/v1/checks?wait=200", json={"claim": TRUE}).json()["check_id"]

    with connect(server.stream_url, proxy=None) as socket, ThreadPoolExecutor() as pool:
        socket.send(json.dumps({"type": "subscribe"}))
        socket.recv()
        # A page that does not come until the server has stopped.
        site.routes["/slow"] = lambda _: (server.wait(PATIENCE), (200, {}, FALSE.encode()))[1]
        waiting = pool.submit(
            server.client.post, "/v1/checks?wait=200", json={"url": site.url("/slow")}
        )
        until(lambda: any(path == "/slow" for path, _ in site.requests), "the fetch")
        server.send_signal(signal.SIGTERM)
        assert (waiting.result().status_code, server.wait(PATIENCE)) == (202, 0)
        with pytest.raises(ConnectionClosed, match="1012"):
            while True:
                socket.recv()
    assert [verdict["claim"] for verdict in installation.json("verdicts")] == [TRUE, FALSE]

    lines = [json.loads(line) for line in server.log.read_text().splitlines()]
    stages = [line["stage"] for line in lines if line.get("check_id") == check_id]
    assert stages == ["classify", "retrieve", "reason", "score"]
    ours = {span.name: span for span in spans if check_id in str(span.attributes)}
    assert len({span.trace_id for span in ours.values()}) == 1 and ours.keys() > set(stages)
    assert ours["reason.read"].parent_span_id == ours["reason"].span_id
    assert "Skerrin" not in str([spans, lines])


SECURED = """
listeners=SASL_SSL://127.0.0.1:{port},PLAINTEXT://127.0.0.1:{inside},CONTROLLER://127.0.0.1:{controller}
listener.security.protocol.map=SASL_SSL:SASL_SSL,PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT
sasl.enabled.mechanisms=PLAIN
listener.name.sasl_ssl.plain.sasl.jaas.config=\\
  org.apache.kafka.common.security.plain.PlainLoginModule required user_desk="s3cret";
ssl.keystore.type=PEM
ssl.keystore.location=server.pem
"""


def test_kafka_over_tls_and_sasl(tmp_path):
    ports = {name: free_port() for name in ("port", "inside", "controller")}
    command = kafka.prepare_broker(tmp_path, ports["inside"], ports["controller"])
    with (tmp_path / "server.properties").open("a") as properties:
        properties.write(SECURED.format(**ports))
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    issued = authority.issue_cert("127.0.0.1")
    key = serialization.load_pem_private_key(issued.private_key_pem.bytes(), None).private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    (tmp_path / "server.pem").write_bytes(key + issued.cert_chain_pems[0].bytes())
    right = {"KAFKA": f"127.0.0.1:{ports['port']}", "KAFKA_CA_FILE": str(tmp_path / "ca.pem")}
    right |= {"KAFKA_USERNAME": "desk", "KAFKA_PASSWORD": "s3cret", "KAFKA_TLS": "1"}

    broker = subprocess.Popen(command, cwd=tmp_path)
    try:
        with Installation(tmp_path / "service", **right) as installation:
            until(lambda: installation.run("doctor", "broker").returncode == 0, "the broker")
            assert installation.json("check", TRUE)[0]["verdict"] == "unverified"
            for wrong in ({"KAFKA_PASSWORD": "guess"}, {"KAFKA_CA_FILE": None}):
                installation.variables |= right | wrong
                refused = installation.run("doctor", "broker", "--json")
                assert refused.returncode == 1 and "TLS or SASL" in refused.stdout
    finally:
        broker.kill()
        broker.wait()
