"""The desk in a real Chromium, as an editor handles it."""

import asyncio
import re
from contextlib import asynccontextmanager

from playwright.async_api import expect

from tests.support.waiting import PATIENCE

MARKUP = '<img src=x onerror="document.title=1"><b id="forged">Squall</b> & co'

expect.set_options(timeout=PATIENCE * 1000)


class Desk:
    def __init__(self, tab, address):
        self.tab, self.address = tab, str(address)
        tab.set_default_timeout(PATIENCE * 1000)

    async def open(self, place=""):
        await self.tab.goto(f"{self.address}/#/{place}")
        await self.settle()

    async def settle(self):
        await expect(self.tab.get_by_role("heading", level=1)).to_be_visible()
        await expect(self.tab.get_by_text("Loading…")).to_have_count(0)

    async def visit(self, name):
        menu = self.tab.get_by_role("navigation", name="Pages")
        await menu.get_by_role("link", name=re.compile(rf"^{name}( ?\d+ unread)?$")).click()
        await self.is_on(name)
        await self.settle()

    async def is_on(self, heading):
        await expect(self.tab.get_by_role("heading", level=1)).to_contain_text(heading)

    def button(self, name):
        return self.tab.get_by_role("button", name=name, exact=True)

    async def press(self, name):
        await self.button(name).first.click()

    async def follow(self, name):
        await self.tab.get_by_role("main").get_by_role("link", name=name).first.click()

    async def fill(self, **fields):
        for label, text in fields.items():
            await (
                self.tab.get_by_label(label.replace("_", " "))
                .locator("visible=true")
                .last.fill(text)
            )

    async def confirm(self, verb):
        await self.tab.get_by_role("dialog").get_by_role("button", name=verb).click()

    async def sees(self, text):
        await expect(self.tab.get_by_text(text).locator("visible=true").first).to_be_visible()
        assert await self.tab.locator("main img, main b, #forged").count() == 0

    async def does_not_see(self, text):
        await expect(self.tab.get_by_role("main").get_by_text(text)).to_have_count(0)

    async def drop(self, name, data, picker="input[type=file]"):
        data = data.encode() if isinstance(data, str) else data
        file = {"name": name, "mimeType": "application/octet-stream", "buffer": data}
        await self.tab.locator(picker).first.set_input_files(file)

    @asynccontextmanager
    async def slowly(self, addresses):
        """Hold back these requests until the block ends."""
        released = asyncio.Event()

        async def hold(route):
            await released.wait()
            await route.continue_()

        await self.tab.route(addresses, hold)
        yield
        released.set()

    async def sign_in(self, email, password):
        await self.fill(Email=email, Password=password)
        await self.press("Sign in")
        await expect(self.tab.get_by_role("navigation", name="Pages")).to_be_visible()
