"""Pushes checks through two gateways while everything is killed in turn, and audits the outcome."""

import asyncio
import itertools
import json
import threading
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import httpx
import psycopg
from websockets.exceptions import WebSocketException
from websockets.sync.client import connect

from tests.support.installation import wait_until_healthy
from tests.support.kafka import consume, produce
from tests.support.memory import TRUE
from tests.support.site import SAMPLE, free_port
from tests.support.waiting import PATIENCE, until

WORKERS = {
    "front": ["intake", "extract", "compare", "classify", "retrieve", "index", "revisit"],
    "reader": ["reason", "research", "judge", "score"],
    "helper": ["classify", "reason", "score"],
}
JUNK = [b"", b"{not json", b"\xff\x00", b'{"claim": ""}', b"[" * 5000]
ASKED = 4
"""How often each claim is sent, so that checks of one claim meet."""


class FaultRun:
    """With no broker it is the embedded mode, where either gateway may be running the stages."""

    def __init__(self, installation, broker=None):
        self.installation, self.broker = installation, broker
        self.ports = [free_port(), free_port()]
        self.commands = {
            f"gateway {n}": ["serve", "--port", port, *["--no-stages"] * bool(broker)]
            for n, port in enumerate(self.ports)
        }
        if broker:
            self.commands |= {name: ["worker", *stages] for name, stages in WORKERS.items()}
        self.running, self.accepted = {}, {}
        self.heard, self.reconnections = [[], []], 0
        self.over = threading.Event()

    def run(self, checks):
        """Raises AssertionError if a promise was broken. Returns the run's figures."""
        for name in self.commands:
            self.start(name)
        for n in range(2):
            wait_until_healthy(self.running[f"gateway {n}"])
        faults, began = self.faults(), time.monotonic()
        with ThreadPoolExecutor() as pool:
            listeners = [pool.submit(self.listen, n) for n in range(2)]
            try:
                self.push(checks, faults)
                replayed = self.finish(PATIENCE * (1 + checks / 100))
                until(lambda: not self.ask("select 1 from events where cursor is null"), "cursors")
                ((last,),) = self.ask("select last from event_log")
                until(lambda: all(h and h[-1]["cursor"] == last for h in self.heard), "clients")
            finally:
                self.over.set()
            for listener in listeners:
                listener.result()
        seconds = round(time.monotonic() - began)
        return {
            "checks": len(self.accepted),
            "faults": len(faults),
            "replayed": replayed,
            "seconds": seconds,
        } | self.audit(last)

    def finish(self, patience):
        """Wait for all the work, and return how many dead letters had to be replayed.

        Two of the kills may strike the same task. It is then set aside as a task that kills its
        process, and an operator replays it.
        """
        self.installation.json("verdicts", patience=patience)
        letters = self.ask("select id from dead_letters where error like 'its process died %'")
        if letters:
            self.installation.run("dead-letters", "replay", *(letter for (letter,) in letters))
            self.installation.json("verdicts", patience=patience)
        return len(letters)

    def faults(self):
        def kill(*names):
            return lambda: self.kill(*names)

        def ingest():
            self.installation.start("ingest", SAMPLE / "almanac" / "atom.xml")
            until(lambda: self.ask("select 1 from passages"), "the evidence")

        both = [kill("gateway 0"), ingest, self.inject, self.kill_database]
        if not self.broker:
            return [*both, kill("gateway 1"), kill("gateway 0", "gateway 1")]
        return [*both, kill("reader"), self.kill_broker, kill("front", "helper")]

    def push(self, checks, faults):
        """Each fault strikes in the midst of a share of the checks."""
        share = -(-checks // len(faults))
        for number, fault in enumerate(faults):
            for n in range(number * share, min((number + 1) * share, checks)):
                self.submit(n, 1970 + n % (checks // ASKED))
            until(lambda: self.unfinished() < share * 0.8, "progress")
            fault()

    def submit(self, n, year):
        claim = f"The Skerrin Bridge opened in {year}."
        body, key = {"claim" if n % 10 else "text": claim}, {"Idempotency-Key": str(n)}
        turns = itertools.count(n)

        def accepted():
            with suppress(httpx.TransportError):
                client = self.running[f"gateway {next(turns) % 2}"].client
                response = client.post("/v1/checks", json=body, headers=key)
                assert response.status_code in (202, 503), response.text
                return response.json().get("check_id")

        self.accepted[until(accepted, "a gateway")] = claim

    def listen(self, n):
        for turn in itertools.count(n):
            url = f"ws://127.0.0.1:{self.ports[turn % 2]}/v1/stream"
            cursor = self.heard[n][-1]["cursor"] if self.heard[n] else 0
            with suppress(OSError, WebSocketException), connect(url, proxy=None) as socket:
                socket.send(json.dumps({"type": "subscribe", "cursor": cursor}))
                while not self.over.is_set():
                    with suppress(TimeoutError):
                        event = json.loads(socket.recv(0.5))
                        self.reconnections += event["type"] == "subscribed" and turn > n
                        self.heard[n] += [event] * bool(event["check_id"])
            if self.over.wait(0.2):
                return

    def start(self, name):
        port = self.ports[int(name[-1])] if "gateway" in name else 0
        self.running[name] = self.installation.start(*self.commands[name], port=port)

    def kill(self, *names):
        for name in names:
            self.running[name].kill()
        for name in names:
            self.running[name].wait()
            self.start(name)

    def kill_database(self):
        server = self.installation.database_server()
        for process in [*server.children(), server]:
            with suppress(Exception):
                process.kill()

    def kill_broker(self):
        self.broker.process.kill()
        self.broker.process.wait()
        self.broker.start()

    def inject(self):
        if self.broker:
            asyncio.run(produce(self.broker.address, "claimstream.claims", *JUNK))
        else:
            self.ask(
                """insert into outbox (topic, key, payload)
                   select 'claims.interactive', 'k', unnest(%s) returning 1""",
                JUNK,
            )
            until(lambda: len(self.ask("select 1 from dead_letters")) == len(JUNK), "dead letters")

    def unfinished(self):
        return len(self.ask("select 1 from checks where finished_at is null"))

    def ask(self, query, *params):
        def answered():
            with suppress(psycopg.OperationalError), self.installation.sql() as connection:
                return [connection.execute(query, params or None).fetchall()]

        return until(answered, "the database")[0]

    def audit(self, last):
        for name, process in self.running.items():
            assert process.poll() is None, f"{name} died: {process.log.read_text()}"
        stored = self.ask(
            """select id, state, verdict ->> 'verdict', (article is null) = (report is null)
               from checks left join sightings on check_id = id"""
        )
        expected = [
            (check_id, "done", "supported" if claim == TRUE else "refuted", True)
            for check_id, claim in self.accepted.items()
        ]
        assert sorted(stored) == sorted(expected), [
            (row, self.accepted.get(row[0])) for row in stored if row not in expected
        ] + self.ask("select error from checks where error is not null")
        assert sorted(row[0] for row in self.ask("select payload from dead_letters")) == sorted(
            JUNK
        )

        assert self.heard[0] == self.heard[1]
        assert [event["cursor"] for event in self.heard[0]] == list(range(1, last + 1))
        revisions_sent = defaultdict(list)
        for event in self.heard[0]:
            if event["type"] == "verdict":
                revisions_sent[event["check_id"]].append(event["data"]["revision"])
        assert revisions_sent.keys() == self.accepted.keys()
        assert all(numbers == sorted(set(numbers)) for numbers in revisions_sent.values())

        revisions = self.ask("select claim_id, revision from verdicts order by created_at")
        in_order(revisions)
        figures = {"revisions": len(revisions), "events": last, "reconnections": self.reconnections}
        if self.broker:
            topic = asyncio.run(
                consume(
                    self.broker.address, "claimstream.verdicts", lambda v: keys(v) >= set(revisions)
                )
            )
            in_order(dict.fromkeys((verdict["claim_id"], verdict["revision"]) for verdict in topic))
            figures["repeats_on_kafka"] = len(topic) - len(revisions)
        return figures


def keys(verdicts):
    return {(verdict["claim_id"], verdict["revision"]) for verdict in verdicts}


def in_order(revisions):
    latest = defaultdict(int)
    for claim_id, revision in revisions:
        assert revision == latest[claim_id] + 1
        latest[claim_id] = revision
