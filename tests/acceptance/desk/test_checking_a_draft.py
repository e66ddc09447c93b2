"""From an empty installation to a corrected draft and its annotated copy."""

from playwright.async_api import expect

from tests.support.desk import MARKUP
from tests.support.drafts import DRAFT, INTERVIEW, SURVEY
from tests.support.media import word_document, word_paragraph
from tests.support.memory import query
from tests.support.traces import places_with


async def test_a_draft_is_dropped_corrected_ticked_exported_and_erased(running, tmp_path):
    draft = tmp_path / "Bridge to close.docx"
    paragraphs = [*DRAFT.split("\n\n"), MARKUP]
    draft.write_bytes(word_document("".join(map(word_paragraph, paragraphs))))
    async with running() as (desk, _, context):
        tab = desk.tab

        def line(words):
            return tab.get_by_role("listitem").filter(has_text=words)

        await desk.open()
        await desk.follow("Check a draft")
        await desk.press("Check the draft")
        await desk.sees("Paste or drop the draft first.")
        own, sources = (tab.locator("input[type=file]").nth(place) for place in (0, 1))
        await own.set_input_files(draft)
        for source in (SURVEY, INTERVIEW):
            await sources.set_input_files(source)
        await expect(tab.get_by_role("button", name="Remove")).to_have_count(2)
        await expect(tab.get_by_text("Reading…")).to_have_count(0)
        await desk.press("Check the draft")
        await desk.sees("4 to look at")
        await line("Squall").get_by_label("I have confirmed this").check()
        await expect(line("The cables are")).to_contain_text("Maren Holt · interview · at 01:05")

        await desk.press("Use “£2.4 million”")
        await desk.sees("2 to look at")
        await line("A free ferry").get_by_label("I have confirmed this").check()
        await line("The cables are").get_by_role("button", name="Edit").click()
        sentence = tab.get_by_label("The sentence")
        await sentence.fill((await sentence.input_value()).replace("unsafe", "tired"))
        await expect(desk.button("Save and check")).to_have_attribute("aria-disabled", "false")
        await desk.press("Save and check")
        await desk.sees("Nothing is left to look at")
        await expect(tab.get_by_text("Reading…")).to_have_count(0)
        await tab.reload()
        await desk.sees("Nothing is left to look at")
        assert len(await query(context.database, "select from checks")) == 1

        async with tab.expect_download() as download:
            await desk.press("Export the annotated copy")
        saved = await download.value
        assert saved.suggested_filename == "Bridge to close (annotated).html"
        await saved.save_as(tmp_path / "copy.html")
        copy = await tab.context.new_page()
        await copy.goto((tmp_path / "copy.html").as_uri())
        shown = await copy.inner_text("body")
        for words in ("will cost £2.4 million.", "Confirmed by the checker", "um, tired", MARKUP):
            assert words in shown
        assert await copy.locator("img, b, button, script").count() == 0

        await desk.press("Erase")
        await desk.confirm("Erase")
        await expect(tab.get_by_label("Its text")).to_have_value("")
        assert await places_with(context.database, "Holt") == set()
