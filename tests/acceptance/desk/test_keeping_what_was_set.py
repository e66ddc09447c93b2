"""Accounts, feeds and watchlists keep what they had when something is added again or changed."""

from playwright.async_api import expect

from tests.support.feeds import json_feed
from tests.support.gateway import signed_in
from tests.support.memory import BRIDGE, FALSE, check, query
from tests.support.waiting import eventually


async def test_the_first_admin_keeps_the_operator_s_history_until_demoted(running):
    async with running() as (desk, client, context):
        await client.post("/v1/watchlists", json={"query": "bridge"})
        await client.post("/v1/checks?wait=200", json={"claim": FALSE})
        draft = {"text": "The bridge is old.", "title": "Mine", "sources": [{"text": BRIDGE.text}]}
        await client.post("/v1/checks?wait=200", json=draft)
        await desk.open("alerts")
        await desk.press("Mark all as read")
        await desk.sees("None unread")

        await desk.open("account")
        await desk.fill(Name="Ann", Email="ann@desk.example", Password="long enough")
        await desk.press("Make it")
        await desk.sees("You are now this desk’s admin")
        await desk.visit("Alerts")
        await desk.sees("None unread")
        await desk.visit("History")
        listed = desk.tab.locator(".rows a.claim")
        await expect(listed).to_have_text(["Mine", FALSE])

        client.headers.update(await signed_in(context, "bo", "admin"))
        await client.put("/v1/users/ann@desk.example", json={"role": "reader"})
        await desk.tab.reload()
        await desk.sees("Only you see your checks")
        await expect(listed).to_have_text(["Mine"])
        await desk.follow("Mine")
        await desk.sees("The bridge is old.")


async def test_a_feed_is_followed_once_and_keeps_its_transcription(running, site):
    url = site.put("/feed", json_feed(title="Harbour Talk"))
    alias = site.put("/alias", "", 302, Location=url)
    async with running() as (desk, client, context):
        await client.post("/v1/feeds", json={"url": alias})
        await query(context.database, "update feeds set transcribe = true returning 1")
        for again in alias, url, f"{url}?utm_source=x", site.put("/old", "", 301, Location=url):
            await desk.open("feeds")
            await desk.tab.reload()
            await desk.fill(The_address_of_a_feed=again)
            await desk.press("Add feed")
            await desk.sees("You already follow Harbour Talk.")
        assert [feed["transcribe"] for feed in (await client.get("/v1/feeds")).json()] == [True]


async def test_a_watchlist_tells_an_acronym_from_a_word_and_keeps_a_phrase_exact(running):
    watched = ["WHO", '"no confidence"', "“Will Smith”"]
    matching = [
        "The WHO opened an office in 2019.",
        "The council passed a vote of no confidence in 2020.",
        "Will Smith's film opened in 2021.",
    ]
    others = ["Business confidence rose in 2020.", "Rose Smith will lead the 12 people who came."]
    async with running() as (desk, client, context):
        await desk.open("alerts")
        for words in watched:
            await desk.fill(Watch_for=words)
            await desk.press("Watch")
            await desk.sees(f"Watching “{words}”.")
        await desk.fill(Watch_for="who")
        await desk.press("Watch")
        await desk.sees("too common to watch")
        assert [one["query"] for one in (await client.get("/v1/watchlists")).json()] == watched

        for claim in others + matching:
            await check(context, claim)
        await eventually(lambda: query(context.database, "select 1 from alerts offset 2"))
        await expect(desk.tab.locator(".rows a.claim")).to_have_text(matching[::-1])
