"""The built extension in real Chromium, against the running service."""

import json
import threading
from html import escape

import pytest
from playwright.sync_api import expect

from tests.support.ferry import GAZETTE, RIGHT, SQUALL, WRONG
from tests.support.installation import Installation
from tests.support.llm import ScriptedLlm, citing, completion
from tests.support.mediawiki import Wiki
from tests.support.memory import BRIDGE, FALSE
from tests.support.reader import reading
from tests.support.site import free_port, serving
from tests.support.waiting import PATIENCE

TOWER = "The Gullhaven lighthouse is 41 metres tall."
FERRY = "The Orrel ferry carried 52,000 passengers in 2019."
MARKUP = '<img src=x onerror="document.title=1"><b id="forged">'
EVIDENCE = [
    BRIDGE.model_dump(mode="json", include={"id", "title", "text", "url"})
    | {"published_at": "2024-03-13T00:00:00Z"},
    {"title": "Lighthouse", "text": TOWER, "url": "https://almanac.example/lighthouse"},
    {"title": MARKUP, "text": f"The Varn Tunnel was opened to cars in 1988. {MARKUP}"},
]
# The same words stand in a teaser, hidden, and in the article, where only the last is right.
STORY = f"""
<nav><a href="/other">{FALSE}</a></nav><p hidden>{TOWER}</p>
<article><h1>An island's works</h1>
<p>🌉 Have you ever wondered, as you crossed the water, how it all came to be? We did.</p>
<p id="first">The <a href="/bridge">Skerrin Bridge</a> opened
   in <em>1991</em>. We think that it is lovely, and you might too.</p>
<figure><img src="/photo.png" width=300 height=200></figure>
<p id="second"><span>{TOWER}</span> Why not climb it, if you have the legs?</p>
<p style="margin-top: 150vh" id="third">{FERRY}</p></article>"""


class Gate:
    """Holds the scripted LLM's verdicts back, and so a check in the middle."""

    def __init__(self):
        self.reached, self.open = threading.Event(), threading.Event()

    def __call__(self, claims):
        self.reached.set()
        self.open.wait(PATIENCE)
        return citing("unverified", "supports")(claims)


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    with serving() as site, Installation(tmp_path_factory.mktemp("service")) as installation:
        installation.llm = ScriptedLlm(
            site, preset="llamacpp", tone=completion({"tone": [], "fallacies": []})
        )
        installation.variables["LLMS"] = installation.llm.spec
        installation.client = installation.serve().client
        ingest(installation, *EVIDENCE)
        yield installation


@pytest.fixture
def reader(service, tmp_path):
    with reading(tmp_path, service.client.base_url) as opened:
        yield opened
        assert [failure.error for failure in opened.errors] == []


@pytest.fixture
def publish(site):
    def put(body, path="/story", title="An island's works"):
        html = f"<!doctype html><meta charset=utf-8><title>{escape(title)}</title><body>{body}"
        return site.put(path, html, **{"Content-Type": "text/html"})

    return put


def ingest(installation, *rows):
    (installation.folder / "rows.jsonl").write_text("\n".join(map(json.dumps, rows)))
    installation.json("ingest", "rows.jsonl")


def checks_of(service, url):
    with service.sql() as connection:
        query = "select state from checks where article ->> 'url' = %s order by created_at"
        return [state for (state,) in connection.execute(query, [url])]


def start_held(reader, service, publish, claim):
    """Start an article's check with the LLM, and return once that has it."""
    found = {"claims": [{"claim": claim, "quote": claim, "speaker": None}]}
    gate = Gate()
    service.llm.script |= {"decompose": completion(found), "judge": gate}
    reader.visit(publish(f"<article><p>{claim}</p></article>"))
    reader.panel.get_by_label("Model", exact=True).select_option(service.llm.id)
    reader.until(lambda: reader.stored()["settings"]["model"], "the model")
    reader.press("Check this article")
    reader.until(gate.reached.is_set, "the LLM")
    reader.see("Asking the LLM")
    return gate


