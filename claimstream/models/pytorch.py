"""Models run by sentence-transformers, which picks CUDA or MPS when there is one."""

import logging
import os
from collections.abc import Sequence
from threading import Lock
from typing import Any

from claimstream.errors import SetupError, first_line
from claimstream.models.deberta import narrow_positions
from claimstream.models.protocols import MAX_TOKENS, MAX_TOKENS_TOGETHER
from claimstream.models.stances import Stances
from claimstream.rules.linear import softmax
from claimstream.schemas.dossiers import Entailment, Pair

log = logging.getLogger(__name__)

_ONE_AT_A_TIME = Lock()
"""A call already uses every core, or the GPU, and the tokenizers are not safe to share."""


class TorchEmbedder:
    together = 32

    def __init__(self, name: str) -> None:
        self._model = _load("SentenceTransformer", name)

    def embed(self, texts: Sequence[str]) -> list[list[float]]:
        with _ONE_AT_A_TIME:
            vectors = self._model.encode(texts, normalize_embeddings=True, show_progress_bar=False)
        return list(vectors.tolist())


class TorchReranker:
    together = 20

    def __init__(self, name: str) -> None:
        self._model = _load("CrossEncoder", name, max_length=MAX_TOKENS)

    def rerank(self, claim: str, passages: Sequence[str]) -> list[float]:
        return _logits(self._model, [(claim, passage) for passage in passages])


class TorchEntailer:
    together = 3

    def __init__(self, name: str) -> None:
        self._model = _load("CrossEncoder", name, max_length=MAX_TOKENS_TOGETHER)
        narrow_positions(self._model)
        self._stances = Stances(name, self._model.config.id2label)

    def entail(self, pairs: Sequence[Pair]) -> list[Entailment]:
        return self._stances.of(_logits(self._model, [tuple(pair) for pair in pairs]))


class TorchClassifier:
    def __init__(self, name: str) -> None:
        self._model = _load("CrossEncoder", name)

    def classify(self, text: str) -> dict[str, float]:
        import torch

        network = self._model.model
        with _ONE_AT_A_TIME, torch.inference_mode():
            tokens = self._model.tokenizer(
                text, truncation=True, max_length=MAX_TOKENS, return_tensors="pt"
            )
            (chances,) = softmax(network(**tokens.to(network.device)).logits.tolist())
        return {network.config.id2label[column]: chance for column, chance in enumerate(chances)}


def _logits(model: Any, pairs: list[tuple[str, ...]]) -> list[Any]:
    # Some models are saved with a sigmoid on top, which would change the scale.
    with _ONE_AT_A_TIME:
        scores = model.predict(pairs, activation_fn=lambda x: x, show_progress_bar=False)
    return list(scores.tolist())


def _precision() -> str:
    """Half precision is twice as fast on a CPU with instructions for it, and slow on others."""
    import torch

    capabilities: dict[str, Any] = getattr(torch.cpu, "get_capabilities", dict)()
    return "bfloat16" if capabilities.get("avx512_bf16") else "float32"


def _load(kind: str, name: str, **options: Any) -> Any:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    import sentence_transformers
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    model = getattr(sentence_transformers, kind)
    options["model_kwargs"] = {"dtype": _precision()}
    try:
        try:
            # The cache first, so that a warm start needs no network.
            return model(name, local_files_only=True, **options)
        except (OSError, ValueError):
            log.info("Downloading %s (first use only)", name)
            transformers.logging.enable_progress_bar()
            return model(name, **options)
    except Exception as error:  # the hub, the tokenizers and torch each raise their own
        raise SetupError(f"cannot load the model {name}: {first_line(error)}") from error
