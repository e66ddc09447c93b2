"""A reader's first day: from a new installation to a discrepancy with an outlet nobody follows."""

from tests.support.ferry import GAZETTE, RADIO, RIGHT, SQUALL, WRONG
from tests.support.headlines import Gdelt, page, publish
from tests.support.reader import reading
from tests.support.site import serving


def test_the_extensions_offer_leads_to_a_discrepancy(installation, site, tmp_path):
    with serving("127.0.0.2") as outlet, serving("127.0.0.3") as gdelt:
        installation.variables["HEADLINE_URLS"] = Gdelt(gdelt, [publish(outlet, GAZETTE)]).url
        with reading(tmp_path, installation.serve().client.base_url) as reader:
            html = page(SQUALL.title, SQUALL.text)
            reader.visit(site.put("/story", html, **{"Content-Type": "text/html"}))
            reader.press("Check this article")
            reader.see("No other report to compare with")
            reader.see("with no evidence yet")
            reader.see("shows their publishers an interest in the event")
            assert gdelt.requests == outlet.requests == []

            reader.press("Turn on headlines")
            reader.see(f"Where this has “{WRONG}”, 127.0.0.2 has “{RIGHT}”.")
            link = reader.panel.get_by_role("region", name="Coverage").get_by_role("link").first
            assert link.inner_text() == GAZETTE.title
            reader.until(lambda: reader.highlights().get("fault") == [WRONG], "the mark")
            assert reader.errors == []


def test_an_article_is_compared_with_another_open_tab(installation, site, tmp_path):
    with reading(tmp_path, installation.serve().client.base_url) as reader:
        reader.tab.goto(publish(site, RADIO)["url"])
        reader.click_toolbar()
        reader.tab = reader.context.new_page()
        reader.visit(publish(site, SQUALL)["url"])
        reader.press("Check this article")
        reader.press(f"Compare with “{RADIO.title}”")
        reader.see(f"Against “{RADIO.title}”")
        reader.see(f"has “{RIGHT}”")
