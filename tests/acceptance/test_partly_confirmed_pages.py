"""The built desk and extension show a made-up, partly confirmed report from a mock gateway."""

import json
import mimetypes
from html import escape
from pathlib import Path

import pytest
from playwright.sync_api import expect

import claimstream
from claimstream.schemas.verdicts import Report
from tests.support.partly import CLAIM, SENTENCES, TEXT, VERDICT
from tests.support.reader import reading
from tests.support.site import serving

UNSUPPORTED = ["on Tuesday", "<b>four</b>", "a car", "new"]
REPORT = Report(
    article_id="a",
    url=None,
    title="A bridge opens",
    text=TEXT,
    partial=False,
    not_checked=None,
    trust_score=97,
    grade="B",
    rated=False,
    claims=[VERDICT],
    sentences=SENTENCES,
    checked_at=VERDICT.checked_at,
)


def answer_as_gateway(site, is_old):
    def without_field(fields):
        return {name: value for name, value in fields.items() if name != "unsupported"}

    report = json.loads(REPORT.model_dump_json(), object_hook=without_field if is_old else None)
    check = {"state": "done", "report": report, "verdicts": [], "sentences": [], "preview": []}
    lists = ("surroundings", "sightings", "steps", "disputes", "wordings", "edits")
    replies = {
        "/auth/me": {"role": "reader"},
        "/v1/overview": {"documents": 2, "fact_checks": 0, "providers": []},
        "/v1/models": {"models": []},
        "/v1/checks": {"check_id": "1"},
        "/v1/checks/1": check | {"check_id": "1"},
        "/v1/checks/1/details": {"article": {}, "overall_verdicts": {}, "unasked_providers": []},
        "/v1/claims/bridge": {"claim": CLAIM, "revisions": report["claims"]}
        | {name: [] for name in lists},
    }
    for path, reply in replies.items():
        site.put(path, json.dumps(reply))
    for file in (Path(claimstream.__file__).parent / "gateway/desk").iterdir():
        path = "/" if file.name == "index.html" else f"/desk/{file.name}"
        site.put(path, file.read_bytes(), **{"Content-Type": mimetypes.guess_type(file)[0]})


@pytest.mark.parametrize("is_old", [False, True])
def test_the_unsupported_words_are_marked_unless_the_report_is_older(tmp_path, is_old):
    wanted = [] if is_old else UNSUPPORTED
    with serving() as site, reading(tmp_path, site.url("")) as reader:
        answer_as_gateway(site, is_old)
        tab = reader.tab
        tab.goto(site.url("/#/checks/1"))
        tab.locator(".article .sentence").first.click()
        expect(tab.locator("mark.unsupported")).to_have_text(wanted)
        expect(tab.locator(".aside .chip")).to_contain_text("Unverified" if is_old else "Partly")
        tab.screenshot(path=tmp_path / "report.png", full_page=True)
        tab.get_by_text("Open the claim").click()
        expect(tab.get_by_role("heading", level=1)).to_have_text(CLAIM)
        expect(tab.locator("mark.unsupported")).to_have_text(wanted[:2])
        tab.screenshot(path=tmp_path / "claim.png")

        body = "".join(f"<p>{escape(line)}</p>" for line in TEXT.splitlines())
        page = f"<meta charset=utf-8><article style='margin: 3em'>{body}</article>"
        reader.visit(site.put("/story", page, **{"Content-Type": "text/html"}))
        reader.press("Check this article")
        expect(reader.card(CLAIM)).to_contain_text("No evidence yet" if is_old else "Partly")
        expect(reader.panel.locator("mark.unsupported")).to_have_text(wanted)
        reader.until(reader.highlights, "the highlights")
        assert reader.highlights().get("unsupported", []) == wanted
        if not is_old:
            expect(reader.panel.get_by_text("No evidence yet")).to_have_count(0)
            reader.panel.get_by_text("1 more fact partly confirmed").click()
        tab.screenshot(path=tmp_path / "page.png")
        reader.panel.screenshot(path=tmp_path / "panel.png", full_page=True)
        assert [failure.error for failure in reader.errors] == []
