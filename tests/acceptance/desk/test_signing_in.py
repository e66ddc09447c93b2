"""Accounts on the desk: the first one, its admin's work, and sign-ins that begin and end."""

import httpx
from playwright.async_api import expect

from claimstream.gateway import stream
from tests.support.desk import MARKUP
from tests.support.gateway import bearer
from tests.support.memory import FALSE, query

PASSWORD = "long enough"


async def test_an_admin_is_made_adds_and_removes_others_and_cannot_be_lost(running):
    async with running() as (desk, _, context):
        await desk.open()
        await desk.follow("make the first account")
        await desk.fill(Name="Ada", Email="ada@desk.example", Password=PASSWORD)
        await desk.press("Make it")
        await desk.sees("You are now this desk’s admin")

        role = desk.tab.get_by_label("Role of ada@")
        await role.select_option("reader")
        await desk.sees("This is the only admin")
        await expect(role).to_have_value("admin")
        for name in ("Remove ada@desk.example", "Delete my account"):
            await desk.press(name)
            await desk.confirm(name.split()[0])
            await expect(desk.tab.get_by_role("dialog")).to_contain_text("the only admin")
            await desk.confirm("Cancel")

        await desk.fill(Name=MARKUP, Email="bo@desk.example", **{"Password, of": PASSWORD})
        await desk.press("Add user")
        await desk.sees(MARKUP)
        await desk.press("Remove bo@desk.example")
        await desk.confirm("Remove")
        await desk.does_not_see(MARKUP)
        assert await query(context.database, "select role from users") == [{"role": "admin"}]

        await desk.fill(Current_password=PASSWORD, New_password="short")
        await desk.press("Change it")
        await desk.sees("New password needs at least 8 characters.")
        await desk.fill(New_password="another long one")
        await desk.press("Change it")
        await desk.sees("Your password has been changed")


async def test_a_sign_in_lasts_across_tabs_and_ends_for_good(running, new_desk, monkeypatch):
    monkeypatch.setattr(stream, "RECHECK_SECONDS", 0.5)
    async with running(signup=True) as (desk, client, context):
        await client.post(
            "/auth/signup", json={"email": "bo@desk.example", "name": "Bo", "password": PASSWORD}
        )
        await desk.open("history")
        await desk.sign_in("bo@desk.example", PASSWORD)
        other = await new_desk(client.base_url, beside=desk)
        await other.open("history")
        async with other.tab.expect_download():
            await other.press("JSON Lines")
        feed = await other.tab.get_by_role("link", name="Atom feed").get_attribute("href")
        assert (await client.get(feed)).status_code == 200
        of_the_feed = httpx.URL(feed).params["token"]
        assert (await client.get("/v1/verdicts", headers=bearer(of_the_feed))).status_code == 401
        assert (await client.get("/v1/verdicts", params={"token": of_the_feed})).status_code == 401

        token = await desk.tab.evaluate("localStorage.token")
        await desk.visit("Account")
        await desk.press("Sign out")
        await other.is_on("Sign in")
        assert (await client.get("/auth/me", headers=bearer(token))).status_code == 401

        await other.sign_in("bo@desk.example", PASSWORD)
        await query(context.database, "update users set epoch = epoch + 1 returning 1")
        await other.sees("Your sign-in has ended")
        assert (await client.get(feed)).status_code == 401


async def test_a_stranger_signs_up_and_once_promoted_is_told_who_sees_their_checks(running):
    async with running(anonymous=True, signup=True) as (desk, client, context):
        await desk.open()
        await desk.fill(A_claim=FALSE)
        await desk.press("Check")
        await desk.sees("No evidence on this")
        await desk.open("account")
        await desk.tab.get_by_text("Make an account").click()
        await desk.fill(Name=MARKUP, Email="ada@desk.example", Password=PASSWORD)
        await desk.press("Sign up")
        await desk.sees("No verdicts yet.")
        pages = desk.tab.get_by_role("navigation", name="Pages").get_by_role("link")
        await expect(pages).to_have_text(["Check", "Check a draft", "History", "Search", "Account"])

        await desk.sees("Only you see your checks")
        # A page that is still loading would learn of the new role by itself.
        await desk.tab.wait_for_load_state("networkidle")
        await query(context.database, "update users set role = 'editor' returning 1")
        await desk.fill(A_claim="A private worry is in this claim.")
        await desk.press("Check")
        await desk.sees("Your role has changed. The whole desk sees your checks.")
        assert not await query(context.database, "select from checks where not private")

        await desk.visit("Account")
        await desk.does_not_see("Only you see")
        await desk.fill(What_the_key_is_for="scripts")
        await desk.press("Make a key")
        key = bearer(await desk.tab.locator("code").inner_text())
        assert (await client.get("/auth/me", headers=key)).json()["user"]["name"] == MARKUP
        await desk.press("Delete my account")
        await desk.confirm("Delete my account")
        await desk.is_on("Check")
        assert (await client.get("/auth/me", headers=key)).status_code == 401
