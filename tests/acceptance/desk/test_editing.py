"""What editors do at once, by accident, or on a page that has gone stale."""

from playwright.async_api import expect

from claimstream.schemas.checks import Article
from claimstream.schemas.documents import Document
from tests.support.feeds import item, json_feed
from tests.support.memory import BRIDGE, FALSE, TRUE, check, ingest, query
from tests.support.waiting import eventually


async def page_of(context, claim):
    return f"claims/{(await check(context, claim)).verdicts[0].claim_id}"


async def test_a_review_follows_the_verdict_and_overwrites_no_one_unseen(running, new_desk):
    async with running() as (desk, client, context):
        place, other = await page_of(context, FALSE), await new_desk(client.base_url)
        await desk.open(place)
        await ingest(context, BRIDGE)
        await desk.sees("Changed from unverified to refuted")
        await other.open(place)
        await other.fill(Note="It reopened then.")
        await other.tab.get_by_label("Mixed").check()

        await desk.fill(Note="The almanac is plain.\nIt says 1974.")
        await desk.press("Save review")
        await desk.sees("An editor confirmed refuted.")
        assert "plain.\nIt says" in await desk.tab.locator(".verdict .note").inner_text()

        await other.sees("While you were writing: An editor confirmed refuted.")
        await other.press("Save review")
        await other.sees("Not saved")
        assert len(await query(context.database, "select from reviews")) == 1
        await other.press("Save review")
        await desk.sees("An editor changed refuted to mixed.")


async def test_a_setting_changes_alone_and_a_failed_save_is_undone(running, new_desk):
    async with running(token="s3cret") as (desk, client, context):
        client.headers["Authorization"] = "Bearer s3cret"
        await ingest(context, BRIDGE)
        user = {
            "email": "bo@desk.example",
            "name": "Bo",
            "password": "long enough",
            "role": "reader",
        }
        await client.post("/v1/users", json=user)
        other = await new_desk(client.base_url)
        for editor in (desk, other):
            await editor.tab.add_init_script("localStorage.token = 's3cret'")
            await editor.open("sources")
        watch_only = desk.tab.get_by_label("Watch only almanac.example")
        await watch_only.check()
        await desk.sees("Saved.")
        await other.tab.get_by_label("Tier of almanac.example").select_option("primary")
        await other.sees("Saved.")
        (source,) = (await client.get("/v1/sources")).json()
        assert (source["tier"], source["watch_only"]) == ("primary", True)

        await desk.tab.route("**/v1/sources/*", lambda route: route.abort())
        await watch_only.click()
        await desk.sees("cannot be reached")
        await expect(watch_only).to_be_checked()

        for editor in (desk, other):
            await editor.visit("Account")
        for editor, label, value in ((desk, "Role", "editor"), (other, "Tier", "pro")):
            await editor.tab.get_by_label(f"{label} of bo@").select_option(value)
            await editor.sees("Saved.")
        (saved,) = (await client.get("/v1/users")).json()
        assert (saved["role"], saved["tier"]) == ("editor", "pro")


async def test_removing_asks_first_and_feeds_keep_their_places(running, site):
    urls = [site.put(f"/{number}", json_feed(title=f"Feed {number}")) for number in range(4)]
    listed = "".join(f'<outline xmlUrl="{url}"/>' for url in urls)
    async with running() as (desk, client, _):
        await desk.open("feeds")
        opml = {"name": "a.opml", "mimeType": "text/xml", "buffer": f"<opml>{listed}".encode()}
        await desk.tab.locator("input[type=file]").set_input_files(opml)
        await desk.sees("Following 4 feeds from a.opml.")
        names = desk.tab.locator(".rows strong")
        order = await names.all_inner_texts()
        site.put(f"/{order[-1][-1]}", "", 500)
        await desk.sees("In trouble (1)")
        assert await names.all_inner_texts() == order

        await desk.fill(The_address_of_a_feed=site.url(f"/{order[0][-1]}"))
        await desk.press("Add feed")
        await desk.sees(f"You already follow {order[0]}")
        await desk.fill(The_address_of_a_feed=site.put("/plain", "Only words."))
        await desk.press("Add feed")
        await expect(desk.tab.get_by_role("alert")).to_contain_text("is not a feed")
        assert (await desk.tab.get_by_role("alert").inner_text()).startswith("http://")
        await desk.fill(The_address_of_a_feed=urls[0].replace("http:", "https:"))
        await desk.press("Add feed")
        await desk.sees("no secure connection could be made")

        for words in ("ferry", "bridge"):
            await client.post("/v1/watchlists", json={"query": words})
        for place, name, route in (("feeds", order[0], "feeds"), ("alerts", "ferry", "watchlists")):
            await desk.open(place)
            before = len((await client.get(f"/v1/{route}")).json())
            await desk.button(f"Remove {name}").dblclick()
            await desk.tab.get_by_role("dialog").get_by_role("button", name="Remove").dblclick()
            await expect(desk.button(f"Remove {name}")).to_have_count(0)
            await expect(desk.tab.get_by_role("dialog")).to_have_count(0)
            assert len((await client.get(f"/v1/{route}")).json()) == before - 1


