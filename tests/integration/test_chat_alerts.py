"""Alerts as chat and mail services receive them. Each service is a mock on loopback."""

import io
import json
import logging
import unicodedata
from datetime import UTC, datetime

import pytest
from apprise.plugins.discord import NotifyDiscord
from apprise.plugins.slack import NotifySlack
from markdown_it import MarkdownIt

from claimstream.cli.commands.results import add_webhook, list_webhooks
from claimstream.errors import FetchError
from claimstream.memory.work import webhooks
from claimstream.schemas.desk import Alert
from claimstream.schemas.verdicts import Verdict
from claimstream.sinks import notifications
from claimstream.sinks.exports import Desk
from claimstream.sinks.webhooks import _drain
from tests.support.memory import query

DESK = Desk("The desk", "https://desk.example")
MARKED = [
    "[the report](https://bait.example/a)",
    "![](//bait.example/pixel.png)",
    "<https://bait.example|the report>",
    '<a href="//bait.example">the report</a> <img src=x>',
    "[url=bait.example]the report[/url]",
    "www.bait.example or https://bait.example",
    "@everyone <!channel> <@U123> @**all** &#64;here",
    "~~not~~ *so* _far_ `off` ||yet|| 5\\",
]
SLACK = "https://hooks.slack.com/services/T000AAAA/B000BBBB/s3cretCCCCCCCCCCCCCCCCCC"
DISCORD = "https://discord.com/api/webhooks/123456789012345678/s3cret" + "c" * 60


def alert(text):
    now = datetime.now(UTC)
    verdict = Verdict(
        claim_id="c1", revision=1, claim=text, verdict="refuted", confidence=0.9,
        status="verified", explanation=f"Contradicted by “{text}”.", checked_at=now,
        evidence=[], independent_sources=1,
    )  # fmt: skip
    return Alert(id=1, watchlist=text, verdict=verdict, created_at=now)


def send(url, text="Gullhaven has 12 piers."):
    body = json.dumps({"data": alert(text).model_dump(mode="json")})
    notifications.send(url, body.encode(), DESK)


@pytest.fixture
def posted(site, monkeypatch):
    """The bodies that reach the mock, which stands in for Slack and Discord too."""
    bodies = []

    def take(request):
        bodies.append(json.loads(request.body))
        return 200, {}, b"ok"

    paths = SLACK.partition("/services")[2], DISCORD.partition("/webhooks")[2]
    site.routes |= dict.fromkeys([*paths, "/", "/chat", "/hooks/token"], take)
    monkeypatch.setattr(NotifySlack, "webhook_url", site.url(""))
    monkeypatch.setattr(NotifyDiscord, "notify_url", site.url(""))
    return bodies


@pytest.mark.parametrize("text", MARKED)
def test_marked_text_reads_the_same_and_renders_as_nothing_else(text):
    inert = notifications.inert(text)
    assert unicodedata.normalize("NFKC", inert).replace("\u200b", "") == text
    (line,) = MarkdownIt().enable("strikethrough").parseInline(inert)
    assert [(part.type, part.content) for part in line.children] == [("text", inert)]


def test_ordinary_text_is_left_alone_and_kept_on_one_line():
    text = "The U.S. spent $4.5bn (up 3%) on R&D by 10:30, “a record”."
    assert notifications.inert(f"{text}\r\n\x03\u202e") == text


@pytest.mark.parametrize(
    "address",
    [
        SLACK,
        DISCORD,
        "mmost://{host}/token",
        "ntfy://{host}/topic?mode=private&format=markdown",
        "json://{host}/chat",
        "json://{host}/chat?format=html",
        "json://{host}/chat?format=markdown",
    ],
)
def test_no_service_is_sent_a_link_a_tag_or_a_mention_in_the_text_or_title(address, site, posted):
    send(address.format(host=f"127.0.0.1:{site.server_port}"), " ".join(MARKED))
    sent = json.dumps(posted).replace("\\\\", "")
    assert "report" in sent and "desk.example/#/claims/c1" in sent
    for live in ("](", "[url", "<h", "<a", "<i", "<!", "<@", "@e", "~~", "bait.example"):
        assert live not in sent


@pytest.mark.parametrize("url", [SLACK, DISCORD])
@pytest.mark.parametrize("was_taken_for_a_webhook", [False, True])
async def test_a_chat_s_own_https_address_gets_only_alerts_in_its_format(
    url, was_taken_for_a_webhook, context, posted, capsys
):
    if not was_taken_for_a_webhook:
        await add_webhook(context.settings, url, reports=False, as_json=False)
    raised = alert("Gullhaven has 12 piers.")
    async with context.database.transaction() as connection:
        webhook_id, _ = await webhooks.add(connection, url)
        await webhooks.queue(connection, "verdict", "1", "c1", raised.verdict)
        await webhooks.queue(connection, "alert", "1", "c1", raised)
    assert notifications.is_chat(url)
    await _drain(webhook_id, context.database, context.fetcher)
    await list_webhooks(context.settings, as_json=True)

    (body,) = posted
    assert "12 piers" in (body.get("content") or body["attachments"][0]["text"])
    assert not await query(context.database, "select from deliveries")
    assert "s3cret" not in capsys.readouterr().out


@pytest.mark.parametrize(
    "url", ["https://example.org/hook", "http://127.0.0.1:8080/api/webhooks/1"]
)
def test_any_other_web_address_is_a_webhook(url):
    assert not notifications.is_chat(url)


@pytest.mark.parametrize(
    ("url", "shown"),
    [
        ("ntfy://s3cret", "ntfy://…"),
        ("ntfys://ntfy.example/s3cret", "ntfys://ntfy.example…"),
        ("https://ntfy.sh/s3cret", "https://ntfy.sh…"),
        ("pbul://o.s3cret", "pbul://…"),
        ("jsons://chat.example/hooks/s3cret", "jsons://chat.example…"),
    ],
)
def test_only_the_service_and_its_server_are_shown(url, shown):
    assert notifications.shown(url) == shown


@pytest.mark.parametrize(("status", "wait"), [(410, None), (429, 60), (500, None)])
def test_a_refusal_keeps_its_status_and_logs_no_topic(status, wait, site, monkeypatch):
    site.put("/", "no", status)
    log = io.StringIO()
    monkeypatch.setattr(logging.root, "handlers", [logging.StreamHandler(log)])
    with pytest.raises(FetchError) as raised:
        send(f"ntfy://127.0.0.1:{site.server_port}/s3cret?mode=private")
    assert (raised.value.status, raised.value.retry_after) == (status, wait)
    assert "s3cret" not in f"{raised.value}{log.getvalue()}"


@pytest.mark.parametrize(
    ("url", "mode"),
    [
        ("mailto://ada:s3cret@mail.example", "starttls"),
        ("mailto://ada:s3cret@mail.example?mode=insecure", "insecure"),
        ("mailto://ada:s3cret@mail.example?smtp=127.0.0.1", "insecure"),
    ],
)
def test_mail_leaves_the_machine_encrypted_unless_the_address_says_otherwise(url, mode):
    assert notifications._service(url).secure_mode == mode
