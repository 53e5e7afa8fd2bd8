"""A model as an ONNX graph, in float64."""

import json
from functools import partial
from typing import Any

import numpy as np
from onnx import TensorProto, helper, numpy_helper

from rbfbench import __version__
from rbfbench.core.arrays import Floats
from rbfbench.core.expression import Expression
from rbfbench.export.equations import X, decoded, forward, response
from rbfbench.model.columns import typed
from rbfbench.model.encoding import Category, Encoding, Number
from rbfbench.model.model import Model
from rbfbench.model.network import Network

_OPSETS = {"": 17, "ai.onnx.ml": 2}
_IR_VERSION = 8  # of opset 17, so that older runtimes load the file
_OPERATORS = {
    "add": "Add",
    "subtract": "Sub",
    "multiply": "Mul",
    "divide": "Div",
    "negative": "Neg",
    "maximum": "Max",
    "minimum": "Min",
    "exp": "Exp",
    "log": "Log",
    "sqrt": "Sqrt",
}


class _Nodes:
    def __init__(self) -> None:
        self.nodes: list[Any] = []
        self.constants: list[Any] = []
        self.operations: dict[str, Any] = {key: partial(self, op) for key, op in _OPERATORS.items()}
        self.operations["number"] = self._constant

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
    add, encoding = _Nodes(), model.encoding
    numbers = encoding.numbers
    categories = [column for column in encoding.inputs if isinstance(column, Category)]
    x = _encoded(add, encoding, numbers, categories)
    results = _decoded(add, model, _summed(add, model, x))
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
    add: _Nodes, encoding: Encoding, numbers: list[Number], categories: list[Category]
) -> str:
    parts = []
    if numbers:
        is_known = add("Equal", "numbers", "numbers")
        for mark in encoding.reading.missing_numbers:
            is_known = add("And", is_known, add("Not", add("Equal", "numbers", mark)))
        filled = add("Where", is_known, "numbers", _floats(numbers, "fill"))
        mapped = _transformed(add, filled, [forward(c.transform) for c in numbers])
        centered = add("Sub", mapped, _floats(numbers, "offset"))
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


def _transformed(add: _Nodes, x: str, formulas: list[Expression]) -> str:
    """Each column under its formula."""
    if all(formula == X for formula in formulas):
        return x
    columns = [add("Gather", x, [k], axis=1) for k in range(len(formulas))]
    pairs = zip(formulas, columns, strict=True)
    return add("Concat", *(f(c, add.operations) for f, c in pairs), axis=1)


def _summed(add: _Nodes, model: Model, x: str) -> str:
    total = None
    for group in model.groups:
        taken = add("Gather", x, list(group.inputs), axis=1)
        z = _transformed(add, taken, [*map(forward, group.transforms)])
        part = _group(add, group.network, z, np.eye(model.encoding.outputs)[list(group.outputs)])
        total = add("Add", total, part) if total else part
    return str(total)


def _group(add: _Nodes, network: Network, z: str, spread: Floats) -> str:
    """`spread` takes the network's outputs to their places among the model's."""
    linear = network.linear
    if linear is None and not network.units:  # the result still needs a row for each row
        linear = np.zeros((network.centers.shape[1], len(spread)))
    terms = [] if linear is None else [add("MatMul", z, linear @ spread)]
    if network.units:
        terms.append(add("MatMul", _responses(add, network, z), network.weights @ spread))
    total = add("Add", *terms) if len(terms) > 1 else terms[0]
    return total if network.bias is None else add("Add", total, network.bias @ spread)


def _responses(add: _Nodes, network: Network, z: str) -> str:
    if network.basis_function.radial:
        steps = add("Div", add("Sub", add("Unsqueeze", z, [1]), network.centers), network.widths)
        argument = add("ReduceSumSquare", steps, axes=[2], keepdims=0)
    else:
        argument = add("Add", add("MatMul", z, network.centers.T), network.widths.ravel())
    if not network.normalized:
        return response(network)(argument, add.operations)
    nearest = add("ReduceMin", argument, axes=[1])
    responses = response(network)(argument, add.operations, nearest=nearest)
    return add("Div", responses, add("ReduceSum", responses, [1]))


def _decoded(add: _Nodes, model: Model, outputs: str) -> list[Any]:
    describe, encoding = helper.make_tensor_value_info, model.encoding
    matrix: list[str | int] = ["rows", encoding.outputs]
    if encoding.classes is None:
        add("Identity", _transformed(add, outputs, decoded(model)), name="predicted")
        return [describe("predicted", TensorProto.DOUBLE, matrix)]
    labels = np.array(typed(encoding.classes.labels))
    labels = labels if labels.dtype.kind in "if" else np.array(encoding.classes.labels, object)
    if model.temperature:
        add("Softmax", add("Div", outputs, [model.temperature] * encoding.outputs), name="scores")
    else:
        add("Identity", outputs, name="scores")
    add("Gather", labels, add("ArgMax", outputs, axis=1, keepdims=0), name="predicted")
    kind = helper.np_dtype_to_tensor_dtype(labels.dtype)
    return [describe("predicted", kind, ["rows"]), describe("scores", TensorProto.DOUBLE, matrix)]