async def test_a_revised_claim_counts_once_and_is_listed_as_it_is_now(running):
    async with running() as (desk, _, context):
        await check(context, FALSE)
        await ingest(context, BRIDGE)
        await desk.open("activity")
        await desk.sees("1 refuted")
        await desk.sees("0 unverified")
        await desk.visit("Check")
        await expect(desk.tab.locator(".rows .chip")).to_have_text(["✕ Refuted"])


async def test_alerts_come_when_a_watched_claim_turns_and_can_be_marked_read(running, site):
    async with running() as (desk, client, context):
        await desk.open("alerts")
        await desk.fill(Watch_for="bridges")
        await desk.press("Watch")
        await desk.sees("Watching “bridges”.")
        feed = json_feed(item(1, content_text=FALSE, url="https://squall.example/a"))
        await client.post("/v1/feeds", json={"url": site.put("/feed", feed)})
        (row,) = await eventually(lambda: query(context.database, "select claim_id from verdicts"))
        assert (await client.get("/v1/alerts")).json() == []

        await ingest(context, BRIDGE)
        await desk.sees("1 unread")
        review = {"verdict": "supported", "note": "It reopened."}
        await client.post(f"/v1/claims/{row['claim_id']}/review", json=review)
        await desk.sees("An editor changed refuted to supported.")
        await expect(desk.tab.locator("nav .count")).to_contain_text("2")
        await desk.press("Mark all as read")
        await desk.sees("None unread")
        await expect(desk.tab.locator("nav .count, .unread")).to_have_count(0)


async def test_a_report_and_its_claim_s_page_each_explain_why_they_differ(running):
    async with running() as (desk, _, context):
        await ingest(context, BRIDGE)
        article = await check(context, Article(text=TRUE, url=BRIDGE.url))
        await check(context, TRUE)
        await desk.open(f"checks/{article.check_id}")
        await desk.tab.locator(".article .sentence").click()
        await desk.sees("No independent evidence was found")
        await desk.sees("The claim’s own page says supported")
        await desk.follow("Open the claim")
        await desk.sees("says unverified instead")


async def test_an_article_is_one_sighting_however_often_it_is_checked(running):
    async with running() as (desk, _, context):
        for campaign in ("", "?utm_source=a", "?utm_source=b"):
            await check(context, Article(text=TRUE, url=f"https://squall.example/a{campaign}"))
        await check(context, Article(text=f"{TRUE} Gulls are nice."))
        await desk.open("queue")
        await desk.sees("2 sightings in 1 outlet")
        await desk.follow(TRUE)
        await expect(
            desk.tab.get_by_role("region", name="Where it was said").locator("li")
        ).to_have_count(2)
        await desk.sees("A pasted text")
        await desk.does_not_see("Asked directly")


async def test_the_check_box_shows_its_guess_and_takes_another(running):
    guesses = {
        "Prof. Orr opened the bridge in 1974.": "One claim",
        "It is 5 km. It is old.": "An article’s text",
        "Lt. Col. Adams flew 40 missions on Jan. 5.": "One claim",
        "He met Adams. They flew 40 missions.": "An article’s text",
        "Supt. Orr said approx. 40 came at 9 a.m. Monday.": "One claim",
        "example.org/story": "An address",
    }
    async with running() as (desk, _, context):
        await desk.open("check")
        for text, kind in guesses.items():
            await desk.fill(A_claim=text)
            await expect(desk.tab.get_by_role("radio", name=kind)).to_be_checked()
        await desk.fill(A_claim="It is 5 km. It is old.")
        await desk.tab.get_by_role("radio", name="One claim").check()
        await desk.press("Check")
        await desk.is_on("Result")
        assert await query(context.database, "select text from claims") == [
            {"text": "It is 5 km. It is old."}
        ]


async def test_evidence_that_flags_a_review_is_shown_with_its_deciding_sentence(running):
    others = (
        "Gulls nest on the towers. Tolls ended long ago. Walkers have a path. It is painted red."
    )
    async with running() as (desk, client, context):
        place = await page_of(context, FALSE)
        await client.post(
            f"/v1/{place}/review", json={"verdict": "supported", "note": "So I hear."}
        )
        await ingest(context, Document(**dict(BRIDGE) | {"text": f"{BRIDGE.text} {others}"}))
        await desk.open(place)
        await desk.sees("Needs another look")
        marked = desk.tab.get_by_role("region", name="Evidence").locator("mark")
        await expect(marked).to_have_text([BRIDGE.text])
