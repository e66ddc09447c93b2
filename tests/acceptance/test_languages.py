"""The multilingual profile, on a memory that was made without it."""

import json

from tests.support.memory import BRIDGE

CLAIMS = {
    "Die Skerrin-Brücke wurde 1974 eröffnet.": "supported",
    "Le pont de Skerrin a été ouvert en 1991.": "refuted",
    "A Ponte de Skerrin foi inaugurada em 1974.": "supported",
    "Der Hafen von Gullhaven beschäftigt 1.200 Menschen.": "supported",
    "The port of Gullhaven employs 5,000 people.": "refuted",
}


def test_switching_embeds_the_memory_again_and_reads_four_languages(installation):
    port = {"text": "Der Hafen von Gullhaven beschäftigt 1.200 Menschen."}
    files = {
        "evidence": [BRIDGE.model_dump(mode="json"), port],
        "claims": [{"id": n, "claim": claim} for n, claim in enumerate(CLAIMS)],
    }
    for name, rows in files.items():
        (installation.folder / f"{name}.jsonl").write_text("\n".join(map(json.dumps, rows)))
    installation.json("ingest", "evidence.jsonl")
    vectors = "select embedding::text from passages order by id"
    with installation.sql() as connection:
        before = connection.execute(vectors).fetchall()

    installation.variables["PROFILE"] = "multilingual"
    verdicts = installation.json("check", "--batch", "claims.jsonl", patience=900)
    assert {verdict["claim"]: verdict["verdict"] for verdict in verdicts} == CLAIMS
    assert verdicts[0]["evidence"][0]["quote"] == BRIDGE.text
    with installation.sql() as connection:
        assert set(before).isdisjoint(connection.execute(vectors).fetchall())

    del installation.variables["PROFILE"]
    assert "set CLAIMSTREAM_PROFILE" in installation.run("verdicts").stderr
