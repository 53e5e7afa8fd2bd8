"""Plain NumPy versions of the network's formulas, and random networks to compare them on."""

import numpy as np

from rbfbench.model.network import Network, width_shape

KINDS = [
    *(
        (variant, normalized)
        for variant in ("classical", "reduced", "simplified")
        for normalized in (False, True)
    ),
    ("sigmoid", False),
]


def random_network(rng, variant, normalized=False, units=4, inputs=2, outputs=1):
    has_bias = variant != "sigmoid" and not normalized
    return Network(
        variant,
        centers=rng.uniform(0, 1, (units, inputs)),
        widths=rng.uniform(0.1, 0.7, width_shape(variant, units, inputs)),
        weights=rng.uniform(-1, 1, (units, outputs)),
        bias=rng.uniform(-1, 1, outputs) if has_bias else None,
        normalized=normalized,
    )


def hidden(network, x):
    if network.variant == "sigmoid":
        return 1 / (1 + np.exp(-(x @ network.centers.T + network.widths.T)))
    exponents = -0.5 * (((x[:, None] - network.centers) / network.widths) ** 2).sum(axis=2)
    if not network.normalized:
        return np.exp(exponents)
    responses = np.exp(exponents - exponents.max(axis=1, keepdims=True))
    return responses / responses.sum(axis=1, keepdims=True)


def predict(network, x):
    return hidden(network, x) @ network.weights + (0 if network.bias is None else network.bias)


def rmse(network, x, y):
    return float(np.sqrt(np.mean((predict(network, x) - y) ** 2)))
