"""Writes a checkpoint as an ONNX graph for one text of any length.

An export from torch would need torch, and gives a graph that is slower and, in eight bits, less
faithful. One text at a time needs no padding, and its result depends on no other text.
"""

import math
import re
from pathlib import Path
from typing import Any, cast

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import helper, numpy_helper
from safetensors import safe_open
from safetensors.numpy import load_file

from claimstream.models.cpu.checkpoint import WEIGHTS, Checkpoint

Array = NDArray[Any]
Operand = str | Array | list[int]

_CONTRIBUTED = ("DynamicQuantizeMatMul", "BiasGelu")


class Graph:
    def __init__(self) -> None:
        self._graph = helper.make_graph([], "encoder", [], [])

    def input(self, name: str, kind: type[np.generic], *shape: int | None) -> str:
        code = helper.np_dtype_to_tensor_dtype(np.dtype(kind))
        self._graph.input.append(helper.make_tensor_value_info(name, code, shape))
        return name

    def op(self, kind: str, *operands: Operand, **attributes: Any) -> str:
        names = [
            operand if isinstance(operand, str) else self._constant(operand) for operand in operands
        ]
        result = f"{kind}{len(self._graph.node)}"
        domain = "com.microsoft" if kind in _CONTRIBUTED else None
        self._graph.node.append(
            helper.make_node(kind, names, [result], None, None, domain, **attributes)
        )
        return result

    def linear(self, rows: str, weights: Array, bias: Array | None = None) -> str:
        """In eight bits. Each token has its own scale, since a few dwarf the rest."""
        peaks = self.op("ReduceMax", self.op("Abs", rows), [-1])
        peaks = self.op("Add", peaks, np.array([1e-9], np.float32))
        product = self.op("DynamicQuantizeMatMul", self.op("Div", rows, peaks), *quantize(weights))
        product = self.op("Mul", product, peaks)
        return product if bias is None else self.op("Add", product, bias)

    def save(self, result: str, path: Path) -> None:
        self._graph.output.append(
            helper.make_tensor_value_info(result, onnx.TensorProto.FLOAT, None)
        )
        versions = [helper.make_opsetid("", 20), helper.make_opsetid("com.microsoft", 1)]
        model = helper.make_model(self._graph, opset_imports=versions, ir_version=9)
        # Apart, the weights are mapped into memory and not copied.
        onnx.save(model, path, save_as_external_data=True, location="weights")

    def _constant(self, value: Array | list[int]) -> str:
        name = f"constant{len(self._graph.initializer)}"
        array = np.array(value, np.int64) if isinstance(value, list) else value
        self._graph.initializer.append(numpy_helper.from_array(array, name))
        return name


def quantize(weights: Array) -> tuple[Array, Array]:
    """Whole numbers, and a scale for each column.

    AVX2 adds the products of two neighbouring weights in 16 bits, so no pair may pass 128.
    """
    pairs = np.abs(weights[0::2] + weights[1::2])
    scales = np.maximum(np.maximum(np.abs(weights).max(0), pairs.max(0)) / 127, 1e-12)
    return np.rint(weights / scales).astype(np.int8), scales.astype(np.float32)


def convert(
    checkpoint: Checkpoint, folder: Path, *, classifier: bool, adapter: Path | None = None
) -> None:
    """Write the model into a new folder, with any adapter merged into its weights."""
    encoder = (_Deberta if checkpoint.is_deberta else _Bert)(checkpoint, adapter)
    folder.mkdir()
    # Outside the graph, only the words that are met take up memory.
    np.save(folder / "words.npy", encoder.stored("embeddings.word_embeddings.weight"))
    result = encoder.classify() if classifier else encoder.mean()
    encoder.graph.save(result, folder / "model.onnx")


