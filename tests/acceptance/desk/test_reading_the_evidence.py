"""Tables and documents: dropping one, finding it, and opening it where it was quoted."""

from playwright.async_api import expect

from claimstream.schemas.documents import Document
from tests.support import pdfs
from tests.support.memory import BRIDGE, FALSE, check, ingest

RATES = "Country,2020,2021,2022\nPeru,4,5,7\nChile,3,4,11\n"


async def test_a_dropped_table_is_asked_only_what_is_missing_and_can_then_be_read(running):
    async with running() as (desk, _, context):
        picker = "input[type=file][multiple]"
        await desk.open("welcome")
        await desk.drop("people.csv", "name,town\nAnn,Orrel\n", picker)
        await desk.sees("CSV with a column named text")
        await desk.drop("rates.csv", RATES, picker)
        await desk.sees("2 places · 2020 to 2022")
        await expect(desk.tab.locator(".aside input")).to_have_count(1)
        await desk.fill(What_it_measures="Inflation (%)")
        await desk.press("Add this table")
        await desk.sees("rates.csv: 2 series added.")

        await desk.drop("trade.csv", "Year;Boats\n2020;1.200\n2021;1.300\n", picker)
        await desk.fill(What_it_measures="Boats in Orrel", Decimal_mark=",")
        await desk.press("Add this table")
        await desk.sees("2021: 1,300")

        await ingest(context)
        await desk.open("search?q=inflation")
        await desk.tab.get_by_role("region", name="Tables").get_by_role("link").click()
        await desk.tab.get_by_label("Series", exact=True).select_option("1")
        await expect(desk.tab.get_by_role("row").nth(1)).to_have_text("20227%")
        await expect(desk.tab.get_by_role("img", name="A chart")).to_be_visible()


async def test_a_quote_opens_its_document_at_its_page(running):
    def filler(page):
        lines = (f"Boat number {page}{line} was painted in the spring." for line in range(12))
        return "".join(pdfs.text(words, y=650 - 40 * n) for n, words in enumerate(lines))

    cited = pdfs.text("Bridges", y=740, size=20, font="B") + pdfs.text(BRIDGE.text)
    async with running() as (desk, _, context):
        await desk.open("documents")
        await desk.drop("report.pdf", pdfs.pdf(*map(filler, range(1, 5)), cited, filler(6)))
        await desk.sees("report.pdf: Added 1 document.")
        await ingest(context)
        await desk.open(f"checks/{(await check(context, FALSE)).check_id}")
        await desk.sees("page 5")
        await desk.follow("Stored text")
        text = desk.tab.locator(".whole-text")
        await expect(text.locator("mark")).to_have_text(BRIDGE.text)
        await expect(text.locator("mark")).to_be_in_viewport()
        await expect(text.locator(".place")).to_have_text([f"page {n}" for n in range(1, 7)])
        await expect(text.get_by_role("heading")).to_have_text("Bridges")
        assert "#" not in await text.inner_text()


async def test_names_are_found_in_plain_letters_and_a_search_can_be_made_again(running):
    async with running() as (desk, _, context):
        await desk.open("search?q=Sorensen")
        await desk.sees("Nothing matches")
        await ingest(context, Document(id="crew", text="Sørensen, Wałęsa and Łukasz rowed."))
        await check(context, "Łukasz Wałęsa beat Sørensen in 1999.")
        for typed, name in ("Sorensen", "Sørensen"), ("Walesa", "Wałęsa"), ("lukasz", "Łukasz"):
            await desk.fill(Words=typed)
            await desk.press("Search")
            await expect(desk.tab.locator("mark")).to_have_text([name, name])
