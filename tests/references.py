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


# Each basis as a function of r, and its logarithm where it can be normalized.
LOGARITHMS = {
    "gaussian": lambda r: -(r**2) / 2,
    "matern52": lambda r: np.log(1 + 5**0.5 * r + 5 * r**2 / 3) - 5**0.5 * r,
    "matern32": lambda r: np.log(1 + 3**0.5 * r) - 3**0.5 * r,
    "exponential": lambda r: -r,
    "inverse_multiquadric": lambda r: -np.log(np.hypot(1, r)),
}
BASES = {
    **{name: lambda r, log=log: np.exp(log(r)) for name, log in LOGARITHMS.items()},
    "multiquadric": lambda r: -np.hypot(1, r),
    "thin_plate": lambda r: r**2 * np.log(np.where(r > 0, r, 1)),
    "cubic": lambda r: r**3,
}


def random_network(
    rng, variant, normalized=False, units=4, inputs=2, outputs=1, basis="gaussian", linear=False
):
    has_bias = variant != "sigmoid" and not normalized
    return Network(
        variant,
        centers=rng.uniform(0, 1, (units, inputs)),
        widths=rng.uniform(0.1, 0.7, width_shape(variant, units, inputs)),
        weights=rng.uniform(-1, 1, (units, outputs)),
        bias=rng.uniform(-1, 1, outputs) if has_bias else None,
        normalized=normalized,
        basis=basis,
        linear=rng.uniform(-1, 1, (inputs, outputs)) if linear else None,
    )


def hidden(network, x):
    if network.variant == "sigmoid":
        return 1 / (1 + np.exp(-(x @ network.centers.T + network.widths.T)))
    r = np.linalg.norm((x[:, None] - network.centers) / network.widths, axis=2)
    if not network.normalized:
        return BASES[network.basis](r)
    exponents = LOGARITHMS[network.basis](r)
    responses = np.exp(exponents - exponents.max(axis=1, keepdims=True))
    return responses / responses.sum(axis=1, keepdims=True)


def predict(network, x):
    y = hidden(network, x) @ network.weights + (0 if network.bias is None else network.bias)
    return y if network.linear is None else y + x @ network.linear


def rmse(network, x, y):
    return float(np.sqrt(np.mean((predict(network, x) - y) ** 2)))
