"""Loads each model once, when it is first wanted: in ONNX Runtime on a CPU, or else in PyTorch."""

import logging
import os
import time
from contextlib import suppress
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from claimstream import extras
from claimstream.errors import ModelDown, SetupError, first_line
from claimstream.models.adapter import digest_of, fits, in_use
from claimstream.models.calls import ModelThreads
from claimstream.models.parser import SpacyParser
from claimstream.models.protocols import Embedder, Entailer, Parser, Reranker
from claimstream.models.pytorch import (
    TorchEmbedder,
    TorchEntailer,
    TorchReader,
    TorchReranker,
    can_use_gpu,
)
from claimstream.schemas.tasks import Lane
from claimstream.settings import Settings

if TYPE_CHECKING:
    from claimstream.models.cpu.checkpoint import Checkpoint

NliRole = Literal["entailer", "second_entailer"]
Role = Literal["embedder", "reranker", "parser", NliRole]
Model = Embedder | Reranker | Entailer | Parser

log = logging.getLogger(__name__)

REST_SECONDS = 60
"""A model that would not load is left alone for this long."""
LARGE: Role = "second_entailer"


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
    from claimstream.models.cpu import runtime

    if role == "embedder":
        return runtime.CpuEmbedder(checkpoint) if checkpoint.is_embedder else None
    if not checkpoint.is_classifier:
        return None
    if role == "reranker":
        return runtime.CpuReranker(checkpoint)
    return runtime.CpuEntailer(checkpoint, name, threads, adapter)


class Registry:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self.loaded: dict[Role, Any] = {}
        self.down: dict[Role, tuple[float, str]] = {}
        """When each model that would not load may be tried again, and why it would not."""
        # The large model may take minutes to come, and has a thread of its own for that.
        self._threads = ModelThreads(1, niceness=0)

    async def get(self, role: Role) -> Any:
        """Return the role's model, loading it if need be. Raises ModelDown if it will not load."""
        if role == LARGE and self._settings.second_nli == self._settings.nli:
            role = "entailer"
        if role not in self.loaded:
            self._require_rested(role)
            lane: Lane = "background" if role == LARGE else "interactive"
            await self._threads.call(lane, partial(self._load, role))
        return self.loaded[role]

    async def download(self, role: Role) -> None:
        """Fetch the role's files without loading them. A failure is reported when it is loaded."""
        with suppress(SetupError):
            await self._threads.call("background", partial(download, role, self._settings))

    def close(self, seconds: float) -> None:
        self._threads.stop(seconds)

    def _require_rested(self, role: Role) -> None:
        until, cause = self.down.get(role, (0, ""))
        if time.monotonic() < until:
            raise ModelDown(cause, role)

    def _load(self, role: Role) -> None:
        self._require_rested(role)
        try:
            if role not in self.loaded:
                self.loaded[role] = load(role, self._settings)
        except SetupError as error:
            if role not in self.down:
                log.warning("%s", error)
            self.down[role] = time.monotonic() + REST_SECONDS, str(error)
            raise ModelDown(str(error), role) from error
        self.down.pop(role, None)
