"""Two editors on one queue: no one's work is overwritten, and no claim drops out of sight."""

from playwright.async_api import expect

from claimstream.schemas.documents import Document
from tests.support.memory import BRIDGE, FALSE, check, ingest

ALSO_FALSE = "The Skerrin Bridge was opened in 1991."
HARBOUR = "The harbour at Gullhaven has 40 berths."
OTHERS = [f"The lighthouse at Orrel is {height} metres high." for height in (20, 30, 40, 50)]


async def ids_of(context, *claims):
    return [(await check(context, claim)).verdicts[0].claim_id for claim in claims]


async def shows(desk, view, *claims):
    await desk.open(f"queue?view={view}")
    await expect(desk.tab.locator("li.queued a.claim")).to_have_text(list(claims))


async def test_a_review_replaces_another_wording_s_only_once_that_is_on_show(two_editors):
    async with two_editors() as (ann, bo, client, context):
        await ingest(context, BRIDGE)
        first, second = ids = await ids_of(context, FALSE, ALSO_FALSE)
        await client.post("/v1/queue/merge", json={"claim_ids": ids})
        await ann.open(f"claims/{first}")
        covers = ann.tab.get_by_role("group", name="It also covers").get_by_role("checkbox")
        await expect(covers).to_be_checked()
        await ann.fill(Note="The almanac is plain.")

        async def note_of_second():
            return (await client.get(f"/v1/claims/{second}")).json()["revisions"][0]["explanation"]

        async with ann.slowly(f"**/v1/claims/{first}"):
            await bo.open(f"claims/{second}")
            await (
                bo.tab.get_by_role("group", name="It also covers").get_by_role("checkbox").uncheck()
            )
            await bo.tab.get_by_label("Mixed").check()
            await bo.fill(Note="It reopened then.")
            await bo.press("Save review")
            await bo.sees("Saved.")
            await ann.press("Save review")
        await ann.sees("Not saved, since Bo has reviewed")
        await ann.sees("“It reopened then.” Ticking it replaces that review.")
        await expect(covers).not_to_be_checked()
        assert await note_of_second() == "It reopened then."

        await covers.check()
        await ann.press("Save review")
        await ann.sees("Saved, for 2 wordings.")
        assert await note_of_second() == "The almanac is plain."


async def test_each_wording_of_a_merged_row_is_in_the_view_of_its_own_state(running):
    async with running() as (desk, client, context):
        await ingest(context, BRIDGE)
        first, second, harbour = ids = await ids_of(context, FALSE, ALSO_FALSE, HARBOUR)
        await client.post("/v1/queue/merge", json={"claim_ids": ids})
        for claim_id, verdict in (first, "refuted"), (harbour, "supported"):
            review = {"verdict": verdict, "note": "So it is.", "covers": []}
            await client.post(f"/v1/claims/{claim_id}/review", json=review)
        await shows(desk, "open", ALSO_FALSE)

        berths = Document(id="port", text="The harbour at Gullhaven has 25 berths.")
        await ingest(context, berths)
        await desk.sees("1 row needs another look")
        await shows(desk, "flagged", HARBOUR)
        await shows(desk, "reviewed", FALSE)
        await client.put(f"/v1/claims/{second}/dismissed")
        await shows(desk, "dismissed", ALSO_FALSE)
        await shows(desk, "flagged", HARBOUR)


async def test_a_taken_row_is_dismissed_only_by_its_taker_who_gets_it_back(two_editors):
    async with two_editors() as (ann, bo, _, context):
        await ids_of(context, FALSE)
        for desk in ann, bo:
            await desk.open("queue")
        await ann.press("Take")
        await ann.sees("Taken.")
        await bo.tab.keyboard.type("jd")
        await bo.sees("Ann has already taken this claim.")
        await bo.sees("Ann has it")
        await expect(bo.button("Undo")).to_have_count(0)

        await ann.press("Dismiss")
        await ann.sees("Dismissed.")
        await shows(ann, "mine")
        await ann.press("Undo")
        await ann.sees("You have it")


async def test_keys_act_on_the_row_in_hand_however_slow_the_answers(running):
    async with running() as (desk, client, context):
        await ids_of(context, *OTHERS)
        await desk.open("queue")
        claims, keyboard = desk.tab.locator("li.queued a.claim"), desk.tab.keyboard
        first, second, third, fourth = await claims.all_inner_texts()
        async with desk.slowly("**/v1/claims/**"):
            await keyboard.type("jduddt")
            await expect(claims).to_have_text([first, fourth])
        await desk.sees("Taken.")
        rows = (await client.get("/v1/queue")).json()["rows"]
        assert [(row["claim"], row["is_mine"]) for row in rows] == [(first, False), (fourth, True)]

        await keyboard.type("uu")
        await expect(claims).to_have_text([first, second, third, fourth])
        await ingest(context, BRIDGE)
        await check(context, FALSE)
        await expect(claims.first).to_have_text(FALSE)
        await expect(claims.last).to_be_focused()