def test_an_article_is_marked_cached_and_analysed_again(reader, service, publish):
    reader.visit(publish(STORY))
    reader.see("Only text is checked, not the 1 image.")
    url, before = reader.tab.url, reader.tab.inner_html("body")
    assert checks_of(service, url) == []
    for _ in range(2):
        reader.fire("commands.onCommand", "check")
    reader.see("Trust facts")
    reader.see_highlights(refuted=[FALSE], supported=[TOWER], unverified=[FERRY])
    assert ["1991" in words for words in reader.highlights()["fault"]] == [True]
    places = "[...CSS.highlights].flatMap(([name, all]) => name.endsWith('fault') ? [] : [...all])"
    places += ".map(range => range.startContainer.parentElement.closest('p')?.id).sort()"
    assert reader.tab.evaluate(places) == ["first", "second", "third"]
    assert reader.tab.inner_html("body") == before
    reader.see_badge("D")
    card = reader.card(FALSE).inner_text().replace("\xa0", " ")
    order = [card.index(part) for part in (BRIDGE.text, "Mar 13, 2024", "Refuted", "confidence")]
    assert order == sorted(order)
    reader.panel.get_by_text("1 claim with no evidence yet").click()
    assert "No evidence yet" in reader.card(FERRY).inner_text()
    assert "confidence" not in reader.card(FERRY).inner_text()

    reader.tab.click("#second span")
    expect(reader.card(TOWER)).to_have_attribute("aria-current", "true")
    reader.card(FERRY).get_by_text("Show in page").click()
    expect(reader.tab.locator("#third")).to_be_in_viewport()

    # A framework redraws the page. Then the reader comes back to it by a campaign's link.
    reader.tab.evaluate("document.body.innerHTML += ''")
    reader.see_highlights(refuted=[FALSE], supported=[TOWER], unverified=[FERRY])
    reader.visit(f"{url}?utm_source=mail#top")
    reader.see("Trust facts")
    focus = "chrome.storage.session.get('focus').then(all => all.focus.at)"
    earlier = reader.options.evaluate(focus)
    reader.fire("contextMenus.onClicked", {"menuItemId": "article"})
    reader.until(lambda: reader.options.evaluate(focus) > earlier, "the cached answer")
    (first,) = reader.entries()
    assert checks_of(service, url) == ["done"]

    reader.press("Re-analyse")
    reader.until(
        lambda: first["id"] not in [entry["id"] for entry in reader.entries()], "a new report"
    )
    assert checks_of(service, url) == ["done", "done"]

    reader.worker.evaluate("() => { const now = Date.now; Date.now = () => now() + 3_601_000 }")
    reader.fire("commands.onCommand", "check")
    reader.until(lambda: checks_of(service, url) == ["done"] * 3, "a check after an hour")
    reader.see_badge("D")

    # Or the highlight would move to the same words in the teaser.
    reader.tab.locator("nav").evaluate("teaser => teaser.remove()")
    reader.tab.locator("em").evaluate("year => year.before('part in ')")
    reader.see_highlights(supported=[TOWER], unverified=[FERRY])
    reader.see_badge("")
    reader.tab.evaluate("document.body.innerHTML = '<p>Quite another story is told here now.</p>'")
    reader.see("The page has changed since it was checked")
    reader.see_highlights()
    reader.see_badge("")


@pytest.mark.parametrize("host", ["news.test", "127.0.0.1"])
def test_the_words_in_an_image_are_checked(reader, site, publish, host):
    """The page may read its own site's image. The server fetches another site's."""
    reader.tab.set_content(f'<p style="font: 28px sans-serif; padding: 1em">{FALSE}</p>')
    url = site.put("/post.png", reader.tab.locator("p").screenshot()).replace("127.0.0.1", host)
    reader.visit(publish(f'<img src="{url}">'))
    reader.fire("contextMenus.onClicked", {"menuItemId": "image", "srcUrl": url})
    expect(reader.card(FALSE)).to_contain_text("Refuted")
    reader.see("Only the words are checked, and not the picture.")
    agents = [headers["User-Agent"] for path, headers in site.requests if path == "/post.png"]
    assert any("claimstream" in agent for agent in agents) == (host == "127.0.0.1")


