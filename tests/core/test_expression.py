import numpy as np
import pytest

from rbfbench.core.expression import NUMPY, SYMBOLIC, evaluate, exp, maximum, sqrt, variable

X, Y = variable("x"), variable("y")


def test_a_formula_evaluates_as_it_reads():
    formula, x = (1 - X) ** 3 / (2 + sqrt(X)) - maximum(-X, Y), np.linspace(0, 2, 9)
    expected = (1 - x) ** 3 / (2 + np.sqrt(x)) - np.maximum(-x, -1)
    np.testing.assert_allclose(formula(x, y=-1.0), expected)


def test_a_shared_part_is_computed_once():
    calls = []
    counting = {**NUMPY, "exp": lambda value: calls.append(value) or np.exp(value)}
    assert evaluate([2 * exp(X), exp(X) + 2], counting, x=0.0) == [2, 3]
    assert calls == [0]


def test_substituting_gives_a_formula_again():
    assert (X * X + 1)(Y - 2, SYMBOLIC) == (Y - 2) * (Y - 2) + 1


@pytest.mark.parametrize("exponent", [0, -1, 0.5])
def test_powers_are_whole_and_positive(exponent):
    with pytest.raises(TypeError):
        X**exponent
