"""The reader in PyTorch, for training and for a GPU: DeBERTa-v3, its adapter and its head.

It is written out here because that trains about twice as fast as the general implementation: the
tables of positions are worked out once, and are read by a stride instead of a gather.
"""

import math
from collections.abc import Sequence

import torch
from safetensors.torch import load_file
from torch import Tensor
from torch.nn import functional

from claimstream.models.cpu.checkpoint import WEIGHTS, Checkpoint
from claimstream.models.cpu.runtime import distances

ADAPTED_LAYERS = 8
RANK = 24
PADDED_TO = 16
"""Lengths are rounded up to this, since PyTorch keeps a kernel for every shape that it meets."""

_PARTS = [f"attention.self.{name}_proj" for name in ("query", "key", "value")]
_PARTS += ["attention.output.dense", "intermediate.dense", "output.dense"]


class Network:
    """`adapter` holds all that is trained. Several threads may call the network at once."""

    def __init__(self, checkpoint: Checkpoint, precision: torch.dtype, device: str = "cpu") -> None:
        self._config, self._precision = checkpoint.config, precision
        self._heads, width = self._config["num_attention_heads"], self._config["hidden_size"]
        self._layers = [f"encoder.layer.{n}" for n in range(self._config["num_hidden_layers"])]
        self._scale = math.sqrt(3 * width / self._heads)
        stored = load_file(checkpoint.folder / WEIGHTS, device)
        self._device = device
        self._base = {k.removeprefix("deberta."): v.to(precision) for k, v in stored.items()}
        self.adapter = {"marks.weight": torch.zeros(4, width), "marks.bias": torch.zeros(4)}
        table = self._normalised(self._base["encoder.rel_embeddings.weight"], "encoder.LayerNorm")
        # The adapter leaves the positions alone, so they are projected before it is made.
        self._positions = {
            f"{layer}.{part}": self._linear(table, f"{layer}.{part}")
            .view(len(table), self._heads, -1)
            .permute(1, 2, 0)
            for layer in self._layers
            for part in _PARTS[:2]
        }
        for name in (f"{n}.{part}" for n in self._layers[-ADAPTED_LAYERS:] for part in _PARTS):
            outputs, inputs = self._base[f"{name}.weight"].shape
            self.adapter[f"{name}.down"] = torch.randn(RANK, inputs) / math.sqrt(inputs)
            self.adapter[f"{name}.up"] = torch.zeros(outputs, RANK)
        self.adapter = {k: v.to(device).requires_grad_() for k, v in self.adapter.items()}

    def load(self, adapter: dict[str, Tensor]) -> None:
        for name, weights in self.adapter.items():
            weights.data.copy_(adapter[name])

    def __call__(self, texts: Sequence[list[int]]) -> tuple[Tensor, Tensor]:
        """Return each text's NLI logits, and each token's logits of three marks and of a rival."""
        length = math.ceil(max(map(len, texts)) / PADDED_TO) * PADDED_TO
        ids = torch.tensor([text + [0] * (length - len(text)) for text in texts]).to(self._device)
        padding = (ids == 0)[:, None].to(self._precision) * -1e4
        rows = self._base["embeddings.word_embeddings.weight"][ids]
        rows = self._normalised(rows, "embeddings.LayerNorm")
        for layer in self._layers:
            rows = self._joined(rows, self._attended(rows, layer, padding), f"{layer}.attention")
            wide = functional.gelu(self._linear(rows, f"{layer}.intermediate.dense"))
            rows = self._joined(rows, wide, layer)
        pooled = functional.gelu(self._linear(rows[:, 0], "pooler.dense"))
        marks = rows.float() @ self.adapter["marks.weight"].T + self.adapter["marks.bias"]
        return self._linear(pooled, "classifier").float(), marks

    def _attended(self, rows: Tensor, layer: str, padding: Tensor) -> Tensor:
        count, length, _ = rows.shape
        queries, keys, values = (
            self._linear(rows, f"{layer}.{part}")
            .view(count, length, self._heads, -1)
            .permute(2, 0, 1, 3)
            .contiguous()
            for part in _PARTS[:3]
        )
        queries = queries / self._scale
        apart = torch.from_numpy(distances()).to(self._device)
        falling = torch.cat([apart[1:length, 0].flip(0), apart[0, : length + 1]])
        rising = torch.cat([apart[0, 1:length].flip(0), apart[: length + 1, 0]])
        as_queries, as_keys = (self._positions[f"{layer}.{part}"] for part in _PARTS[:2])
        scores = queries @ keys.mT + padding
        scores += _by_distance(queries, as_keys[:, :, falling])
        scores += _by_distance(keys, as_queries[:, :, rising] / self._scale).mT
        return (scores.softmax(-1) @ values).permute(1, 2, 0, 3).reshape(rows.shape)

    def _joined(self, rows: Tensor, new: Tensor, name: str) -> Tensor:
        new = self._linear(new, f"{name}.output.dense")
        return self._normalised(rows + new, f"{name}.output.LayerNorm")

    def _linear(self, rows: Tensor, name: str) -> Tensor:
        result = functional.linear(rows, self._base[f"{name}.weight"], self._base[f"{name}.bias"])
        if f"{name}.down" not in self.adapter:
            return result
        down, up = (self.adapter[f"{name}.{half}"].to(self._precision) for half in ("down", "up"))
        return result + rows @ down.T @ up.T

    def _normalised(self, rows: Tensor, name: str) -> Tensor:
        gain, bias = self._base[f"{name}.weight"], self._base[f"{name}.bias"]
        return functional.layer_norm(rows, gain.shape, gain, bias, self._config["layer_norm_eps"])


def _by_distance(tokens: Tensor, table: Tensor) -> Tensor:
    """Score each token against its distance from each other. `table` has 2 x length distances."""
    heads, count, length, _ = tokens.shape
    scores = (tokens.flatten(1, 2) @ table).view(heads, count, -1)
    shifted = scores[:, :, length - 1 : -1].view(heads, count, length, -1)
    return shifted[..., :length]
