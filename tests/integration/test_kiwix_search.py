"""Searches of a real kiwix-serve, with pages in the layout of Wikipedia's ZIM files."""

import os
from datetime import UTC, datetime

import pytest

from claimstream.processors.claims.live_search import Search, search_round
from claimstream.processors.claims.routes import BRIEF
from claimstream.rules.evidence.queries import Query
from claimstream.search.kiwix import Kiwix
from claimstream.search.web import RemainingBudget
from tests.support.kiwix import IS_INSTALLED, serving_zim, write_zim

pytestmark = pytest.mark.skipif(
    not IS_INSTALLED and not os.environ.get("CI"), reason="needs kiwix-tools and zim-tools"
)

NOTICE = """This article is issued from
<a title="Last edited on 2019-03-04" href="https://wiki.example/?oldid=7">Wikipedia</a>. The text is
under <a href="https://creativecommons.org/licenses/by-sa/4.0/">a licence</a>."""
LIFE = "Ann Orr is the mayor of Skerrin. " + "The town has a quay and a market. " * 60
PAGES = {
    "Ann Orr": f'<p>{LIFE}</p><div><div class="zim-footer">{NOTICE}</div></div>',
    "Orrel Dam": f'<div><p>It is a dam.</p><div style="clear:both">{NOTICE}</div></div>',
    "O'Hare & Sons?": "<p>It is a bakery.</p>",
    "Big Wall": 1,
    **{
        f"Ann Orr sings, part {n}": "<p>Ann Orr sings of Ann Orr, by Ann Orr.</p>"
        for n in range(15)
    },
}


@pytest.fixture(scope="module")
def kiwix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("zim")
    mixed = write_zim(folder / "mixed.zim", {"Ann Orr": "<p>Ann Orr chante.</p>"}, "eng,fra")
    with serving_zim(folder, PAGES, mixed) as url:
        yield Kiwix(url)


@pytest.fixture
def search(context, kiwix):
    async def searched(text, language="en"):
        remaining = RemainingBudget("interactive", BRIEF.requests, 60)
        wanted = Search(kiwix, Query(text, language))
        return (await search_round([wanted], remaining, context))[0]

    return searched


async def test_the_subject_s_own_page_is_read_though_others_name_it_more(search):
    own, *others = (await search("Ann Orr")).documents
    assert (own.title, own.text, len(others)) == ("Ann Orr", LIFE.strip(), 2)
    assert own.published_at == datetime(2019, 3, 4, tzinfo=UTC)


async def test_an_older_file_s_licence_notice_dates_the_page_and_is_dropped(search):
    (page,) = (await search("Orrel Dam")).documents
    assert (page.text, page.published_at.year) == ("It is a dam.", 2019)


async def test_another_name_leads_to_the_page(search):
    assert [page.text for page in (await search("Big Wall")).documents] == ["It is a dam."]


async def test_a_page_without_a_date_has_its_book_s(search):
    (page,) = (await search("O'Hare & Sons")).documents
    assert abs(datetime.now(UTC) - page.published_at).days <= 1


async def test_a_multilingual_book_is_searched_only_if_the_language_has_none_of_its_own(search):
    assert not any("chante" in page.text for page in (await search("Ann Orr")).documents)
    assert [page.text for page in (await search("Ann Orr", "fr")).documents] == ["Ann Orr chante."]
    assert "lists no book in the language deu" in (await search("Ann Orr", "de")).summary
