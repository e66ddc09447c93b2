"""Builds an ONNX graph, step by step. A value is known by its name."""

from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import helper, numpy_helper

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