class _Bert:
    projections = ("query", "key", "value")
    kinds_of_score = 1

    def __init__(self, checkpoint: Checkpoint, adapter: Path | None) -> None:
        stored = load_file(adapter) if adapter else {}
        self._adapter = {name: weights.astype(np.float32) for name, weights in stored.items()}
        self.config = config = checkpoint.config
        self.graph = Graph()
        self.op = self.graph.op
        self.heads, self.width = config["num_attention_heads"], config["hidden_size"]
        self.scale = math.sqrt(self.kinds_of_score * self.width / self.heads)
        self._file = cast(Any, safe_open(checkpoint.folder / WEIGHTS, "np"))
        self._names = {re.sub(r"^\w*bert\w?\.", "", name): name for name in list(self._file.keys())}

    def stored(self, name: str) -> Array:
        return np.asarray(self._file.get_tensor(self._names[name]))

    def tensor(self, name: str) -> Array:
        return self.stored(name).astype(np.float32)

    def part(self, name: str) -> tuple[Array, Array]:
        return self.tensor(f"{name}.weight").T, self.tensor(f"{name}.bias")

    def adapted(self, name: str) -> tuple[Array, Array]:
        weights, bias = self.part(name)
        if f"{name}.up" in self._adapter:
            weights = weights + (self._adapter[f"{name}.up"] @ self._adapter[f"{name}.down"]).T
        return weights, bias

    def mean(self) -> str:
        return self.op("ReduceMean", self._encode(first_only=False), [0])

    def classify(self) -> str:
        """The logits, and after them each token's marks, or else the state that gave the logits."""
        roberta = "classifier.dense.weight" in self._names
        pooler = "classifier.dense" if roberta else "pooler.dense"
        rows = self._encode(first_only=not self._adapter)
        state = self.first(rows, 0)
        pooled = self.op("Gemm", state, *self.part(pooler))
        pooled = self.op("Gelu" if isinstance(self, _Deberta) else "Tanh", pooled)
        logits = self.op("Gemm", pooled, *self.part("classifier" + ".out_proj" * roberta))
        if self._adapter:
            head = self._adapter["marks.weight"].T, self._adapter["marks.bias"]
            state = self.op("Reshape", self.op("Gemm", rows, *head), [1, -1])
        return self.op("Concat", logits, state, axis=1)

    def _encode(self, first_only: bool) -> str:
        words = self.placed(self.graph.input("words", np.float32, None, self.width))
        rows = self._normalised(words, "embeddings.LayerNorm")
        layers = self.config["num_hidden_layers"]
        for number in range(layers):
            rows = self._layer(rows, f"encoder.layer.{number}", first_only and number == layers - 1)
        return rows

    def placed(self, words: str) -> str:
        first = 0 if self.config["model_type"] == "bert" else self.config["pad_token_id"] + 1
        table = self.tensor("embeddings.position_embeddings.weight")[first:]
        words = self.op("Add", words, self.op("Slice", table, [0], self.op("Shape", words, end=1)))
        kinds = self.graph.input("kinds", np.int64, None)
        table = self.tensor("embeddings.token_type_embeddings.weight")
        return self.op("Add", words, self.op("Gather", np.vstack([table, table]), kinds))

    def _layer(self, rows: str, name: str, first_only: bool) -> str:
        """A classifier reads only the first token, so its last layer works out no other."""
        read = self._attend(rows, f"{name}.attention.self", first_only)
        rows = self._join(self.first(rows, 0) if first_only else rows, read, f"{name}.attention")
        weights, bias = self.adapted(f"{name}.intermediate.dense")
        return self._join(rows, self.op("BiasGelu", self.graph.linear(rows, weights), bias), name)

    def _join(self, rows: str, new: str, name: str) -> str:
        new = self.graph.linear(new, *self.adapted(f"{name}.output.dense"))
        return self._normalised(self.op("Add", rows, new), f"{name}.output.LayerNorm")

    def _normalised(self, rows: str, name: str) -> str:
        epsilon = self.config["layer_norm_eps"]
        return self.op("LayerNormalization", rows, *self.part(name), epsilon=epsilon)

    def _attend(self, rows: str, name: str, first_only: bool) -> str:
        parts = [self.adapted(f"{name}.{projection}") for projection in self.projections]
        parts[0] = parts[0][0] / self.scale, parts[0][1] / self.scale
        joined = self.graph.linear(rows, *map(np.hstack, zip(*parts, strict=True)))
        split = self.op("Reshape", joined, [0, 3 * self.heads, -1])
        split = self.op("Transpose", split, perm=[1, 0, 2])
        queries, keys, values = (
            self.op("Slice", split, [n * self.heads], [(n + 1) * self.heads]) for n in range(3)
        )
        queries = self.first(queries, 1) if first_only else queries
        scores = self.scores(queries, self.op("Transpose", keys, perm=[0, 2, 1]), name, first_only)
        read = self.op("MatMul", self.op("Softmax", scores), values)
        return self.op("Reshape", self.op("Transpose", read, perm=[1, 0, 2]), [0, -1])

    def scores(self, queries: str, keys: str, name: str, first_only: bool) -> str:
        return self.op("MatMul", queries, keys)

    def first(self, value: str, axis: int) -> str:
        return self.op("Slice", value, [0], [1], [axis])


class _Deberta(_Bert):
    """Its attention also scores each token against its distance from each other token."""

    projections = ("query_proj", "key_proj", "value_proj")
    kinds_of_score = 3

    def placed(self, words: str) -> str:
        distances = self.graph.input("distances", np.int64, None, None)
        # Only the distances that a text contains are scored.
        self._from, end = (
            self.op(kind, self.op("Reshape", distances, [-1]))
            for kind in ("ReduceMin", "ReduceMax")
        )
        self._to = self.op("Add", end, [1])
        self._places = self.op("Expand", self.op("Sub", distances, self._from), [self.heads, 1, 1])
        table, (gain, bias) = (
            self.tensor("encoder.rel_embeddings.weight"),
            self.part("encoder.LayerNorm"),
        )
        spread = np.sqrt(table.var(1, keepdims=True) + self.config["layer_norm_eps"])
        self._table = (table - table.mean(1, keepdims=True)) / spread * gain + bias
        return words

    def scores(self, queries: str, keys: str, name: str, first_only: bool) -> str:
        places = self.first(self._places, 1) if first_only else self._places
        as_keys = self._projected(f"{name}.key_proj").transpose(1, 2, 0)
        as_queries = self._projected(f"{name}.query_proj").transpose(1, 0, 2) / self.scale
        to = self.op("MatMul", queries, self.op("Slice", as_keys, self._from, self._to, [2]))
        back = self.op("MatMul", self.op("Slice", as_queries, self._from, self._to, [1]), keys)
        return self.op(
            "Sum",
            self.op("MatMul", queries, keys),
            self.op("GatherElements", to, places, axis=2),
            self.op("GatherElements", back, places, axis=1),
        )

    def _projected(self, name: str) -> Array:
        weights, bias = self.part(name)
        return np.reshape(self._table @ weights + bias, (len(self._table), self.heads, -1))
