from contextlib import asynccontextmanager
from functools import partial

import pytest
from playwright.async_api import async_playwright

from claimstream.concurrency import alongside
from claimstream.ingestors.feeds.poller import poll_feeds
from claimstream.ingestors.pacing import Crawler
from claimstream.streams.pipeline import run_stages_if_leader
from tests.support.chromium import ARGUMENTS, chromium_path
from tests.support.desk import Desk
from tests.support.gateway import serving, signed_in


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


@pytest.fixture
def two_editors(running, new_desk):
    """Ann and Bo, each in a browser of their own, and a client that is Ann's."""

    @asynccontextmanager
    async def started():
        async with running() as (ann, client, context):
            bo = await new_desk(client.base_url)
            for desk, name in (bo, "Bo"), (ann, "Ann"):
                client.headers.update(await signed_in(context, name, "admin"))
                token = client.headers["Authorization"].split()[1]
                await desk.tab.add_init_script(f"localStorage.token = '{token}'")
            yield ann, bo, client, context

    return started
