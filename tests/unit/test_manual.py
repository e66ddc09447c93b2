"""The manual agrees with the code, and its links lead somewhere."""

import re

import pytest

from tests.support import settings_page
from tests.support.site import ROOT

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").rglob("*.md"))]


def anchors_of(page):
    headings = re.findall(r"^#+ (.+)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_the_settings_page_is_current():
    written = settings_page.PAGE.read_text()
    assert written == settings_page.page(), "run: python -m tests.support.settings_page"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_paths_and_settings_exist(page):
    text = page.read_text()
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / path if path else page
        assert target.exists() and (not anchor or anchor in anchors_of(target)), (path, anchor)
    for module in re.findall(r"`((?:\w+/)+\w+\.py)`", text):
        assert (ROOT / module).exists() or (ROOT / "claimstream" / module).exists(), module
    known = settings_page.page()
    assert [name for name in re.findall(r"CLAIMSTREAM_\w+", text) if name not in known] == []
