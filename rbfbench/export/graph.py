"""A model as an ONNX graph, in float64."""

import json
from typing import Any

import numpy as np
from onnx import TensorProto, helper, numpy_helper

from rbfbench import __version__
from rbfbench.model.columns import typed
from rbfbench.model.encoding import Category, Encoding, Number
from rbfbench.model.model import Model
from rbfbench.model.network import Network

_OPSETS = {"": 17, "ai.onnx.ml": 2}
_IR_VERSION = 8  # of opset 17, so that older runtimes load the file


class _Builder:
    def __init__(self) -> None:
        self.nodes: list[Any] = []
        self.constants: list[Any] = []

    def __call__(self, operator: str, *operands: Any, name: str = "", **attributes: Any) -> str:
        """Add a node and return its output's name. An operand is such a name, or an array."""
        inputs = [value if isinstance(value, str) else self._constant(value) for value in operands]
        name = name or f"{operator}_{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, inputs, [name], **attributes))
        return name

    def _constant(self, value: Any) -> str:
        name = f"constant_{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(np.asarray(value), name))
        return name


def graph(model: Model) -> bytes:
    """It takes `numbers` and `categories`, each (rows, columns) and present only if there are such
    columns. It gives `predicted`, and `scores` for classes. The metadata names the columns."""
    add, encoding = _Builder(), model.encoding
    numbers = [column for column in encoding.inputs if isinstance(column, Number)]
    categories = [column for column in encoding.inputs if isinstance(column, Category)]
    x = _encoded(add, encoding, numbers, categories)
    results = _decoded(add, encoding, _outputs(add, model.network, x))
    names = {
        "numbers": [column.name for column in numbers],
        "categories": [column.name for column in categories],
    }
    inputs = [
        helper.make_tensor_value_info(name, kind, ["rows", len(names[name])])
        for name, kind in (("numbers", TensorProto.DOUBLE), ("categories", TensorProto.STRING))
        if names[name]
    ]
    domains = {node.domain for node in add.nodes}
    whole = helper.make_model(
        helper.make_graph(add.nodes, "rbfbench", inputs, results, add.constants),
        producer_name="rbfbench",
        producer_version=__version__,
        ir_version=_IR_VERSION,
        opset_imports=[helper.make_opsetid(name, _OPSETS[name]) for name in sorted(domains)],
    )
    names["targets"] = encoding.target_names
    names["labels"] = list(encoding.classes.labels) if encoding.classes else []
    helper.set_model_props(whole, {key: json.dumps(value) for key, value in names.items()})
    return whole.SerializeToString()


def _floats(columns: Any, attribute: str) -> np.ndarray:
    return np.array([getattr(column, attribute) for column in columns], np.float64)


def _encoded(
    add: _Builder, encoding: Encoding, numbers: list[Number], categories: list[Category]
) -> str:
    parts = []
    if numbers:
        is_known = add("Equal", "numbers", "numbers")
        for mark in encoding.reading.missing_numbers:
            is_known = add("And", is_known, add("Not", add("Equal", "numbers", mark)))
        filled = add("Where", is_known, "numbers", _floats(numbers, "fill"))
        centered = add("Sub", filled, _floats(numbers, "offset"))
        parts.append(add("Div", centered, _floats(numbers, "scale")))
    for position, column in enumerate(categories):
        if column.levels:
            level = add(
                "LabelEncoder",
                add("Gather", "categories", position, axis=1),
                domain="ai.onnx.ml",
                keys_strings=list(column.levels),
                values_int64s=list(range(len(column.levels))),
                default_int64=len(column.levels),
            )
            parts.append(add("Gather", np.array([*column.vectors, column.fill], float), level))
    if not categories:
        return parts[0]
    # The parts hold the numbers first, and the network wants the columns in their own order.
    is_category = [c.kind == "category" for c in encoding.inputs for _ in range(c.width)]
    order = np.argsort(np.argsort(is_category, kind="stable"))
    return add("Gather", add("Concat", *parts, axis=1), order, axis=1)


def _outputs(add: _Builder, network: Network, x: str) -> str:
    if network.variant == "sigmoid":
        activation = add("Add", add("MatMul", x, network.centers.T), network.widths.ravel())
        responses = add("Reciprocal", add("Add", add("Exp", add("Neg", activation)), 1.0))
    else:
        offsets = add("Sub", add("Unsqueeze", x, [1]), network.centers)
        steps = add("Div", offsets, network.widths)
        exponents = add("Mul", add("ReduceSumSquare", steps, axes=[2], keepdims=0), -0.5)
        responses = add("Softmax" if network.normalized else "Exp", exponents)
    outputs = add("MatMul", responses, network.weights)
    return outputs if network.bias is None else add("Add", outputs, network.bias)


def _decoded(add: _Builder, encoding: Encoding, outputs: str) -> list[Any]:
    describe = helper.make_tensor_value_info
    matrix: list[str | int] = ["rows", encoding.outputs]
    if encoding.classes is None:
        scaled = add("Mul", outputs, _floats(encoding.targets, "scale"))
        add("Add", scaled, _floats(encoding.targets, "offset"), name="predicted")
        return [describe("predicted", TensorProto.DOUBLE, matrix)]
    labels = np.array(typed(encoding.classes.labels))
    labels = labels if labels.dtype.kind in "if" else np.array(encoding.classes.labels, object)
    add("Identity", outputs, name="scores")
    add("Gather", labels, add("ArgMax", outputs, axis=1, keepdims=0), name="predicted")
    kind = helper.np_dtype_to_tensor_dtype(labels.dtype)
    return [describe("predicted", kind, ["rows"]), describe("scores", TensorProto.DOUBLE, matrix)]
