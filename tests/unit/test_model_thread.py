import asyncio
import threading
from functools import partial

import pytest

from claimstream.models.thread import ModelThread


async def test_the_interactive_lane_goes_first():
    thread, order = ModelThread(), []
    busy, release = threading.Event(), threading.Event()
    calls = [asyncio.create_task(thread.call("background", lambda: (busy.set(), release.wait())))]
    await asyncio.to_thread(busy.wait)
    for number, lane in enumerate(["background", "background", "interactive"]):
        calls.append(asyncio.create_task(thread.call(lane, partial(order.append, number))))
    await asyncio.sleep(0)
    release.set()
    await asyncio.gather(*calls)
    assert order == [2, 0, 1]


async def test_a_failed_call_raises_and_the_thread_goes_on():
    thread = ModelThread()
    with pytest.raises(ZeroDivisionError):
        await thread.call("interactive", lambda: 1 / 0)
    assert await thread.call("interactive", lambda: 1) == 1
