"""The desk in a real Chromium, from adding a feed to overriding a verdict."""

import csv
import io
import json

import feedparser
import lxml.etree
import pytest
from playwright.sync_api import expect, sync_playwright

from claimstream.ingestors.rows import read_documents
from claimstream.training.data import DataSet, LabelledClaim
from tests.support.chromium import ARGUMENTS, chromium_path
from tests.support.feeds import item, json_feed, page
from tests.support.memory import BRIDGE, FALSE
from tests.support.waiting import PATIENCE

TITLE = '<img src=x onerror="document.title=1">Squall & co'
CLAIM = '=1+1 </script><b id="forged">Gullhaven</b> has 12 piers.'


@pytest.fixture
def browser_page():
    expect.set_options(timeout=PATIENCE * 1000)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium_path(), args=ARGUMENTS)
        tab = browser.new_page()
        tab.set_default_timeout(PATIENCE * 1000)
        errors = []
        tab.on("pageerror", lambda error: errors.append(error))
        yield tab
        browser.close()
    assert errors == []


def test_from_adding_a_feed_to_overriding_a_verdict(installation, site, browser_page):
    tab = browser_page
    installation.variables |= {"TOKEN": "s3cret", "POLL_SECONDS": "1"}
    server = installation.serve()
    server.client.headers["Authorization"] = "Bearer s3cret"
    rumour = item(1, title=TITLE, content_text=FALSE, url="https://squall.example/a")
    site.put("/news.json", json_feed(rumour, title=TITLE))
    home = site.put("/", page("Welcome", '<link type="application/feed+json" href="/news.json">'))

    def visit(name):
        tab.get_by_role("navigation", name="Pages").get_by_role("link", name=name).click()
        expect(tab.get_by_role("heading", level=1)).to_have_text(name)

    def submit(label, text, verb):
        tab.get_by_label(label).fill(text)
        tab.get_by_role("button", name=verb, exact=True).click()

    def see(text):
        expect(tab.get_by_text(text).first).to_be_visible()
        assert tab.locator("main img, main b, #forged").count() == 0

    tab.goto(str(server.client.base_url))
    tab.get_by_text("Use a token").click()
    submit("Token", "s3cret", "Use it")
    visit("Feeds")
    submit("The address of a feed", site.url("/nothing"), "Add feed")
    see("404")
    submit("The address of a feed", home, "Add feed")
    see(TITLE)
    visit("Watchlists")
    submit("Watch for", "piers", "Watch")
    see("Remove")

    visit("Queue")
    see("unverified")
    see("1 sighting in 1 outlet")
    tab.get_by_role("link", name=FALSE).click()
    see(TITLE)
    # With the page open and a note half written, the deciding article comes.
    tab.get_by_label("Note").fill("It reopened ")
    almanac = item(2, content_text=BRIDGE.text, url=BRIDGE.url)
    site.put("/news.json", json_feed(almanac, rumour, title=TITLE))
    see("Changed from unverified to refuted after new evidence from almanac.example.")
    expect(tab.locator("h1 mark")).to_contain_text("1991")
    expect(tab.locator("blockquote mark").first).to_have_text(BRIDGE.text)
    expect(tab.get_by_label("Note")).to_have_value("It reopened ")
    tab.get_by_label("Verdict").select_option("mixed")
    submit("Note", "It reopened in <i>1991</i>.", "Save review")
    see("An editor changed refuted to mixed.")

    visit("Check")
    submit("A claim", CLAIM, "Check")
    tab.get_by_role("region", name="Result").get_by_role("link", name=CLAIM).click()
    submit("Note", "@SUM(1) <b>No record.</b>", "Save review")
    see("An editor confirmed unverified.")
    visit("Watchlists")
    see(CLAIM)
    visit("Search")
    submit("Words", "Skerrin Bridge", "Search")
    see(TITLE)
    visit("Sources")
    tab.get_by_label("Tier of almanac.example").select_option("primary")
    see("Saved.")

    visit("Activity")
    see("1 mixed")
    with tab.expect_download() as download:
        tab.get_by_role("button", name="CSV").click()
    table = csv.DictReader(io.StringIO(download.value.path().read_text("utf-8-sig")))
    row = next(row for row in table if "piers" in row["claim"])
    assert (row["claim"], row["explanation"][:2]) == (f"'{CLAIM}", "'@")

    reviews = server.client.get("/v1/export/claimreview").text
    assert "<" not in reviews
    assert [one["claimReviewed"] for one in json.loads(reviews)] == [FALSE, CLAIM]
    lines = installation.run("export", "jsonl").stdout.splitlines()
    assert CLAIM in [json.loads(line)["claim"] for line in lines]
    feed = feedparser.parse(io.BytesIO(server.client.get("/v1/verdicts.atom").content))
    titles = {(one.title, one.title_detail.type) for one in feed.entries}
    assert not feed.bozo and (f"Unverified: {CLAIM}", "text/plain") in titles
    outline = lxml.etree.fromstring(server.client.get("/v1/feeds.opml").content).find(".//outline")
    assert outline.get("text") == TITLE

    assert installation.run("export", "training", "--out", "data").returncode == 0
    reviewed = DataSet(installation.folder / "data/verification/reviews")
    labelled = reviewed.read("train", LabelledClaim, None)
    assert [(one.claim, one.verdict) for one in labelled] == [
        (FALSE, "mixed"),
        (CLAIM, "unverified"),
    ]
    assert BRIDGE.text in [
        row.value.text for row in read_documents(reviewed.file("corpus").read_text())
    ]

    tab.set_viewport_size({"width": 360, "height": 700})
    for name in ("Check", "Queue", "Watchlists", "Feeds", "Sources", "Activity"):
        visit(name)
        assert tab.evaluate("document.documentElement.scrollWidth") <= 360, name


def test_a_stranger_checks_signs_up_makes_a_key_and_leaves(installation, browser_page):
    tab = browser_page
    installation.variables["ANONYMOUS"] = "1"
    client = installation.serve().client
    pages = tab.get_by_role("navigation", name="Pages").get_by_role("link")

    def press(name):
        tab.get_by_role("button", name=name, exact=True).click()

    tab.goto(str(client.base_url))
    tab.get_by_label("A claim").fill(FALSE)
    press("Check")
    expect(tab.get_by_text("No evidence on this")).to_be_visible()
    pages.get_by_text("Account").click()
    tab.get_by_text("Make an account").click()
    for label, text in (
        ("Name", TITLE),
        ("Email", "ada@desk.example"),
        ("Password", "long enough"),
    ):
        tab.locator("details[open]").get_by_label(label).fill(text)
    press("Sign up")
    expect(tab.get_by_text("No verdicts yet.")).to_be_visible()
    expect(pages).to_have_text(["Check", "Search", "Account"])

    pages.get_by_text("Account").click()
    tab.get_by_label("What the key is for").fill("scripts")
    press("Make a key")
    key = {"Authorization": f"Bearer {tab.locator('code').inner_text()}"}
    assert client.get("/auth/me", headers=key).json()["user"]["name"] == TITLE
    assert tab.locator("main img").count() == 0
    tab.get_by_label("for good").check()
    press("Delete my account")
    expect(tab.get_by_role("heading", level=1)).to_have_text("Check")
    assert client.get("/auth/me", headers=key).status_code == 401
