"""Fine-tunes a transformer such as RoBERTa as a style model, for CLAIMSTREAM_STYLE_MODELS."""

import random
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.neighbors import radius_neighbors_graph

from claimstream import extras
from claimstream.errors import SetupError, first_line
from claimstream.text.words import dateline_end
from claimstream.training.bench import Bench
from claimstream.training.data import LabelledText
from claimstream.training.fitting import held_out, require_examples

LABELS = ("fake", "real")
NEAR_DUPLICATE_DISTANCE = 0.1
IMPLAUSIBLE = 0.05
"""A label that a held-out model of words gives less of a chance than this is taken for noise."""
LEARNING_RATE = 3e-5
LAYER_DECAY = 0.9
LABEL_SMOOTHING = 0.1
BATCH = 16
MAX_TOKENS = 128

Example = tuple[str, str]


def clean(rows: Sequence[LabelledText]) -> tuple[list[Example], dict[str, int]]:
    """Drop near-duplicates and implausible labels. Return the rest, and the counts dropped."""
    given = [
        (row.text[dateline_end(row.text) :], "fake" if "fake" in row.labels else "real")
        for row in rows
    ]
    require_examples([label for _, label in given])
    matrix = TfidfVectorizer(sublinear_tf=True).fit_transform([text for text, _ in given])
    near = radius_neighbors_graph(matrix, NEAR_DUPLICATE_DISTANCE, metric="cosine")
    distinct = [n for n in range(len(given)) if not (near[n].indices < n).any()]
    labels = [given[n][1] for n in distinct]
    require_examples(labels)
    chances = held_out(matrix[distinct], labels, strength=5)
    kept = [
        given[n]
        for n, chance in zip(distinct, chances, strict=True)
        if chance[LABELS.index(given[n][1])] >= IMPLAUSIBLE
    ]
    return kept, {"near_duplicates": len(given) - len(distinct), "noisy": len(distinct) - len(kept)}


def learning_rates(names: Sequence[str]) -> list[float]:
    """Return a learning rate for each named parameter.

    The head learns fastest. Lower layers hold more general knowledge, so they change less.
    """
    found = [re.search(r"\.layers?\.(\d+)\.", name) for name in names]
    top = max((int(layer[1]) for layer in found if layer), default=0) + 1
    depths = [
        int(layer[1]) if layer else -1 if "embeddings" in name else top
        for name, layer in zip(names, found, strict=True)
    ]
    return [LEARNING_RATE * LAYER_DECAY ** (top - depth) for depth in depths]


def fine_tune(base: str, examples: list[Example], epochs: int, out: Path, bench: Bench) -> float:
    """Save the model in the folder, and return the mean loss of the last tenth of the steps."""
    extras.require("torch")
    import torch
    import transformers

    torch.manual_seed(0)
    tokenizer, model = _load(base)
    device = torch.accelerator.current_accelerator() if torch.accelerator.is_available() else "cpu"
    names, parameters = zip(*model.to(device).train().named_parameters(), strict=True)
    rates = zip(parameters, learning_rates(names), strict=True)
    optimiser = torch.optim.AdamW(
        [{"params": [parameter], "lr": rate} for parameter, rate in rates], fused=True
    )
    batches = list(_batches(examples, epochs))
    schedule = transformers.get_linear_schedule_with_warmup(
        optimiser, len(batches) // 10, len(batches)
    )
    losses = []
    for batch in bench.with_progress(f"Fine-tuning {base}", batches):
        texts, labels = zip(*batch, strict=True)
        tokens = tokenizer(
            list(texts), padding=True, truncation=True, max_length=MAX_TOKENS, return_tensors="pt"
        )
        loss = torch.nn.functional.cross_entropy(
            model(**tokens.to(device)).logits,
            torch.tensor([LABELS.index(label) for label in labels], device=device),
            label_smoothing=LABEL_SMOOTHING,
        )
        loss.backward()
        torch.nn.utils.clip_grad_norm_(parameters, 1.0)
        optimiser.step()
        schedule.step()
        optimiser.zero_grad()
        losses.append(float(loss.detach()))
    model.save_pretrained(out)
    tokenizer.save_pretrained(out)
    last = losses[-max(1, len(losses) // 10) :]
    return round(sum(last) / len(last), 3)


def _batches(examples: list[Example], epochs: int) -> Iterator[list[Example]]:
    shuffler = random.Random(0)
    for _ in range(epochs):
        order = shuffler.sample(examples, len(examples))
        yield from (order[start : start + BATCH] for start in range(0, len(order), BATCH))


def _load(base: str) -> tuple[Any, Any]:
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        model = transformers.AutoModelForSequenceClassification.from_pretrained(
            base, id2label=dict(enumerate(LABELS)), dtype="float32", ignore_mismatched_sizes=True
        )
        tokenizers: Any = transformers.AutoTokenizer
        return tokenizers.from_pretrained(base), model
    except Exception as error:  # the hub, the tokenizers and torch each raise their own
        raise SetupError(f"cannot load the model {base}: {first_line(error)}") from error