def test_a_selection_is_checked_disputed_and_reviewed(reader, service, publish):
    claim = "The Skerrin Bridge was opened in 1950."
    reader.visit(publish(f"<p>{claim}</p><p>It is said that <span>{claim}</span></p>"))
    reader.select("span")
    reader.fire("contextMenus.onClicked", {"menuItemId": "selection", "selectionText": claim})
    reader.see_highlights(refuted=[claim])
    marked = "[...CSS.highlights.get('claimstream-refuted')][0].startContainer.parentNode.tagName"
    assert reader.tab.evaluate(marked) == "SPAN"

    reader.see("Automatic")
    reader.press("Dispute")
    reader.panel.get_by_label("What is wrong").fill(f"A footbridge did. {MARKUP}")
    reader.press("Send to the desk")
    reader.see("Sent to the desk")
    top = service.client.get("/v1/queue").json()["rows"][0]
    assert (top["claim"], top["disputes"]) == (claim, 1)
    review = {"verdict": "mixed", "note": MARKUP, "reviewer": MARKUP}
    service.client.post(f"/v1/claims/{top['claim_id']}/review", json=review).raise_for_status()
    reader.see("Editor’s verdict")
    reader.see_highlights(mixed=[claim])
    assert MARKUP in reader.card(claim).inner_text()
    assert reader.panel.locator("img, #forged").count() == 0
    assert service.client.get("/v1/queue?view=flagged").json()["rows"] == []


def test_the_tooltip_appears_only_once_it_is_turned_on(reader, publish):
    def select_and_click_beside():
        reader.tab.evaluate("getSelection().empty()")
        reader.tab.click("span", click_count=3)
        reader.tab.wait_for_timeout(200)
        box = reader.tab.locator("span").bounding_box()
        reader.tab.mouse.click(box["x"] + box["width"], box["y"] + box["height"] + 20)

    # The browser's question cannot be answered here, and it asks none about loopback.
    reader.tab.goto(publish(f"<p><span>{TOWER}</span></p>"))
    reader.click_toolbar()
    switch = reader.panel.get_by_label("Show a Check button")
    switch.wait_for()
    select_and_click_beside()
    assert reader.tab.locator("claimstream-overlay").count() == 0
    switch.click()
    expect(switch).to_be_checked()
    reader.tab.reload()
    reader.until(lambda: select_and_click_beside() or reader.entries(), "the tooltip")
    reader.see_highlights(supported=[TOWER])


def test_no_page_is_read_without_the_readers_click(reader, publish):
    reader.visit(publish(STORY))
    reader.see("Check this article")
    reader.tab.goto(reader.tab.url.replace("news.test", "bank.test"))
    reader.see("click the claimstream button")
    assert reader.entries() == []


def test_cancel_stops_the_server_too(reader, service, publish):
    gate = start_held(reader, service, publish, "The Skerrin Bridge opened in 1960.")
    reader.press("Cancel")
    reader.see("Cancelled")
    reader.until(lambda: checks_of(service, reader.tab.url) == ["cancelled"], "the server")
    gate.open.set()
    reader.press("Use the local models")
    reader.see("Trust facts")
    assert checks_of(service, reader.tab.url) == ["cancelled", "done"]


def test_a_stopped_worker_resumes_with_nothing_lost(reader, service, publish):
    claim = "The Skerrin Bridge opened in 1961."
    gate = start_held(reader, service, publish, claim)
    (entry,) = reader.entries()
    # Either page would wake the worker before the result came.
    reader.panel.close()
    reader.options.goto(reader.options.url.replace("options.html", "LICENSES.txt"))
    reader.options.evaluate("chrome.alarms.clearAll()")
    reader.stop_worker()
    gate.open.set()
    reader.until(lambda: checks_of(service, reader.tab.url) == ["done"], "the server")
    assert [stored["state"] for stored in reader.entries()] == ["running"]
    reader.click_toolbar()
    reader.see("Trust facts")
    reader.see_highlights(refuted=[claim])
    assert [stored["checkId"] for stored in reader.entries()] == [entry["checkId"]]

    reader.panel.get_by_label("Model", exact=True).select_option("")
    reader.press("Check this article")
    scores = reader.panel.get_by_label("Scores by model").get_by_role("listitem")
    expect(scores).to_contain_text(["Local models", service.llm.id])


