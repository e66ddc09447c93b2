"""Finds a Whisper model, and converts it for CTranslate2 without torch."""

import json
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from claimstream.downloads import storage
from claimstream.errors import SetupError, first_line
from claimstream.models.cpu import checkpoint
from claimstream.models.cpu.checkpoint import TOKENIZER, WEIGHTS, Checkpoint
from claimstream.settings import Settings

_COPIED = (TOKENIZER, "preprocessor_config.json")


@dataclass(frozen=True)
class Whisper:
    checkpoint: Checkpoint
    language: str | None
    """The language to transcribe. With None, the model detects it."""
    threads: int

    def converted(self) -> Path:
        """For a worker. A folder that already holds CTranslate2's form is used as it is."""
        if (self.checkpoint.folder / "model.bin").exists():
            return self.checkpoint.folder
        name = f"whisper-1-{self.checkpoint.id}"
        with storage.installing(name, verified=True) as folder:
            if folder:
                _convert(self.checkpoint, folder)
        return storage.cache_folder() / name


def find(settings: Settings) -> Whisper:
    """Find the model, blocking while it downloads on first use. Raises SetupError."""
    name, languages = settings.speech_model, settings.languages
    try:
        found = checkpoint.find(name)
    except Exception as error:  # the hub and its HTTP client each raise their own
        raise SetupError(f"cannot load the model {name}: {first_line(error)}") from error
    if found.config.get("model_type") != "whisper" and not (found.folder / "model.bin").exists():
        raise SetupError(f"{name} is not a Whisper model")
    return Whisper(found, languages[0] if len(languages) == 1 else None, settings.threads)


def _convert(source: Checkpoint, folder: Path) -> None:
    # CTranslate2 would import torch if it could, which takes more memory than a worker may have.
    sys.modules.setdefault("torch", None)  # type: ignore[arg-type]
    from ctranslate2.specs import WhisperSpec
    from safetensors.numpy import load_file

    config, generation = source.config, source.read("generation_config.json")
    weights = {
        name.removeprefix("model."): value.astype("float32")
        for name, value in load_file(source.folder / WEIGHTS).items()
    }
    spec = WhisperSpec(
        config["encoder_layers"],
        config["encoder_attention_heads"],
        config["decoder_layers"],
        config["decoder_attention_heads"],
    )
    _fill(spec, weights)
    spec.config.suppress_ids = generation["suppress_tokens"]
    spec.config.suppress_ids_begin = generation["begin_suppress_tokens"]
    spec.config.alignment_heads = generation["alignment_heads"]
    spec.config.lang_ids = sorted(generation.get("lang_to_id", {}).values())
    spec.register_vocabulary(_vocabulary(source.folder / TOKENIZER, config["vocab_size"]))
    spec.validate()
    spec.optimize(quantization="int8")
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


def _fill(spec: Any, weights: dict[str, Any]) -> None:
    import numpy as np

    def dense(part: Any, *names: str) -> None:
        """Several projections are fused into one. The keys' has no bias."""
        matrices = [weights[f"{name}.weight"] for name in names]
        zeros = np.zeros(len(matrices[0]), np.float32)
        part.weight = np.concatenate(matrices)
        part.bias = np.concatenate([weights.get(f"{name}.bias", zeros) for name in names])

    def norm(part: Any, name: str) -> None:
        part.gamma, part.beta = weights[f"{name}.weight"], weights[f"{name}.bias"]

    def attention(part: Any, name: str, *groups: str) -> None:
        for linear, group in zip(part.linear, [*groups, "out"], strict=True):
            dense(linear, *(f"{name}.{letter}_proj" for letter in group.split()))
        norm(part.layer_norm, f"{name}_layer_norm")

    dense(spec.encoder.conv1, "encoder.conv1")
    dense(spec.encoder.conv2, "encoder.conv2")
    spec.decoder.embeddings.weight = weights["decoder.embed_tokens.weight"]
    spec.decoder.projection.weight = weights["decoder.embed_tokens.weight"]
    for side, stack in (("encoder", spec.encoder), ("decoder", spec.decoder)):
        stack.position_encodings.encodings = weights[f"{side}.embed_positions.weight"]
        norm(stack.layer_norm, f"{side}.layer_norm")
        for number, layer in enumerate(stack.layer):
            name = f"{side}.layers.{number}"
            attention(layer.self_attention, f"{name}.self_attn", "q k v")
            if side == "decoder":
                attention(layer.attention, f"{name}.encoder_attn", "q", "k v")
            dense(layer.ffn.linear_0, f"{name}.fc1")
            dense(layer.ffn.linear_1, f"{name}.fc2")
            norm(layer.ffn.layer_norm, f"{name}.final_layer_norm")
