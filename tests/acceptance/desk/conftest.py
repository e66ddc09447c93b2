from contextlib import asynccontextmanager
from functools import partial

import pytest
from playwright.async_api import async_playwright

from claimstream.concurrency import alongside
from claimstream.ingestors.pacing import Crawler
from claimstream.ingestors.poller import poll_feeds
from claimstream.streams.pipeline import run_stages_if_leader
from tests.support.chromium import ARGUMENTS, chromium_path
from tests.support.desk import Desk
from tests.support.gateway import serving


@pytest.fixture
async def new_desk():
    """Opens a desk in a browser of its own, or in another tab of the one given."""
    errors = []
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=chromium_path(), args=ARGUMENTS)

        async def opened(address, beside=None):
            tab = await (beside.tab.context if beside else await browser.new_context()).new_page()
            tab.on("pageerror", lambda error: errors.append(error))
            return Desk(tab, address)

        yield opened
        await browser.close()
    assert errors == []


@pytest.fixture
def running(open_context, database_url, new_desk):
    """All that `serve` runs, on the models that the tests share."""

    @asynccontextmanager
    async def started(**settings):
        async with (
            open_context(database_url=database_url, poll_seconds=1, **settings) as context,
            run_stages_if_leader(context),
            alongside(partial(poll_feeds, context.database, Crawler(context.fetcher))),
            serving(context) as client,
        ):
            yield await new_desk(client.base_url), client, context

    return started
