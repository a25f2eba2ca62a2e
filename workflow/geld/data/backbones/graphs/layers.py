"""A transformer's layers as an ONNX graph, exact or with 8-bit products that double its speed."""

import json
import os
from collections.abc import Iterable
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
from onnx import TensorProto, helper, numpy_helper
from safetensors.numpy import load_file

from geld.base.arrays import Array, Floats
from geld.base.hardware.threads import in_parallel

RUNTIME = "com.microsoft"
_OPSETS = {"": 20, RUNTIME: 1}
_LARGEST_PAIR = 127
"""x86 processors without VNNI add the products of two neighbouring weights in 16 bits."""
_LEAST_GELU, _ZERO_AFTER_GELU = -0.17, 32
_TINY = 1e-12


class Graph:
    """Builds a graph whose input is named `input`. Each method adds nodes and names the result."""

    def __init__(self, folder: Path) -> None:
        self.config: dict[str, Any] = json.loads((folder / "config.json").read_bytes())
        self.weights: dict[str, Array] = load_file(folder / "model.safetensors")
        self._nodes: list[Any] = []
        self._constants: list[Any] = []
        self._names = map(str, count())

    def add(self, operator: str, *inputs: str | Array, **attributes: Any) -> str:
        named = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        self._nodes.append(helper.make_node(operator, named, [next(self._names)], **attributes))
        return str(self._nodes[-1].output[0])

    def layer(self, name: str) -> tuple[Floats, Floats]:
        return self.weights[f"{name}.weight"], self.weights[f"{name}.bias"]

    def norm(self, values: str, name: str) -> str:
        epsilon = self.config["layer_norm_eps"]
        return self.add("LayerNormalization", values, *self.layer(name), epsilon=epsilon)

    def dense(self, values: str, name: str, gain: Floats | float = 1) -> str:
        weights, bias = self.layer(name)
        return self.add("Add", self.product(values, weights.T * gain), bias * gain)

    def product(self, values: str, weights: Floats) -> str:
        return self.add("MatMul", values, weights)

    def gelu(self, values: str) -> str:
        return self.add("Gelu", values)

    def attention(self, queries: str, tokens: str, name: str, *, exact_values: bool = False) -> str:
        """With `exact_values`, the product that gives the values is never rounded."""
        layers = (self.layer(f"{name}.{part}") for part in ("query", "key", "value"))
        (query, key, value), biases = zip(*layers, strict=True)
        parts = (
            self.product(queries, query.T),
            self.product(tokens, key.T),
            self.add("MatMul", tokens, value.T) if exact_values else self.product(tokens, value.T),
        )
        options = {"num_heads": self.config["num_attention_heads"], "domain": RUNTIME}
        return self.add("MultiHeadAttention", *parts, np.concatenate(biases), **options)

    def finish(self, output: str, kind: type[np.generic], threads: int | None) -> "OnnxSession":
        code = helper.np_dtype_to_tensor_dtype(np.dtype(kind))
        graph = helper.make_graph(
            self._nodes,
            "backbone",
            [helper.make_tensor_value_info("input", code, None)],
            [helper.make_tensor_value_info(output, TensorProto.FLOAT, None)],
            self._constants,
        )
        opsets = [helper.make_opsetid(*each) for each in _OPSETS.items()]
        model = helper.make_model(graph, opset_imports=opsets, ir_version=9)
        return OnnxSession(model.SerializeToString(), threads)

    def _constant(self, values: Array) -> str:
        self._constants.append(numpy_helper.from_array(values, name := next(self._names)))
        return name


class OnnxSession:
    """Runs a graph. Each batch gets one thread, so the number of threads changes no digit."""

    def __init__(self, model: bytes, threads: int | None) -> None:
        # Its makers' builds report their use over the network, unless this is set beforehand.
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
        self._threads = threads

    def vectors(self, batches: Iterable[Array]) -> Floats:
        """The output for each sample of these batches, which are read only as they are needed."""
        return np.concatenate(list(in_parallel(self._run, batches, self._threads)))

    def _run(self, batch: Array) -> Floats:
        vectors: Floats = self._session.run(None, {"input": batch})[0][:, 0]
        return vectors


class EightBitGraph(Graph):
    """Each token has a scale of its own. The runtime's own rounding gives a whole batch one, which
    doubles the error, and makes a vector depend on the samples beside it."""

    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self._rounded: dict[str, tuple[str, str, Array, Array]] = {}

    def product(self, values: str, weights: Floats) -> str:
        if values not in self._rounded:
            self._round(values, self.add("Neg", self._reduced("ReduceMin", values)), 128)
        sizes, whole, step, zero = self._rounded[values]
        pairs = np.abs(weights[::2]) + np.abs(weights[1::2])
        steps = np.maximum(pairs.max(axis=0), _TINY) / _LARGEST_PAIR
        inputs = whole, np.rint(weights / steps).astype(np.int8), step, steps, zero
        return self.add("Mul", self.add("MatMulIntegerToFloat", *inputs, domain=RUNTIME), sizes)

    def gelu(self, values: str) -> str:
        """GELU's output is hardly ever negative, so most of its 8-bit levels lie above zero."""
        least_size = _LEAST_GELU * (1 - 255 / _ZERO_AFTER_GELU)
        self._round(values := super().gelu(values), np.array(least_size, "f4"), _ZERO_AFTER_GELU)
        return values

    def _round(self, values: str, least_size: str | Array, zero: int) -> None:
        largest = self._reduced("ReduceMax", values)
        sizes = self.add("Max", largest, least_size, np.array(_TINY, "f4"))
        levels = np.array(1 / (255 - zero), "f4"), np.array(zero, np.uint8)
        whole = self.add("QuantizeLinear", self.add("Div", values, sizes), *levels)
        self._rounded[values] = (sizes, whole, *levels)

    def _reduced(self, operator: str, values: str) -> str:
        return self.add(operator, values, np.array([-1]))
