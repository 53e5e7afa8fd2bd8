"""A smaller network from a trained one."""

from dataclasses import replace
from typing import Any

import numpy as np

from rbfbench.core.samples import Samples
from rbfbench.model.network import Network
from rbfbench.training.objective.linear import solve_weights, triangular_form


def prune(network: Network, samples: Samples, units: int, penalty: float) -> Network:
    """Drop, one at a time, the unit whose loss the other weights can best make up for."""
    design, targets = triangular_form(network, samples)
    ridge = max(penalty, 1e-9)
    inverse = np.linalg.inv(design.T @ design + ridge * len(samples) * np.eye(design.shape[1]))
    weights = inverse @ (design.T @ targets)
    kept = np.arange(network.units)
    while len(kept) > units:
        unit = kept[(np.square(weights[kept]).sum(axis=1) / inverse[kept, kept]).argmin()]
        shares = inverse[:, unit] / inverse[unit, unit]
        weights -= np.outer(shares, weights[unit])
        inverse -= np.outer(shares, inverse[unit])
        kept = kept[kept != unit]
    widths = network.widths[kept] if len(network.widths) > 1 else network.widths
    smaller = replace(network, centers=network.centers[kept], widths=widths, weights=weights[kept])
    return solve_weights(smaller, samples, ridge / samples.y.shape[1])


def pool(networks: list[Network], samples: Samples, penalty: float) -> Network:
    """One network of the same size, from the most useful units of all."""
    first = networks[0]
    if len(networks) == 1 or first.variant == "simplified" or first.normalized:
        return first  # their units mean nothing apart from each other
    return prune(mean_of(networks), samples, first.units, penalty)


def mean_of(networks: list[Network]) -> Network:
    """One network with the units of all, which must have their own widths and not be normalized."""
    arrays: dict[str, Any] = {}
    for name in networks[0].arrays:
        parts = np.array([network.arrays[name] for network in networks])
        shares = parts if name in ("centers", "widths") else parts / len(networks)
        arrays[name] = shares.sum(axis=0) if name in ("linear", "bias") else np.vstack([*shares])
    return replace(networks[0], **arrays)
