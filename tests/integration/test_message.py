import pytest

from claimstream.rules.extraction.message import statements
from claimstream.streams.pipeline import run_stages_if_leader
from tests.support.gateway import serving
from tests.support.memory import BRIDGE, FALSE, TRUE, remember


async def test_one_call_gives_one_answer(context):
    await remember(context, BRIDGE)
    unknown = "The Varn Lighthouse was built in 1850."
    async with run_stages_if_leader(context), serving(context) as client:
        real, fake, open_, several, chat = [
            (await client.post("/message", json={"message": text})).json()
            for text in (TRUE, f"Hi! {FALSE}", unknown, f"{unknown} {FALSE}", "Hello, how are you?")
        ]
        empty = await client.post("/message", json={"message": " "})

    assert [answer["verdict"] for answer in (real, fake, several)] == ["real", "fake", "fake"]
    assert real["evidence_score"] < 0.2 < 0.8 < fake["evidence_score"]
    assert fake["evidence"] == [BRIDGE.url] and fake["ai_score"] is None
    assert set(fake["highlights"][0]) == {"phrase", "importance"} and 0 < fake["ml_score"] < 1
    assert (open_["is_claim"], open_["verdict"]) == (True, "uncertain")
    assert open_["evidence_score"] is open_["confidence"] is None
    assert (chat["is_claim"], chat["verdict"], chat["check_id"]) == (False, "uncertain", None)
    assert empty.status_code == 422


async def test_a_post_with_emoji_capitals_and_hashtags_is_checked(context):
    await remember(context, BRIDGE)
    post = f"🚨BREAKING🚨 They LIED to us!!! 😱\n{FALSE}\nThe papers won't tell you 👇 #WakeUp"
    async with run_stages_if_leader(context), serving(context) as client:
        reply = (await client.post("/message", json={"message": post})).json()
    assert (reply["is_claim"], reply["verdict"]) == (True, "fake")


@pytest.mark.parametrize(
    ("message", "found"),
    [
        ("Good morning to you all. Thanks!", []),
        ("I love this song so much", []),
        ("What time is it", []),
        ("Is it true that the dam burst?", ["the dam burst"]),
        ("WHO declared a pandemic.", ["WHO declared a pandemic."]),
        ("Hello, the dam has burst.", ["the dam has burst."]),
        ("When water boils, it turns to ice.", ["When water boils, it turns to ice."]),
        ("Hi-tech exports fell.", ["Hi-tech exports fell."]),
    ],
)
def test_chat_is_not_a_claim(message, found):
    assert statements(message) == found
