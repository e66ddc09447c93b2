"""The commands, with good input and with bad."""

import json
import socket

import pytest

from tests.support.memory import FALSE, TRUE
from tests.support.site import SAMPLE, free_port
from tests.support.waiting import until

CLOSED = f"127.0.0.1:{free_port()}"
FILES = {
    "empty.jsonl": b"",
    "binary.txt": bytes(range(256)) * 4,
    "broken.json": b'[{"text": ',
    "broken.xml": b"<rss><chan",
    "long.txt": b"word " * 50_000,
    "notes.txt": b"Gulls can fly.",
}
REFUSALS = [
    (["check", ""], {}, "the claim is empty"),
    (["check", "word " * 300], {}, "longer than 1,000 characters"),
    (["check", "--batch", "missing.csv"], {}, "missing.csv: No such file"),
    (["check", "--batch", "empty.jsonl"], {}, "empty.jsonl: it is empty"),
    (["check", "--batch", "notes.txt"], {}, "a column named claim"),
    (["check", "--article", "long.txt"], {}, "longer than 200,000 characters"),
    (["check", "--article", f"http://{CLOSED}/"], {}, "connection was refused"),
    (["ingest", "binary.txt"], {}, "binary.txt: it is binary"),
    (["ingest", "broken.json"], {}, "broken.json: it is not valid JSON"),
    (["ingest", "huge.jsonl"], {}, "larger than 250 MB"),
    (["ingest", "--fact-checks", "notes.txt"], {}, "no fact-check was found in notes.txt"),
    (["match", ""], {}, "the claim is empty"),
    (["analyze", "Die Brücke wurde im Jahr 1974 geöffnet."], {}, "seems to be in German"),
    (["analyze", TRUE], {"STYLE_MODELS": "a*much"}, "a weight must be a number"),
    (["train", "."], {}, "there is no checkworthiness/checkthat2024/train.jsonl"),
    (["train", ".", "wisdom"], {}, "no model wisdom"),
    (["eval", "."], {}, "holds no TASK/SET/dev.jsonl"),
    (["read", "broken.xml"], {}, "not a readable feed"),
    (["read", f"http://{CLOSED}/"], {"ALLOW_PRIVATE_URLS": "0"}, "private address"),
    (["feeds", "add", "nonsense"], {}, "not a web address"),
    (["feeds", "remove", "nonsense"], {}, "there is no feed"),
    (["feeds", "list"], {"HOME": "notes.txt"}, "Not a directory"),
    (["extension", "notes.txt"], {}, "notes.txt: Not a directory"),
    (["serve", "--host", "0.0.0.0"], {}, "needs a token"),
    (["serve", "--port", "0", "--kafka", CLOSED], {}, f"Kafka broker at {CLOSED}"),
    (["check", TRUE, "--kafka", "no port"], {}, "host:9092"),
    (["check", TRUE, "--database", f"postgresql://u:s3cret@{CLOSED}/d"], {}, "Connection refused"),
    (["check", TRUE, "--database", "s3cret"], {}, "postgresql://"),
    (["check", TRUE], {"POLL_SECONDS": "soon"}, "CLAIMSTREAM_POLL_SECONDS"),
    (["ingest", "notes.txt"], {"EMBEDDER": "./no/such/model"}, "cannot load the model"),
    (["worker", "reason"], {}, "needs Kafka"),
    (["worker", "ponder"], {}, "no stage 'ponder'"),
]


@pytest.mark.parametrize(("arguments", "variables", "cause"), REFUSALS, ids=range(len(REFUSALS)))
def test_bad_input_gets_a_short_message(installation, arguments, variables, cause):
    for name, content in FILES.items():
        (installation.folder / name).write_bytes(content)
    with (installation.folder / "huge.jsonl").open("wb") as sparse:
        sparse.truncate(300_000_000)
    installation.variables |= {"DATABASE_WAIT": "0"} | variables
    result = installation.run(*arguments)
    assert (result.returncode, result.stdout) == (1, "")
    assert cause in result.stderr
    assert len(result.stderr) < 400 and "s3cret" not in result.stderr


def test_a_busy_port_is_named(installation):
    with socket.create_server(("127.0.0.1", 0)) as busy:
        port = busy.getsockname()[1]
        results = [installation.run(command, "--port", port) for command in ("serve", "broker")]
    message = f"claimstream: cannot listen on 127.0.0.1:{port}: Address already in use\n"
    assert [(result.returncode, result.stderr) for result in results] == [(1, message)] * 2


def test_a_bad_row_is_reported_by_line_and_the_others_are_kept(kafka, installation):
    quote = "The Skerrin Bridge [bold]opened[/bold] in 1974."
    rows = [json.dumps({"id": "a", "text": quote}), "{oops", json.dumps({"text": "Gulls fly."})]
    (installation.folder / "corpus.jsonl").write_text("\n".join(rows))
    (installation.folder / "claims.csv").write_text(f"id;claim\nx;{TRUE}\ny;\nz;{FALSE}\n")

    ingested = installation.run("ingest", "corpus.jsonl", "--json")
    assert ingested.returncode == 1
    assert "corpus.jsonl, line 2: not valid JSON" in ingested.stderr
    assert json.loads(ingested.stdout) == {
        "documents": 2,
        "added": 2,
        "replaced": 0,
        "unchanged": 0,
        "partial": 0,
        "errors": 1,
    }

    checked = installation.run("check", "--batch", "claims.csv", "--json")
    true, empty, false = map(json.loads, checked.stdout.splitlines())
    assert checked.returncode == 1
    assert (true["id"], true["verdict"], true["evidence"][0]["document_id"]) == (
        "x",
        "supported",
        "a",
    )
    assert empty == {"id": "y", "error": "line 3: claim is empty"}
    assert (false["id"], false["verdict"]) == ("z", "refuted")

    shown = installation.run("verdicts").stdout
    assert f"REFUTED  {FALSE[:-1]} [1974]." in shown and f"“{quote}”" in shown


def test_an_article_gets_a_report_that_a_watcher_sees(installation):
    watcher = installation.start("watch", "--cursor", "0")
    assert installation.json("ingest", SAMPLE / "almanac")[0]["added"] == 4
    shown = installation.run("check", "--article", SAMPLE / "gazette" / "open-day.html").stdout
    assert "Grade A, 100/100: of 2 facts, 2 supported" in shown
    until(lambda: "REPORT  Open day on the north shore" in watcher.log.read_text(), "the report")


def test_feeds_are_added_listed_and_removed_and_their_titles_stay_text(installation, site):
    url = site.put("/feed", json.dumps({"title": "[red]News\u001b[2J", "items": []}))
    (added,) = installation.json("feeds", "add", url, "--every", 60)
    assert installation.json("feeds", "list") == [added]
    assert (added["url"], added["poll_seconds"]) == (url, 60)
    assert "[red]News\ufffd[2J" in installation.run("feeds", "list").stdout
    assert installation.run("feeds", "remove", added["id"]).returncode == 0
    assert installation.json("feeds", "list") == []


def test_doctor_names_the_part_that_fails(installation):
    result = installation.run("doctor", "--json", "--kafka", CLOSED)
    parts = {part["part"]: part["ok"] for part in map(json.loads, result.stdout.splitlines())}
    assert (result.returncode, parts) == (
        1,
        {"database": True, "broker": False, "models": True, "services": True},
    )
