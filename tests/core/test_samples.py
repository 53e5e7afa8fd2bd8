import numpy as np
import pytest

from rbfbench.core.samples import Samples


@pytest.mark.parametrize("rows", [1, 7, 30_001])
def test_the_inputs_statistics(rows):
    x = np.random.default_rng(0).normal([0, 1e9, 0.1], [1e-9, 1, 0], (rows, 3))
    samples = Samples(x, x[:, :1])
    expected = x.min(axis=0), x.max(axis=0), x.mean(axis=0), (x - x[0]).std(axis=0)
    np.testing.assert_allclose(samples.x_statistics, expected, rtol=1e-9)
    assert samples.spreads()[2] == 0
