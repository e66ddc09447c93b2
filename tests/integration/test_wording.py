"""The shipped classifiers, and the chain of style models."""

import json

import pytest

from claimstream.models import linear
from claimstream.models.service import Models
from claimstream.processors.claims import wording
from claimstream.settings import Settings

FACT = "Unemployment fell from 9 percent to 4 percent between 2010 and 2018."
RANT = "These corrupt, radical cronies are shamelessly destroying our country with their lies."


async def style_of(text=FACT, **settings):
    return await Models(Settings(**settings)).style.judge("interactive", text)


def classifier(site, path, **scores):
    return site.put(path, json.dumps([[{"label": n, "score": p} for n, p in scores.items()]]))


async def test_a_fact_is_worth_checking_and_a_rant_is_loaded(models):
    fact, rant = [await wording.analyze(text, "interactive", models) for text in (FACT, RANT)]
    assert fact.checkworthy > 0.5 > rant.checkworthy
    assert (fact.tone, [alert.kind for alert in rant.tone]) == ([], ["loaded_language"])
    assert rant.phrases and all(marked.phrase in RANT for marked in rant.phrases)


async def test_a_fallacy_is_named(models):
    text = "Everyone is buying this phone, so it must be the best."
    assert (await wording.of_claim(text, "interactive", models)).fallacies == [
        "appeal_to_popularity"
    ]


async def test_with_another_embedder_words_alone_are_used():
    models = Models(Settings(embedder="./never/loaded"))
    fact, greeting = await wording.worth([FACT, "Thank you all."], "interactive", models)
    assert fact > 0.5 > greeting


async def test_configured_models_are_averaged_by_weight(site):
    first = classifier(site, "/a", FAKE=0.9, REAL=0.1)
    second = classifier(site, "/b", LABEL_0=0.5, LABEL_1=0.1)
    style = await style_of(style_models=f"{first}*3, {second}#LABEL_1", style_token="s3cret")
    assert (style.fake, style.degraded) == (pytest.approx(0.7), [])
    assert site.requests[0][1]["Authorization"] == "Bearer s3cret"


@pytest.mark.parametrize(
    ("status", "body"),
    [(503, "{}"), (200, "<html>"), (200, '{"error": "x"}'), (200, '[{"label": "A", "score": 1}]')],
)
async def test_a_failed_model_is_named_rested_and_replaced_by_the_shipped_one(site, status, body):
    chain = Models(Settings(style_models=site.put("/m?key=s3cret", body, status))).style
    first, second = [await chain.judge("interactive", FACT) for _ in range(2)]
    assert (first.fake, first.degraded) == ((await style_of()).fake, ["style model 127.0.0.1"])
    assert (second, len(site.requests)) == (first, 1)


async def test_private_text_goes_to_no_hosted_classifier(site, monkeypatch):
    monkeypatch.setattr("claimstream.models.style._is_hosted", lambda name: True)
    chain = Models(Settings(style_models=classifier(site, "/a", FAKE=0.9, REAL=0.1))).style
    assert await chain.judge("interactive", FACT, private=True) == await style_of()
    assert site.requests == []


async def test_with_no_model_at_all_style_is_neutral(tmp_path):
    (tmp_path / "weights").mkdir()
    linear.file_of("style", tmp_path / "weights").write_text("damaged")
    style = await style_of(home=tmp_path)
    assert (style.fake, style.degraded) == (0.5, ["shipped style model"])


def test_the_shipped_weights_are_small_and_say_what_they_were_fitted_on():
    files = list(linear.SHIPPED.glob("*.json.gz"))
    assert (linear.SHIPPED / "reader.safetensors").stat().st_size < 10_000_000
    assert sum(file.stat().st_size for file in files) < 2_000_000
    sets = {name for f in files for name in linear.load(f.name.partition(".")[0]).fitted_on}
    manual = (linear.SHIPPED.parents[2] / "docs" / "design" / "rules.md").read_text()
    assert sets and all(f"| `{name}` |" in manual for name in sets)
    assert sets.isdisjoint(
        {"averitec", "liar", "news-subjectivity", "semeval2021", "checkthat2020"}
    )
