"""`train`, `eval` and `analyze`, on small sets made here."""

import json
import re
from itertools import product

import pytest

from claimstream.models import adapter, linear
from claimstream.models.cpu.checkpoint import find
from claimstream.settings import Settings
from claimstream.text.sentences import sentences
from claimstream.training import fine_tuning
from claimstream.training.data import LabelledText
from claimstream.training.reader.own_examples import parse_written
from tests.support.ferry import GAZETTE, RADIO, RIGHT, SQUALL, WRONG, edited

TOWNS = ["Ashby", "Brill", "Corfe", "Deal", "Eyam", "Frome"]
THINGS = ["library", "harbour", "market", "school"]


def write(folder, name, rows):
    path = folder / "data" / f"{name}.jsonl"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("\n".join(json.dumps({"id": n} | row) for n, row in enumerate(rows)))


def headlines(fake="fake", real="real"):
    """Labelled against common sense, so that only a model fitted on them gets them right."""
    wordings = {"{} council reviews {} budget": fake, "SHOCKING secret {} {} hoax exposed": real}
    return [
        {"text": wording.format(*words), "label": label}
        for words in product(TOWNS, THINGS)
        for wording, label in wordings.items()
    ]


def test_refitted_classifiers_replace_the_shipped_ones(installation):
    folder, cache = installation.folder, ("--cache", "cache")
    write(folder, "style/mine/train", headlines())
    write(folder, "style/mine/dev", headlines())
    write(folder, "checkworthiness/mine/train", headlines("not_checkworthy", "checkworthy"))
    write(folder, "tone/mine/train", headlines(["biased", "false_dilemma"], []))
    table = installation.run("eval", "data", "style", *cache).stdout
    before = float(re.search(r"^ accuracy +(\S+)", table, re.MULTILINE)[1])

    models = ("worth", "style", "tone", "fallacy")
    trained = installation.run("train", "data", *models, "--set", "mine", *cache)
    assert trained.returncode == 0, trained.stderr
    (after,) = installation.json("eval", "data", "style", *cache)
    assert (before < 0.8, after["accuracy"], after["rows"]) == (True, 1, 48)

    (analysis,) = installation.json("analyze", "Hythe council reviews pier budget")
    assert analysis["style_fake"] > 0.5 > analysis["checkworthy"]
    assert (analysis["fallacies"], len(analysis["tone"])) == (["false_dilemma"], 1)


