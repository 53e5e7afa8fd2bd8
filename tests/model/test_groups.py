from dataclasses import replace

import numpy as np
import pytest
from models import general_model, random_network

from rbfbench.model.groups import Group, GroupSum
from rbfbench.model.transforms import Transform

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def test_groups_are_summed_on_the_transformed_scale():
    rng = np.random.default_rng(0)
    x, both, one = rng.uniform(1, 2, (9, 3)), random_network(rng, 2, 2), random_network(rng, 1, 1)
    log = Transform(0.0, 1e-9, 1e9)
    groups = Group(both, (2, 0), (1, 0)), Group(one, (1,), (1,), (log,)).times(0.5)
    expected = both.predict(x[:, [2, 0]])[:, ::-1]
    expected[:, 1] = np.exp(expected[:, 1] + 0.5 * one.predict(np.log(x[:, [1]]))[:, 0])
    np.testing.assert_allclose(GroupSum(groups, (None, log)).predict(x), expected)


def test_the_gradient_matches_differences_in_the_columns_own_units():
    model, rows = general_model()
    rows = rows[6:]
    for k, name in enumerate(("load", "gap", "tilt")):
        step = 1e-5 * rows[name].abs()
        up, down = (model.predict(rows.assign(**{name: rows[name] + s})) for s in (step, -step))
        differences = (up - down) / (2 * step.to_numpy()[:, None])
        np.testing.assert_allclose(model.gradient(rows)[:, :, k], differences, 1e-5, atol=1e-8)


def test_network_is_the_only_group_or_points_to_groups():
    model, _ = general_model()
    with pytest.raises(AttributeError, match=r"model\.groups"):
        _ = model.network
    assert replace(model, sum=GroupSum(model.groups[2:3])).network is model.groups[2].network
