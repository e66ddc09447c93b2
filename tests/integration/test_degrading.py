"""Each step down when a model cannot be loaded, and the way back up."""

from dataclasses import replace

import pytest

from claimstream.errors import SetupError
from claimstream.memory.evidence import documents
from claimstream.memory.postgres import installation
from claimstream.models import loading
from claimstream.models.service import Models
from claimstream.schemas.checks import Article, Claim
from claimstream.schemas.documents import Document
from claimstream.streams.chores import recover
from claimstream.streams.pipeline import run_stages_if_leader
from claimstream.streams.topology import TOPOLOGY
from tests.support.gateway import serving
from tests.support.llm import ScriptedLlm, completion
from tests.support.memory import BRIDGE, FALSE, TRUE, check, remember, result
from tests.support.waiting import eventually

GULLS = Document(id="gulls", title="Gulls", text="Gulls nest on the cliffs of the north shore.")
VAGUE = "The Skerrin Bridge was built in a single summer."


@pytest.fixture
def without(models, monkeypatch):
    """A context in which the named models will not load, until they are taken off the list."""
    monkeypatch.setattr(loading, "REST_SECONDS", 0)

    def lacking(context, broken):
        def load(role, settings):
            if role in broken:
                raise SetupError(f"cannot load the {role}")
            return models.registry.loaded[role]

        monkeypatch.setattr(loading, "load", load)
        return replace(context, models=Models(context.settings))

    return lacking


async def settled(context):
    async def idle():
        async with context.database.transaction() as connection:
            return not await installation.pending(connection)

    await eventually(idle)


@pytest.mark.parametrize("role", ["embedder", "reranker"])
async def test_search_goes_on_without_one_of_its_models(context, without, role):
    await remember(context, BRIDGE, GULLS)
    async with run_stages_if_leader(lacking := without(context, [role])):
        claims = TRUE, FALSE, "The Vessery ferry sank in 1988."
        verdicts = [(await check(lacking, claim)).verdicts[0] for claim in claims]
        (in_article,) = (await check(lacking, Article(text=TRUE))).verdicts
    assert [verdict.verdict for verdict in verdicts] == ["supported", "refuted", "unverified"]
    assert [verdict.degraded for verdict in [*verdicts, in_article]] == [[role]] * 4


async def test_an_llm_ranks_when_the_reranker_cannot(open_context, database_url, site, without):
    def rank(material):
        wanted = [passage for passage in material["passages"] if "1974" in passage["text"]]
        return completion(
            {"ranking": [{"passage": 99}, *({"passage": passage["passage"]} for passage in wanted)]}
        )

    other = Document(id="other", text="The Skerrin Bridge opened in the rain.")
    llm = ScriptedLlm(site, preset="llamacpp", rank=rank, judge=completion({"judgements": []}))
    async with open_context(database_url=database_url, llms=llm.spec) as context:
        await remember(context, other, BRIDGE)
        async with run_stages_if_leader(lacking := without(context, ["reranker"])):
            (fused,) = (await check(lacking, TRUE)).verdicts
            assert llm.purposes == []
            (ranked,) = (await check(lacking, Claim(claim=TRUE, model=llm.id))).verdicts
    assert {cited.document_id for cited in fused.evidence} == {"bridge", "other"}
    assert [cited.document_id for cited in ranked.evidence] == ["bridge"]


async def test_an_unread_claim_says_so_and_is_checked_when_the_model_returns(context, without):
    await remember(context, BRIDGE)
    lacking = without(context, broken := ["entailer"])
    async with run_stages_if_leader(lacking), serving(lacking) as client:
        first = await check(lacking, TRUE)
        assert (await client.get("/health")).json()["degraded"] == ["entailer"]
        broken.clear()
        await recover(lacking, TOPOLOGY)
        await settled(context)
        (before,), (after,) = first.verdicts, (await result(context, first.check_id)).verdicts
        assert (await client.get("/health")).json()["degraded"] == []
    assert (before.verdict, before.degraded) == ("unverified", ["entailer"])
    assert "could not be read" in before.explanation and "style_fake" in before.signals
    assert (after.verdict, after.revision, after.degraded) == ("supported", 2, [])


async def test_the_second_opinion_may_be_missing(context, without):
    await remember(context, BRIDGE)
    async with run_stages_if_leader(lacking := without(context, ["second_entailer"])):
        assert (await check(lacking, VAGUE)).verdicts[0].degraded == ["second_entailer"]


async def test_a_stored_verdict_stands_through_an_outage_unless_its_source_goes(context, without):
    await remember(context, BRIDGE)
    async with run_stages_if_leader(context):
        await check(context, TRUE)
    await remember(context, Document(id="new", text="The Skerrin Bridge was painted red."))
    async with run_stages_if_leader(lacking := without(context, ["entailer"])):
        kept = await check(lacking, TRUE)
        async with context.database.transaction() as connection:
            await documents.withdraw(connection, ["bridge"])
        await settled(context)
        (later,) = (await result(context, kept.check_id)).verdicts
    (verdict,) = kept.verdicts
    assert (verdict.verdict, verdict.revision, verdict.degraded) == ("supported", 1, ["entailer"])
    assert (later.verdict, later.evidence) == ("unverified", [])
