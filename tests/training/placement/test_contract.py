"""What every registered placement must do."""

import pytest
import references
from problems import bumps, trained

from rbfbench.core import cores
from rbfbench.core.samples import Samples
from rbfbench.training.placement import PLACEMENTS
from rbfbench.training.recipe import Recipe

pytestmark = pytest.mark.parametrize("name", PLACEMENTS.built_in)


def recipe_for(name, optimizer="none", strategy=1):
    network = {} if PLACEMENTS[name].sizes_itself else {"units": 10}
    return {"placement": name, "network": network, "optimizer": optimizer, "strategy": strategy}


def error(name, samples, **changes):
    network = trained(samples, **recipe_for(name, **changes), budget={"evaluations": 999}).network
    return references.rmse(network, samples.x, samples.y)


def test_beats_a_constant_and_repeats_on_any_number_of_cores(name):
    samples = bumps(300)
    with cores.use(2):
        shared = error(name, samples)
    assert shared == error(name, samples) < 0.7 * samples.y.std()


@pytest.mark.parametrize("size", [1e-9, 1e9])
def test_the_inputs_scale_does_not_matter(name, size):
    samples = bumps(300)
    resized = Samples(samples.x * size, samples.y)
    assert error(name, resized) == pytest.approx(error(name, samples), rel=0.05, abs=1e-8)


def test_an_optimizer_can_follow(name):
    samples = bumps(60)
    placed = error(name, samples)
    assert error(name, samples, optimizer="least_squares") <= placed * (1 + 1e-9)
    assert error(name, samples, optimizer="lm", strategy=3) < 0.9 * placed


def test_a_recipe_survives_a_round_trip(name):
    dumped = Recipe.model_validate({"placement": name}).model_dump(mode="json")
    assert Recipe.model_validate(dumped).model_dump(mode="json") == dumped