def test_the_verdict_model_is_refitted_and_measured_with_its_ablation(installation):
    folder, cache = installation.folder, ("--cache", "cache")
    facts = [{"text": f"The {town} Library opened in 1974."} for town in TOWNS]
    claims = [
        {"claim": f"The {town} Library opened in {year}.", "label": label}
        for town in TOWNS
        for year, label in ((1974, "supported"), (1991, "refuted"))
    ]
    write(folder, "verification/mine/corpus", facts)
    write(folder, "verification/mine/train", claims)
    revisions = [claims[place] | {"evidence_text": facts[place // 2]["text"]} for place in range(4)]
    write(folder, "verification/vitaminc/pairs.train", revisions)
    assert installation.run("train", "data", "verdict", "--set", "mine", *cache).returncode == 0
    verdict, head = (
        linear.load(name, installation.home / "weights") for name in ("verdict", "head")
    )
    assert (verdict.fitted_on, head.fitted_on) == (["mine"], ["vitaminc", "mine"])
    assert (
        "alone style_fake" not in verdict.weights and verdict.models == Settings().evidence_models
    )

    options = ("--split", "train", "--limit", 4, "--ablation", "--save", "out")
    results = {row["system"]: row for row in installation.json("eval", "data", *options, *cache)}
    assert list(results) == ["style only", "vectors only", "hybrid", "reranked", "full"]
    assert (results["full"]["accuracy"], results["full"]["misquotes"]) == (1, 0)
    assert len((folder / "out" / "mine.jsonl").read_text().splitlines()) == 4


def test_whole_articles_are_measured_against_their_stories(installation):
    price = SQUALL.text.index(WRONG)
    correct = edited(SQUALL, text=SQUALL.text.replace(WRONG, RIGHT))
    fields = {"id", "url", "title", "text", "published_at"}
    rows = [report.model_dump(mode="json", include=fields) for report in (correct, GAZETTE, RADIO)]
    labels = ["confirmed", "confirmed", "confirmed", "confirmed", "uncovered", "confirmed"]
    labelled = [
        {"start": span.start, "end": span.end, "label": label}
        for span, label in zip(sentences(correct.text), labels, strict=True)
    ]
    labelled[0]["error"] = {
        "kind": "figure",
        "start": price,
        "end": price + len(RIGHT),
        "new": "£12 million",
    }
    write(installation.folder, "news/mine/articles.dev", rows)
    write(installation.folder, "news/mine/audits.dev", [{"id": "squall", "sentences": labelled}])
    (figures,) = installation.json("eval", "data", "articles", "--cache", "cache")
    assert (figures["checked"], figures["caught_figure"], figures["false_alarms"]) == (1, 1, 0)
    assert (figures["corroborated"] >= 0.75, figures["unfounded_support"]) == (True, 0)


async def test_the_reader_learns_and_a_stopped_round_resumes(tmp_path, monkeypatch):
    from claimstream.training.reader import tuning

    monkeypatch.setattr(tuning, "SAVED_EVERY", 2)
    monkeypatch.setattr(tuning, "WARM_UP_STEPS", 1)
    marked = "The {} mill opened in {{1 1974}}.", "The {} mill opened in {{1 1974|1991}}."
    examples = [
        one for town in TOWNS for one in parse_written(*(m.format(town) for m in marked))
    ] * 8
    checkpoint, made = find(Settings().nli), []

    def progress(label, steps):
        for step in steps:
            made.append(step)
            if made == [0, 1, 2, 3]:
                raise InterruptedError
            yield step

    with pytest.raises(InterruptedError):
        await tuning.Tuner(checkpoint, 2, tmp_path, progress).tune(examples, 2e-3)
    tuner = tuning.Tuner(checkpoint, 2, tmp_path, progress)
    trained = await tuner.tune(examples, 2e-3)
    assert made == [0, 1, 2, 3, 2, 3, 4, 5]
    assert adapter.fits(trained, checkpoint) and trained.stat().st_size < 10_000_000
    true, false = await tuner.suspicions(list(parse_written(*(m.format("Goole") for m in marked))))
    assert true < 0.5 < false


def test_the_reader_is_not_trained_on_other_articles_than_were_labelled(installation):
    write(installation.folder, "news/ecb/articles.train", [{"text": "The ferry sank."}])
    refused = installation.run("train", "data", "reader", "--cache", "cache")
    assert refused.returncode != 0
    assert "are not the articles that were labelled" in " ".join(refused.stderr.split())


def test_roberta_is_fine_tuned_and_joins_the_style_chain(installation):
    rows = headlines()
    write(installation.folder, "style/mine/train", [*rows, rows[0]])
    options = ("--fine-tune", "FacebookAI/roberta-base", "--epochs", 8, "--cache", "cache")
    tuned = installation.run("train", "data", "--set", "mine", *options, patience=900)
    assert "1 near-duplicates" in tuned.stderr
    installation.variables["STYLE_MODELS"] = str(
        installation.home / "weights" / "style-transformer"
    )
    write(installation.folder, "texts", rows[:2])
    fake, real = installation.json("analyze", "--batch", "data/texts.jsonl")
    assert fake["style_fake"] > 0.7 and real["style_fake"] < 0.3
    assert fake["degraded"] == []


def test_a_mislabelled_row_is_left_out_of_fine_tuning():
    rows = [
        LabelledText(text=f"{row['text']} {letter}{n} {other_letter}{n}", label=row["label"])
        for n, (letter, other_letter) in enumerate(product("abcd", "wxyz"))
        for row in headlines()
    ]
    wrong = LabelledText(text="SHOCKING secret hoax exposed", label="fake")
    kept, dropped = fine_tuning.clean([*rows, wrong])
    assert (dropped["noisy"], (wrong.text, "fake") in kept) == (1, False)


def test_lower_layers_learn_more_slowly():
    names = ["m.embeddings.word", "m.encoder.layer.0.w", "m.encoder.layer.1.w", "classifier.w"]
    shares = [rate / fine_tuning.LEARNING_RATE for rate in fine_tuning.learning_rates(names)]
    assert shares == pytest.approx([0.729, 0.81, 0.9, 1])
