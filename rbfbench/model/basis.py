"""The one definition of each basis function. Kernels, derivatives and exporters all read it.

A radial unit is a function of `r² = sum(((x - center) / width)²)`. The Matérn bases are those of
scikit-learn, and the last four those of `scipy.interpolate.RBFInterpolator`, whose `epsilon` is
1 / width. docs/extending.md shows how to add one.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from rbfbench.core.expression import (
    SYMBOLIC,
    Expression,
    exp,
    log,
    maximum,
    sqrt,
    variable,
)

R2 = variable("x")
R = sqrt(R2)
# Keeps a slope finite at the center. There it is multiplied by x - center, so the gradient is 0.
POSITIVE_R2 = R2 + 1e-30


@dataclass(frozen=True)
class Basis:
    """What a unit computes from its argument, which for a radial unit is r².

    Parameters
    ----------
    value : Expression
        The response. `basis.value(r2)` evaluates it on an array.
    slope : Expression
        The derivative of the response by the argument, finite at 0.
    decays : bool
        Whether it is positive and falls to 0 with distance, so that it can be normalized.
    degree : int or None
        The degree of the polynomial term that interpolation needs; None if there is none.
    radial : bool
        If not, the argument is `centers . x + widths`: those arrays hold slopes and a threshold.
    """

    value: Expression
    slope: Expression
    decays: bool = False
    degree: int | None = None
    radial: bool = True

    @cached_property
    def relative(self) -> "Basis":
        """The form for normalized networks: `relative.value(r2, nearest=smallest_r2)`.

        Each `exp` is divided by its value at the nearest unit. The factor cancels in the
        normalization, and there is no 0/0 far from every center.
        """
        exponents: list[Expression] = []

        def noted(exponent: Expression) -> Expression:
            exponents.append(exponent)
            return exp(exponent)

        self.value(variable("nearest"), {**SYMBOLIC, "exp": noted})
        shifted = {**SYMBOLIC, "exp": lambda exponent: exp(exponent - exponents[0])}
        return Basis(self.value(R2, shifted), self.slope(R2, shifted), self.decays)

    @cached_property
    def kernel_token(self) -> Any:
        """The value that stands for this basis in a kernel's arguments. Loads numba."""
        from rbfbench.kernels.basis import Formulas, basis_token

        relative = self.relative.value, self.relative.slope
        return basis_token(Formulas(self.value, self.slope, *relative, self.radial))


_S3, _S5 = 3**0.5 * R, 5**0.5 * R

BASES = {
    "gaussian": Basis(exp(-0.5 * R2), -0.5 * exp(-0.5 * R2), decays=True),
    "matern52": Basis(
        (1 + _S5 + 5 / 3 * R2) * exp(-_S5), -5 / 6 * (1 + _S5) * exp(-_S5), decays=True
    ),
    "matern32": Basis((1 + _S3) * exp(-_S3), -1.5 * exp(-_S3), decays=True),
    "exponential": Basis(exp(-R), -0.5 * exp(-R) / sqrt(POSITIVE_R2), decays=True),
    "inverse_multiquadric": Basis(1 / sqrt(1 + R2), -0.5 / (1 + R2) / sqrt(1 + R2), decays=True),
    # SciPy's sign, with which the matrix is conditionally positive definite and a ridge smooths.
    "multiquadric": Basis(-sqrt(1 + R2), -0.5 / sqrt(1 + R2), degree=0),
    "thin_plate": Basis(0.5 * R2 * log(POSITIVE_R2), 0.5 * log(POSITIVE_R2) + 0.5, degree=1),
    "cubic": Basis(R2 * R, 1.5 * R, degree=1),
}

_LOGISTIC = 1 / (1 + exp(-maximum(variable("x"), -41)))  # clamped so that exp cannot overflow
SIGMOID = Basis(_LOGISTIC, _LOGISTIC * (1 - _LOGISTIC), radial=False)


def basis_named(name: str) -> Basis:
    """A radial basis of `BASES`, or `sigmoid`."""
    return SIGMOID if name == "sigmoid" else BASES[name]