def test_revisions_arrive_even_if_the_browser_was_closed(service, publish, tmp_path):
    mill, pier = "The Harrow Mill closed in 1982.", "The Dunmere Pier is 300 metres long."
    url = publish(f"<article><p>{mill}</p><p>{pier}</p></article>")
    with reading(tmp_path, service.client.base_url) as reader:
        reader.visit(url)
        reader.press("Check this article")
        reader.see("Not rated")
        reader.see_badge("–")
        ingest(service, {"text": pier, "url": "https://almanac.example/pier"})
        reader.see("Revised from “Unverified”")
        reader.see_highlights(supported=[pier], unverified=[mill])
        reader.see_badge("A")
        reader.until(lambda: not reader.entries()[0]["revised"], "the reader to have seen it")

    ingest(service, {"text": "The Harrow Mill closed in 1957.", "url": "https://a.example/mill"})
    service.json("verdicts")
    with reading(tmp_path, service.client.base_url) as reader:
        reader.see_badge("↻1")
        reader.visit(publish("<p>Elsewhere.</p>", "/other"))
        reader.press("History ↻1")
        reader.see("↻ Revised")
        reader.panel.get_by_label("Search").fill("harrow refuted")
        reader.see("1 check · 2 claims")
        reader.panel.get_by_label("Search").fill("no such words")
        reader.see("0 checks")
        reader.visit(url)
        reader.see_highlights(supported=[pier], refuted=[mill])
        reader.see_badge("D")

        reader.options.get_by_role("button", name="Clear my data").click()
        reader.options.get_by_role("button", name="Yes, clear it all").click()
        expect(reader.options.get_by_text("Cleared.")).to_be_visible()
        assert reader.entries() == [] and "settings" not in reader.stored()
        reader.see_highlights()


def test_a_discrepancy_is_shown_with_its_correction_and_the_rest_quietly(reader, service, publish):
    ingest(service, GAZETTE.model_dump(mode="json", include={"id", "url", "title", "text"}))
    paragraphs = "".join(f"<p>{text}</p>" for text in SQUALL.text.split("\n\n"))
    reader.visit(publish(f"<article>{paragraphs}</article>", title=SQUALL.title))
    reader.press("Check this article")
    reader.see("Compared with gazette.example.")
    reader.until(lambda: reader.highlights().get("fault") == [WRONG], "the words at fault")
    assert any("Norvik shipyard" in words for words in reader.highlights()["confirmed"])
    first = reader.panel.locator(".claim").first
    expect(first.locator("mark")).to_have_text(WRONG)
    expect(first).to_contain_text(f"The source has “{RIGHT}”.")

    # As version 0.1 stored it.
    (entry,) = reader.entries()
    del entry["sentences"]
    for name in ("counts", "compared_with", "not_compared", "story_id"):
        del entry["summary"][name]
    for claim in entry["claims"]:
        del claim["context"], claim["correction"], claim["unsupported"]
        for quote in claim["evidence"]:
            del quote["series"]
    panel = reader.panel
    address = panel.url
    panel.goto("about:blank")  # No page of an extension stays open through its upgrade.
    reader.options.evaluate(
        """entry => chrome.storage.local.remove("format")
            .then(() => chrome.storage.local.set({[`entry:${entry.id}`]: entry}))""",
        entry,
    )
    panel.goto(address)
    expect(reader.panel.get_by_text("Compared with")).to_have_count(0)
    expect(reader.panel.locator(".facts .sub.mixed dd")).to_have_text("1")
    expect(reader.card(WRONG)).to_contain_text("Mixed")


