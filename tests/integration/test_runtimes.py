"""The converted models against the published ones, as PyTorch runs them."""

import subprocess
import sys

import numpy as np
import pytest

from claimstream.models import linear, loading
from claimstream.rules.evidence import second_opinion
from claimstream.schemas.readings import Pair
from claimstream.settings import Settings
from tests.support.memory import BRIDGE, FALSE, TRUE

LONG = "Gullhaven’s ferries sail hourly, weather permitting, to Île Verte. " * 14 + BRIDGE.text
PREMISES = [BRIDGE.text, LONG, "Gulls can fly.", "The Skerrin Bridge was never opened."]


def reference(role):
    return loading.load(role, Settings(runtime="torch"))


async def test_vectors_and_relevance_agree(models):
    ours, theirs = (
        await models.embed("interactive", PREMISES),
        reference("embedder").embed(PREMISES),
    )
    assert np.einsum("ij,ij->i", ours, theirs).min() > 0.99
    scores = await models.rerank("interactive", TRUE, PREMISES)
    assert scores == pytest.approx(
        reference("reranker").rerank([(TRUE, text) for text in PREMISES]), abs=0.4
    )


@pytest.mark.parametrize("role", ["entailer", "second_entailer"])
async def test_readings_agree(models, role):
    pairs = [*(Pair(premise, TRUE) for premise in PREMISES), Pair(BRIDGE.text, FALSE)]
    ours = await models.entail("interactive", pairs, role)
    for answer, expected in zip(ours, reference(role).entail(pairs), strict=True):
        assert bool(answer.confirmed) == (role == "entailer")
        for name, value in answer:
            assert value == pytest.approx(getattr(expected, name), abs=0.15)


async def test_the_head_gives_the_same_answer_on_either_runtimes_state(models):
    layer, published = linear.load("head"), reference("second_entailer")
    assert layer.models == {"second_nli": Settings().second_nli}
    for pair in (Pair(BRIDGE.text, TRUE), Pair(BRIDGE.text, FALSE)):
        ours = second_opinion.amended(layer, *await models.entail_with_state("interactive", pair))
        theirs = second_opinion.amended(layer, *published.entail_with_state(pair))
        assert ours.side
        assert (ours.supports, ours.refutes) == pytest.approx(
            (theirs.supports, theirs.refutes), abs=0.1
        )


def test_a_warm_start_imports_no_torch(models):
    program = """if True:
        import asyncio, sys, typing
        import claimstream.cli.commands.serve
        from claimstream.models.service import Models, Role, Settings
        asyncio.run(Models(Settings(runtime="onnx")).load(typing.get_args(Role)))
        print([name for name in ("torch", "transformers", "onnx") if sys.modules.get(name)])"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "[]\n"
