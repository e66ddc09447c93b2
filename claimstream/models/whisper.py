"""Finds a Whisper model, and converts it for CTranslate2 without torch."""

import json
import shutil
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from claimstream import limits
from claimstream.downloads import storage
from claimstream.errors import SetupError, first_line
from claimstream.models import hub
from claimstream.models.cpu import checkpoint
from claimstream.models.cpu.checkpoint import TOKENIZER, WEIGHTS, Checkpoint
from claimstream.settings import Settings

CONVERTED_WEIGHTS = "model.bin"

_COPIED = (TOKENIZER, "preprocessor_config.json")
_CONVERTED = ("config.json", *_COPIED, "vocabulary.txt", "vocabulary.json", CONVERTED_WEIGHTS)


@dataclass(frozen=True)
class Whisper:
    name: str
    checkpoint: Checkpoint
    languages: tuple[str, ...]
    """The languages that speech is expected to be in."""
    threads: int

    @property
    def weights(self) -> Path:
        converted = self.checkpoint.folder / CONVERTED_WEIGHTS
        return converted if converted.exists() else self.checkpoint.folder / WEIGHTS

    @property
    def memory(self) -> int:
        """The address space that its worker may use. Converting both maps and copies the file."""
        return limits.MEDIA_BYTES + 2 * self.weights.stat().st_size

    def converted(self) -> Path:
        """Return the folder of the model in CTranslate2's form, converting it if need be."""
        if self.weights.name == CONVERTED_WEIGHTS:
            return self.checkpoint.folder
        name = f"whisper-1-{self.checkpoint.id}"
        with storage.installing(name, verified=True) as folder:
            if folder:
                _convert(self.checkpoint, folder)
        return storage.cache_folder() / name


def find(settings: Settings) -> Whisper:
    """Find the model, blocking while it downloads on first use. Raises SetupError."""
    name = settings.speech_model
    try:
        found = Whisper(name, _checkpoint(name), settings.languages, settings.threads)
    except Exception as error:  # the hub and its HTTP client each raise their own
        raise SetupError(f"cannot load the model {name}: {first_line(error)}") from error
    if not found.weights.exists():
        raise SetupError(f"the model {name} has neither {WEIGHTS} nor {CONVERTED_WEIGHTS}")
    if found.weights.name == WEIGHTS and found.checkpoint.config.get("model_type") != "whisper":
        raise SetupError(f"{name} is not a Whisper model")
    return found


def _checkpoint(name: str) -> Checkpoint:
    """Find a model in the form that Transformers publishes, or else in CTranslate2's."""
    if Path(name).is_dir():
        return Checkpoint(Path(name))
    from huggingface_hub import try_to_load_from_cache

    if isinstance(cached := try_to_load_from_cache(name, CONVERTED_WEIGHTS), str):
        return Checkpoint(Path(cached).parent)
    found = checkpoint.find(name)
    if found.is_complete:
        return found
    return Checkpoint(hub.fetch_files(name, "main", _CONVERTED))


def _convert(source: Checkpoint, folder: Path) -> None:
    # CTranslate2 would import torch if it could, which takes more memory than a worker may have.
    sys.modules.setdefault("torch", None)  # type: ignore[arg-type]
    from ctranslate2.specs import WhisperSpec
    from safetensors import safe_open

    config, generation = source.config, source.read("generation_config.json")
    spec = WhisperSpec(
        config["encoder_layers"],
        config["encoder_attention_heads"],
        config["decoder_layers"],
        config["decoder_attention_heads"],
    )
    # Weights keep their stored precision until each is quantised, so a large model is held once.
    with safe_open(source.folder / WEIGHTS, "np") as file:
        names = {name.removeprefix("model."): name for name in list(file.keys())}
        _fill(spec, lambda name: file.get_tensor(names[name]))
    spec.config.suppress_ids = generation["suppress_tokens"]
    spec.config.suppress_ids_begin = generation["begin_suppress_tokens"]
    spec.config.alignment_heads = generation["alignment_heads"]
    spec.config.lang_ids = sorted(generation.get("lang_to_id", {}).values())
    spec.register_vocabulary(_vocabulary(source.folder / TOKENIZER, config["vocab_size"]))
    spec.validate()
    spec.optimize(quantization="int8_float32")
    folder.mkdir()
    spec.save(str(folder))
    for name in _COPIED:
        shutil.copyfile(source.folder / name, folder / name)


def _vocabulary(tokenizer: Path, size: int) -> list[str]:
    """Older tokenizers leave out the times, which come last."""
    stored = json.loads(tokenizer.read_bytes())
    ids = stored["model"]["vocab"] | {
        token["content"]: token["id"] for token in stored["added_tokens"]
    }
    tokens = sorted(ids, key=ids.__getitem__)[:size]
    return tokens + [f"<|{0.02 * step:.2f}|>" for step in range(size - len(tokens))]


def _fill(spec: Any, tensor: Callable[[str], Any]) -> None:
    import numpy as np

    def dense(part: Any, *names: str) -> None:
        """Several projections are fused into one. The keys' has no bias."""
        matrices = [tensor(f"{name}.weight") for name in names]
        zeros = np.zeros(len(matrices[0]), matrices[0].dtype)
        part.weight = np.concatenate(matrices)
        part.bias = np.concatenate(
            [zeros if name.endswith("k_proj") else tensor(f"{name}.bias") for name in names]
        )

    def norm(part: Any, name: str) -> None:
        part.gamma, part.beta = tensor(f"{name}.weight"), tensor(f"{name}.bias")

    def attention(part: Any, name: str, *groups: str) -> None:
        for linear, group in zip(part.linear, [*groups, "out"], strict=True):
            dense(linear, *(f"{name}.{letter}_proj" for letter in group.split()))
        norm(part.layer_norm, f"{name}_layer_norm")

    dense(spec.encoder.conv1, "encoder.conv1")
    dense(spec.encoder.conv2, "encoder.conv2")
    embeddings = tensor("decoder.embed_tokens.weight")
    spec.decoder.embeddings.weight = spec.decoder.projection.weight = embeddings
    for side, stack in (("encoder", spec.encoder), ("decoder", spec.decoder)):
        stack.position_encodings.encodings = tensor(f"{side}.embed_positions.weight")
        norm(stack.layer_norm, f"{side}.layer_norm")
        for number, layer in enumerate(stack.layer):
            name = f"{side}.layers.{number}"
            attention(layer.self_attention, f"{name}.self_attn", "q k v")
            if side == "decoder":
                attention(layer.attention, f"{name}.encoder_attn", "q", "k v")
            dense(layer.ffn.linear_0, f"{name}.fc1")
            dense(layer.ffn.linear_1, f"{name}.fc2")
            norm(layer.ffn.layer_norm, f"{name}.final_layer_norm")
