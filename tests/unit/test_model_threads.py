import asyncio
import os
import sys
import threading

import pytest

from claimstream.models.calls import ModelThreads


async def test_a_person_does_not_wait_for_the_background():
    threads, release = ModelThreads(1), threading.Event()
    background = asyncio.create_task(threads.call("background", release.wait))
    await asyncio.sleep(0)
    assert await threads.call("interactive", background.done) is False
    release.set()
    await background


@pytest.mark.skipif(sys.platform != "linux", reason="only there has a thread its own priority")
async def test_only_the_background_gives_way():
    threads, before = ModelThreads(1), os.nice(0)
    assert await threads.call("background", lambda: os.nice(0)) > before or before == 19
    assert await threads.call("interactive", lambda: os.nice(0)) == before == os.nice(0)


async def test_a_failed_call_raises_and_the_thread_goes_on():
    thread = ModelThreads(1)
    with pytest.raises(ZeroDivisionError):
        await thread.call("interactive", lambda: 1 / 0)
    assert await thread.call("interactive", lambda: 1) == 1