def test_with_the_server_down_it_says_how_to_start_one(service, publish, tmp_path):
    with reading(tmp_path, f"http://127.0.0.1:{free_port()}") as reader:
        expect(reader.options.get_by_text("claimstream serve", exact=True)).to_be_visible()
        reader.visit(publish(STORY))
        reader.see("claimstream serve")
        reader.panel.get_by_label("A claim").fill(TOWER)
        reader.panel.get_by_label("A claim").press("Enter")
        reader.see("The server cannot be reached.")
        reader.see("3 attempts")
        reader.use_server(str(service.client.base_url))
        reader.tab.bring_to_front()
        reader.see("Live")
        reader.press("Try again")
        expect(reader.card(TOWER)).to_contain_text("Supported")


def test_hostile_markup_stays_text(reader, publish):
    claim = "The Varn Tunnel opened in 1988."
    traps = '<div id="claimstream"></div><style>claimstream-overlay { display: none }</style>'
    piers = "<img src=y onload=alert(2)> has 12 piers."
    body = f"{traps}<article><p>{claim}</p><p><span>{escape(piers)}</span></p>"
    reader.visit(publish(body, title=f"{MARKUP} news"))
    reader.see(f"{MARKUP} news")
    reader.press("Check this article")
    expect(reader.card(claim)).to_contain_text(MARKUP)
    reader.select("span")
    reader.fire("commands.onCommand", "check")
    expect(reader.card(piers).first).to_be_visible()
    host = reader.tab.locator("claimstream-overlay")
    assert host.evaluate("host => [host.shadowRoot, host.checkVisibility()]") == [None, True]
    inside = reader.context.new_cdp_session(reader.tab).send(
        "DOM.getDocument", {"depth": -1, "pierce": True}
    )
    assert '"BLOCKQUOTE"' in json.dumps(inside) and '"IMG"' not in json.dumps(inside)
    assert reader.panel.locator("img, #forged").count() == 0
    reader.press("History")
    reader.see(f"{MARKUP} news")
    assert reader.panel.locator("img, #forged").count() == 0


def test_a_reader_signs_in_asks_for_a_search_and_is_told_of_their_limit(
    installation, tmp_path, publish, site
):
    wiki = Wiki(site, {BRIDGE.title: BRIDGE.text})
    installation.variables |= {"TIERS": "free=-/2/-", "LIVE_SEARCH": "on"}
    installation.variables |= {"SEARCH_PROVIDERS": "wikipedia", "WIKIPEDIA_URL": wiki.url}
    installation.json("users", "add", "ada@desk.example", typed="long enough")
    with reading(tmp_path / "browser", installation.serve().client.base_url) as reader:
        reader.options.get_by_label("Email").fill("ada@desk.example")
        reader.options.get_by_label("Password").fill("long enough")
        reader.options.get_by_role("button", name="Save").click()
        reader.until(lambda: reader.stored()["settings"]["token"].startswith("cs_"), "a key")
        assert "long enough" not in json.dumps(reader.stored())
        reader.visit(publish(STORY))
        reader.press("Check this article")
        reader.see("Trust facts")
        reader.see("This check used only what the server has already read.")
        assert wiki.queries == []
        reader.press("Search Wikipedia")
        reader.see(BRIDGE.text)
        reader.until(lambda: [one["state"] for one in reader.entries()] == ["done"], "one result")
        reader.press("Re-analyse")
        reader.see("The limit of 2 a day has been reached")


def test_an_article_is_checked_against_its_links(reader, publish, site):
    story = STORY.replace("/bridge", site.put("/bridge", BRIDGE.text))
    reader.visit(publish(story.replace(TOWER, f'<a href="{site.url("/gone")}">{TOWER}</a>')))
    reader.see("It links to 2 pages")
    reader.press("Check against its links")
    reader.see("Where this has “1991”")
    reader.see("Dead link:")
    reader.until(lambda: reader.highlights().get("fault") == ["1991"], "the mark")
