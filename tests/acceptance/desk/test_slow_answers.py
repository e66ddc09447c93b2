"""What is done while something else is being saved is saved after it."""

from playwright.async_api import expect

from tests.support.feeds import json_feed, page
from tests.support.gateway import signed_in
from tests.support.memory import BRIDGE, ingest


async def test_a_second_file_and_a_page_are_added_and_show_their_progress(running, site):
    async with running() as (desk, _, _):
        await desk.open("documents")
        async with desk.slowly("**/v1/documents"):
            await desk.drop("empty.txt", "")
            await desk.drop("gulls.txt", "Gulls nest here.")
            await desk.drop("terns.txt", "Terns nest there.")
            await desk.fill(The_address_of_a_page=site.put("/a", page("The pier is long. " * 30)))
            await desk.press("Add page")
            await desk.sees("Fetching and reading the page…")
        for said in "Cannot read empty.txt", "gulls.txt: Added 1", "terns.txt: Added 1":
            await desk.sees(said)
        await expect(desk.tab.locator(".rows > li")).to_have_count(3)


async def test_a_second_list_and_a_second_feed_are_followed(running, site):
    urls = [site.put(f"/{number}", json_feed(title=f"Feed {number}")) for number in range(4)]
    async with running() as (desk, _, _):
        await desk.open("feeds")
        async with desk.slowly("**/v1/feeds{,/import}"):
            for name, url in zip("ab", urls[:2], strict=True):
                await desk.drop(f"{name}.opml", f'<opml><outline xmlUrl="{url}"/></opml>')
            for url in urls[2:]:
                await desk.fill(The_address_of_a_feed=url)
                await desk.press("Add feed")
            await desk.sees("Looking for its feed…")
            await desk.fill(The_address_of_a_feed="half-typed.exa")
        await desk.sees("Following 1 feed from b.opml.")
        await desk.sees("Following Feed 3.")
        await expect(desk.tab.locator(".rows > li")).to_have_count(4)
        await expect(desk.tab.get_by_label("The address of a feed")).to_have_value("half-typed.exa")


async def test_a_tick_after_a_tier_and_two_presses_on_a_role_are_all_saved(two_editors):
    async with two_editors() as (desk, _, client, context):
        await ingest(context, BRIDGE)
        await desk.open("sources")
        async with desk.slowly("**/v1/sources/*"):
            await desk.tab.get_by_label("Tier of almanac.example").select_option("primary")
            await desk.tab.get_by_label("Watch only almanac.example").check()
        await desk.sees("Saved.")
        (source,) = (await client.get("/v1/sources")).json()
        assert (source["tier"], source["watch_only"]) == ("primary", True)

        await signed_in(context, "cy", "reader")
        await desk.open("account")
        async with desk.slowly("**/v1/users/*"):
            for _ in range(2):
                await desk.tab.get_by_label("Role of cy@").press("ArrowDown")
        await desk.sees("Saved.")
        assert {user["role"] for user in (await client.get("/v1/users")).json()} == {"admin"}
