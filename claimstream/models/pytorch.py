"""Models run by sentence-transformers, which picks CUDA or MPS when there is one."""

import logging
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING, Any

from claimstream import extras
from claimstream.errors import SetupError, first_line
from claimstream.models import hub
from claimstream.models.adapter import as_marks
from claimstream.models.protocols import MAX_TOKENS, MAX_TOKENS_TOGETHER, Stances
from claimstream.rules.linear import softmax
from claimstream.schemas.readings import Marks, Pair

if TYPE_CHECKING:
    from claimstream.models.cpu.checkpoint import Checkpoint

GPU_BATCH = 32

_CPU = Lock()
"""A call on the CPU already uses every core."""


def narrow_positions(model: Any) -> None:
    """Have each layer project only the relative positions that its input can contain.

    DeBERTa projects all 512 of them on every call, which costs more than reading two sentences.
    """
    for module in model.modules():
        if type(module).__name__ == "DisentangledSelfAttention" and hasattr(module, "pos_ebd_size"):
            module.register_forward_pre_hook(_narrow, with_kwargs=True)


def _narrow(attention: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    positions = kwargs.get("rel_embeddings")
    if positions is None:
        return None
    middle = len(positions) // 2
    reach = attention.pos_ebd_size = min(middle, args[0].size(1))
    return args, kwargs | {"rel_embeddings": positions[middle - reach : middle + reach]}


class TorchEmbedder:
    batch_size = 32

    def __init__(self, name: str) -> None:
        self._model = _load("SentenceTransformer", name)

    def embed(self, texts: Sequence[str]) -> list[list[float]]:
        with self._model.turn:
            vectors = self._model.encode(texts, normalize_embeddings=True, show_progress_bar=False)
        return list(vectors.tolist())


class TorchReranker:
    batch_size = 20

    def __init__(self, name: str) -> None:
        self._model = _load("CrossEncoder", name, max_length=MAX_TOKENS)

    def rerank(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        return _logits(self._model, [*pairs])


class TorchEntailer:
    def __init__(self, name: str) -> None:
        self._model = _load("CrossEncoder", name, max_length=MAX_TOKENS_TOGETHER)
        narrow_positions(self._model)
        # On a CPU, padding costs more than a larger batch saves.
        self.batch_size = 3 if self._model.turn is _CPU else GPU_BATCH
        self._stances = Stances(name, self._model.config.id2label)

    def entail(self, pairs: Sequence[Pair]) -> list[Marks]:
        return self._stances.of(_logits(self._model, [tuple(pair) for pair in pairs]))

    def entail_with_state(self, pair: Pair) -> tuple[Marks, list[float]]:
        output = _run(self._model, MAX_TOKENS_TOGETHER, *pair)
        # A model of another build, such as BART, has no such state, and no head is fitted on it.
        layers = output.get("hidden_states")
        state = layers[-1][0, 0].tolist() if layers else []
        return self._stances.of(output.logits.tolist())[0], state


class TorchReader:
    """The reader on a GPU, or in full precision."""

    def __init__(self, checkpoint: "Checkpoint", name: str, adapter: Path) -> None:
        extras.require("torch")
        import torch
        from safetensors.torch import load_file

        from claimstream.models.network import Network

        device = str(torch.accelerator.current_accelerator(check_available=True) or "cpu")
        self.batch_size = 3 if device == "cpu" else GPU_BATCH
        self._turn = _CPU if device == "cpu" else Lock()
        self._network = Network(checkpoint, getattr(torch, precision()), device)
        self._network.load(load_file(adapter))
        self._tokenizer = checkpoint.tokenizer(MAX_TOKENS_TOGETHER)
        self._stances = Stances(name, checkpoint.config["id2label"])

    def entail(self, pairs: Sequence[Pair]) -> list[Marks]:
        import torch

        texts = [self._tokenizer.encode(*pair) for pair in pairs]
        with self._turn, torch.inference_mode():
            logits, of_tokens = self._network([tokens.ids for tokens in texts])
        answers = zip(self._stances.of(logits.tolist()), pairs, texts, of_tokens.cpu(), strict=True)
        return [
            as_marks(stance, pair, tokens, marks[: len(tokens)].numpy())
            for stance, pair, tokens, marks in answers
        ]

    def entail_with_state(self, pair: Pair) -> tuple[Marks, list[float]]:
        return self.entail([pair])[0], []


class TorchClassifier:
    def __init__(self, name: str) -> None:
        self._model = _load("CrossEncoder", name)

    def classify(self, text: str) -> dict[str, float]:
        (chances,) = softmax(_run(self._model, MAX_TOKENS, text).logits.tolist())
        labels = self._model.model.config.id2label
        return {labels[column]: chance for column, chance in enumerate(chances)}


def _run(model: Any, most_tokens: int, *texts: str) -> Any:
    import torch

    with model.turn, torch.inference_mode():
        tokens = model.tokenizer(
            *texts, truncation=True, max_length=most_tokens, return_tensors="pt"
        )
        return model.model(**tokens.to(model.model.device), output_hidden_states=True)


def _logits(model: Any, pairs: list[tuple[str, ...]]) -> list[Any]:
    # Some models are saved with a sigmoid on top, which would change the scale.
    with model.turn:
        scores = model.predict(pairs, activation_fn=lambda x: x, show_progress_bar=False)
    return list(scores.tolist())


def precision() -> str:
    """Half precision is twice as fast on a device with instructions for it, and slow on others."""
    import torch

    if torch.cuda.is_available():
        is_fast = torch.cuda.is_bf16_supported(including_emulation=False)
    elif torch.backends.mps.is_available():
        is_fast = False
    else:
        capabilities: dict[str, Any] = getattr(torch.cpu, "get_capabilities", dict)()
        is_fast = capabilities.get("avx512_bf16")
    return "bfloat16" if is_fast else "float32"


def can_use_gpu() -> bool:
    """False too for a card that is older than any that this build of torch has kernels for."""
    import torch

    try:
        return bool(torch.cuda.is_available() and torch.ones(1, device="cuda").add(1).item())
    except RuntimeError:
        return False


def _load(kind: str, name: str, **options: Any) -> Any:
    """Load a model, with a lock for its calls as `turn`. Its tokenizer is not safe to share."""
    model = _fetched(kind, name, **options)
    model.turn = _CPU if model.device.type == "cpu" else Lock()
    return model


def _fetched(kind: str, name: str, **options: Any) -> Any:
    extras.require("torch")
    import sentence_transformers
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    load = partial(getattr(sentence_transformers, kind), name, **options)
    dtype = {"dtype": precision()}
    try:
        # The cache first, so that a warm start needs no network.
        for revision in hub.revisions_of(name):
            with suppress(OSError, ValueError):
                return load(revision=revision, local_files_only=True, model_kwargs={**dtype})
        transformers.logging.enable_progress_bar()
        return hub.download(name, lambda at: load(revision=at, model_kwargs={**dtype}))
    except Exception as error:  # the hub, the tokenizers and torch each raise their own
        raise SetupError(f"cannot load the model {name}: {first_line(error)}") from error
