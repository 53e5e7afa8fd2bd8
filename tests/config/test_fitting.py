from pathlib import Path

import pytest

from rbfbench import config
from rbfbench.config.fitting import fit_config


def bases(*overrides, units=None):
    settings = config.load(fit_config(Path("sinc"), {}, {"units": units}, overrides), overrides)
    return {each.recipe.network.basis for each in settings.combinations()}


@pytest.mark.parametrize(
    "override",
    [
        "optimizer=pso",
        "placement=exact",
        "placement={name: ols, goal: 0.01}",
        "network.units=4",
        "network={variant: reduced}",
        "penalty=0",
        "strategy=1",
        "sweep.network.units=2..4",
        "sweep={optimizer: [pso, de]}",
        "methods={a: {strategy: 1}, b: {strategy: 3}}",
    ],
)
def test_a_key_of_one_network_takes_the_place_of_the_blend(override):
    assert bases(override) == {"gaussian"}


def test_other_keys_leave_the_blend():
    assert bases() == bases("seed=2", "budget.seconds=5", "network.bias=false") == {"auto"}
    assert bases(units="auto") == bases("sweep.dataset.noise=[0, 0.1]") == {"auto"}
    assert bases("network.basis=cubic", units="3") == {"cubic"}
