"""Chooses what runs each model: ONNX Runtime on a CPU, and PyTorch for a GPU or an odd model."""

import os
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from claimstream import extras
from claimstream.errors import SetupError, first_line
from claimstream.models.adapter import digest_of, fits, in_use
from claimstream.models.parser import SpacyParser
from claimstream.models.protocols import Embedder, Entailer, Parser, Reranker
from claimstream.models.pytorch import (
    TorchEmbedder,
    TorchEntailer,
    TorchReader,
    TorchReranker,
    can_use_gpu,
)
from claimstream.settings import Settings

if TYPE_CHECKING:
    from claimstream.models.cpu.checkpoint import Checkpoint

NliRole = Literal["entailer", "second_entailer"]
Role = Literal["embedder", "reranker", "parser", NliRole]
Model = Embedder | Reranker | Entailer | Parser


def runtime(settings: Settings) -> str:
    if settings.runtime != "auto":
        return settings.runtime
    # Torch is asked last, since importing it takes longer than the rest of a start.
    has_gpu = any(Path(name).exists() for name in ("/dev/nvidiactl", "/dev/kfd"))
    allowed = os.environ.get("CUDA_VISIBLE_DEVICES") not in ("", "-1")
    might_use_it = (
        has_gpu and allowed and extras.is_installed("torch") and "+cpu" not in version("torch")
    )
    return "torch" if might_use_it and can_use_gpu() else "onnx"


def name_of(role: Role, settings: Settings) -> str:
    names = {"entailer": settings.nli, "second_entailer": settings.second_nli}
    return names.get(role) or str(getattr(settings, role))


def reader_name(settings: Settings) -> str:
    """Name the small NLI model and its adapter, so that another's answers are not reused."""
    return f"{settings.nli}+{digest_of(in_use(settings.weights))}"


def download(role: Role, settings: Settings) -> None:
    from claimstream.models.cpu.checkpoint import find

    try:
        find(name_of(role, settings))
    except Exception as error:  # the hub and the file system each raise their own
        raise SetupError(f"cannot fetch {name_of(role, settings)}: {first_line(error)}") from error


def load(role: Role, settings: Settings) -> Model:
    """Load the role's model, blocking until it is ready. Raises SetupError if it will not load."""
    if role == "parser":
        return SpacyParser(settings.parser)
    name = name_of(role, settings)
    is_onnx = runtime(settings) == "onnx"
    try:
        if is_onnx or role == "entailer":
            from claimstream.models.cpu.checkpoint import find

            checkpoint, adapter = find(name), in_use(settings.weights)
            fitting = adapter if role == "entailer" and fits(adapter, checkpoint) else None
            if is_onnx and (model := _converted(role, name, checkpoint, settings.threads, fitting)):
                return model
            if fitting:
                return TorchReader(checkpoint, name, fitting)
    except SetupError:
        raise
    except Exception as error:  # the hub, the tokenizers and the runtime each raise their own
        raise SetupError(f"cannot load the model {name}: {first_line(error)}") from error
    if role == "embedder":
        return TorchEmbedder(name)
    return TorchReranker(name) if role == "reranker" else TorchEntailer(name)


def _converted(
    role: Role, name: str, checkpoint: "Checkpoint", threads: int, adapter: Path | None
) -> Model | None:
    from claimstream.models.cpu import roles

    if role == "embedder":
        return roles.CpuEmbedder(checkpoint) if checkpoint.is_embedder else None
    if not checkpoint.is_classifier:
        return None
    if role == "reranker":
        return roles.CpuReranker(checkpoint)
    return roles.CpuEntailer(checkpoint, name, threads, adapter)
