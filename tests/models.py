"""Models with random parameters and awkward columns, and rows for them."""

from dataclasses import replace

import numpy as np
import pandas as pd

from rbfbench.data.scaling import fit_encoding
from rbfbench.data.table import Table
from rbfbench.model.basis import BASES
from rbfbench.model.columns import Labels
from rbfbench.model.groups import Group, GroupSum
from rbfbench.model.model import Model
from rbfbench.model.network import Network, width_shape
from rbfbench.model.transforms import Transform

AWKWARD = '=a"b\'\\ */ ??/ """\n{{ 1 }} é€ %s'
LEVELS = ["red", AWKWARD, "2"]


def random_network(rng, inputs, outputs, variant="classical", units=4, linear=False, **kind):
    plain = not kind.get("normalized") and variant != "sigmoid"
    return Network(
        variant,
        centers=rng.normal(size=(units, inputs)),
        widths=rng.uniform(0.8, 2, width_shape(variant, units, inputs)),
        weights=rng.normal(size=(units, outputs)),
        bias=rng.normal(size=outputs) if plain else None,
        linear=rng.normal(size=(inputs, outputs)) if linear else None,
        **kind,
    )


def make_model(target="one", text=True, temperature=None, **kind):
    """One network, and rows that have gaps, an unseen category and far values."""
    rng = np.random.default_rng(0)
    far = (1e9 + rng.normal(size=30)).round(5)  # a spreadsheet keeps 15 digits
    inputs = {"far": far, "small": 1e-9 * rng.normal(size=30)}
    if text:
        inputs = {AWKWARD: Labels.of(LEVELS * 10), **inputs, "two": Labels.of(["n", "y"] * 15)}
    targets = {
        "one": {AWKWARD + "y": 50 + rng.normal(size=30)},
        "two": {"y": rng.normal(size=30), "z": -1e6 * rng.random(30)},
        "text": {"y": Labels.of(LEVELS * 10)},
        "whole": {"y": Labels.of([2, 10, -1] * 10)},
    }[target]
    encoding = fit_encoding(Table(inputs, targets), "standard")
    network = random_network(rng, encoding.width, encoding.outputs, **kind)
    rows = pd.DataFrame({name: np.asarray(values) for name, values in inputs.items()})
    rows.loc[0, "far"], rows.loc[1, "small"], rows.loc[2, "small"] = np.nan, 1e-5, -1e-5
    if text:
        rows.loc[3, AWKWARD], rows.loc[4, "two"] = "unseen", None
    return Model(encoding, network, temperature), rows


def general_model():
    """A group for every basis, plain and normalized, with named and learned transforms. Some rows
    lie where the transforms are bounded."""
    rng = np.random.default_rng(1)
    inputs = {
        "load": 10 ** rng.uniform(-3, 3, 30),
        "mix": Labels.of(["red", "Red", "r*"] * 10),
        "gap": rng.uniform(1, 9, 30),
        "tilt": rng.normal(size=30),
    }
    targets = {name: np.exp(rng.normal(size=30)) for name in ("drop", "mass", "cost")}
    encoding = fit_encoding(Table(inputs, targets), "standard", {"load": "log", "mass": "sqrt"})
    x, y = encoding.encode(inputs), encoding.encode_targets(targets)
    kinds = [{"basis": name, "linear": True} for name in BASES]
    kinds += [{"basis": name, "normalized": True} for name in BASES if BASES[name].decays]
    kinds += [{"variant": "sigmoid"}, {"units": 0, "linear": True}, {"units": 0}, {"units": 1}]
    groups = []
    for k, kind in enumerate(kinds):
        seen, outputs = [(4, 0, 2), (4,), (4, 1, 2, 3, 5)][k % 3], [(0,), (2, 1), (0, 1, 2)][k % 3]
        kind = {"variant": ["classical", "reduced", "simplified"][k // 3 % 3]} | kind
        network = random_network(rng, len(seen), len(outputs), **kind)
        power = Transform.fitted(x[:, 4], k % 5 / 2 - 1, zero=-2.5)
        transforms = (power, *[None] * (len(seen) - 1)) if k % 2 else ()
        groups.append(Group(network, seen, outputs, transforms).times(0.05))
    shared = groups[0].network
    groups[0] = replace(groups[0], network=replace(shared, widths=shared.widths[:1]))
    undone = [
        Transform.fitted(y[:, m], p, y[:, m].min() - 0.1, target=True)
        for m, p in enumerate((0, -0.5))
    ]
    rows = pd.DataFrame({name: np.asarray(values) for name, values in inputs.items()})
    rows.loc[0, "load"], rows.loc[1, "gap"], rows.loc[2, "gap"] = 1e-7, -20, 60
    rows.loc[3, "load"], rows.loc[4, "mix"], rows.loc[5, "tilt"] = np.nan, "RED", -9
    return Model(encoding, GroupSum(tuple(groups), (*undone, None))), rows
