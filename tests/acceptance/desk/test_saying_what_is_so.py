"""What the pages say agrees with what is stored."""

from playwright.async_api import expect

from claimstream.schemas.checks import Article
from claimstream.schemas.documents import Document
from tests.support.feeds import item, json_feed
from tests.support.ferry import SQUALL, WRONG
from tests.support.memory import BRIDGE, FALSE, TRUE, check, ingest, query
from tests.support.waiting import eventually


async def test_the_charts_count_what_the_export_lists_and_only_articles(running, site):
    async with running() as (desk, client, context):
        rows = {"file": ("rows.csv", "text\nGulls nest here.\nTerns nest there.\nSeals bask.\n")}
        await client.post("/v1/documents", files=rows)
        await check(context, Article(text="Acme Motors cut 4,000 jobs in 2020."))
        story = item(1, content_text=FALSE, url="https://squall.example/a")
        await client.post("/v1/feeds", json={"url": site.put("/feed", json_feed(story))})
        await eventually(lambda: query(context.database, "select 1 from verdicts offset 1"))
        site.put("/feed", json_feed(story | {"content_text": TRUE}))
        await eventually(lambda: query(context.database, "select 1 from checks where retired"))
        await ingest(context)

        await desk.open("activity?by=day")
        assert len((await client.get("/v1/export/jsonl")).text.splitlines()) == 2
        await desk.sees("2 unverified")
        await desk.sees("midnight, UTC")
        await expect(desk.tab.get_by_role("region", name="Articles read")).to_contain_text("Peak 2")


async def test_a_flagged_review_shows_on_its_story_and_its_draft(running, site):
    async with running() as (desk, client, context):
        for outlet in "gazette", "radio", "squall":
            await client.post("/v1/feeds", json={"url": site.url(f"/ferry/{outlet}.json")})
        await eventually(lambda: query(context.database, "select 1 from checks offset 2"))
        await ingest(context)
        (story,) = (await client.get("/v1/stories")).json()["stories"]
        (slip,) = story["discrepancies"]
        claim = f"claims/{slip['claim_id']}"
        await client.post(f"/v1/{claim}/review", json={"verdict": "refuted", "note": "Too high."})
        await client.put("/v1/sources/council.example", json={"tier": "primary"})
        minutes = f"{slip['claim']} Both the mayor and the harbour master spoke for it."
        about = {"url": "https://council.example/m", "published_at": SQUALL.published_at}
        await ingest(context, Document(id="minutes", text=minutes, **about))

        for place in "stories", f"stories/{story['story_id']}", f"{claim}/draft":
            await desk.open(place)
            await desk.sees("Needs another look")
        markdown = await desk.tab.locator("pre").first.inner_text()
        assert WRONG in markdown and "council.example" not in markdown


async def test_a_new_key_is_not_said_to_be_copied(two_editors):
    async with two_editors() as (desk, _, _, _):
        await desk.tab.context.grant_permissions(["clipboard-write"])
        await desk.open("account")
        for name in "first", "second":
            await desk.fill(What_the_key_is_for=name)
            await desk.press("Make a key")
            await desk.sees(name)
            await desk.does_not_see("Copied.")
            await desk.press("Copy the key")
            await desk.sees("Copied.")


async def test_a_withdrawn_source_without_a_domain_is_named_by_its_title(running):
    text = "Traffic first crossed the Skerrin Bridge when it opened in 1974."
    local = Document(id="local", title="Harbour notes", text=text, url="http://127.0.0.1/notes")
    async with running() as (desk, client, context):
        await ingest(context, BRIDGE, local)
        await desk.open(f"claims/{(await check(context, TRUE)).verdicts[0].claim_id}")
        await client.delete("/v1/documents/local")
        await desk.sees("Still supported, although “Harbour notes” is no longer evidence.")


async def test_a_broadcast_s_claim_says_so_and_its_review_shows_in_live(running):
    async with running() as (desk, client, context):
        started = (await client.post("/v1/broadcasts", json={"title": "The debate"})).json()
        said = {"captions": [{"text": FALSE}], "ended": True}
        await client.post(f"/v1/broadcasts/{started['broadcast_id']}/captions", json=said)
        (row,) = await eventually(lambda: query(context.database, "select claim_id from verdicts"))
        await desk.open(f"claims/{row['claim_id']}")
        await desk.sees("A broadcast")
        await desk.does_not_see("A pasted text")
        await desk.fill(Note="The county has lost the records.")
        await desk.press("Save review")
        await desk.sees("Saved.")
        await desk.follow("The debate")
        await desk.is_on("The debate")
        await desk.sees("The county has lost the records.")


async def test_words_are_no_address(running):
    async with running() as (desk, client, _):
        for place, field, verb in (
            ("documents", "The_address_of_a_page", "Add page"),
            ("feeds", "The_address_of_a_feed", "Add feed"),
            ("check", "A_claim", "Check"),
        ):
            await desk.open(place)
            await desk.fill(**{field: "the harbour report"})
            if place == "check":
                await desk.tab.get_by_role("radio", name="An address").check()
            await desk.press(verb)
            await desk.sees("is not a web address")
        answer = await client.post("/v1/checks", json={"url": "https://the harbour report"})
        assert answer.status_code == 422
