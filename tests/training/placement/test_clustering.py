import numpy as np
import pytest
import references
from problems import bumps, trained

from rbfbench.core.errors import TrainingError
from rbfbench.core.samples import Samples


def placed(samples, name, **network):
    return trained(samples, strategy=1, placement=name, optimizer="least_squares", network=network)


def test_kmeans_centers_are_the_means_of_their_rows():
    samples = bumps(333)
    centers = placed(samples, "kmeans", units=7).network.centers
    nearest = np.linalg.norm(samples.x[:, None] - centers, axis=2).argmin(axis=1)
    np.testing.assert_allclose(centers, [samples.x[nearest == j].mean(axis=0) for j in range(7)])


def test_fuzzy_centers_are_a_fixed_point_of_bezdeks_update():
    samples = bumps(333)
    centers = placed(samples, {"name": "fcm", "iterations": 1000}, units=4).network.centers
    distances = np.linalg.norm(samples.x[:, None] - centers, axis=2)
    memberships = 1 / ((distances[:, :, None] / distances[:, None]) ** 2).sum(axis=2)
    updated = memberships.T**2 @ samples.x / (memberships**2).sum(axis=0)[:, None]
    np.testing.assert_allclose(centers, updated, atol=1e-4)


def test_a_width_is_the_rms_distance_to_the_two_nearest_centers():
    network = placed(bumps(), "kmeans", units=6).network
    distances = np.sort(np.linalg.norm(network.centers[:, None] - network.centers, axis=2), axis=1)
    np.testing.assert_allclose(network.widths[:, 0], np.sqrt((distances[:, 1:3] ** 2).mean(axis=1)))


@pytest.mark.parametrize("variant", ["classical", "reduced", "simplified"])
def test_strategy_one_gives_the_least_squares_weights(variant):
    samples = bumps()
    network = placed(samples, "kmeans", units=6, variant=variant).network
    design = np.column_stack([references.hidden(network, samples.x), np.ones(len(samples))])
    expected = np.linalg.lstsq(design, samples.y)[0]
    np.testing.assert_allclose(np.vstack([network.weights, network.bias]), expected, atol=1e-8)


def test_more_units_than_distinct_rows_is_explained():
    with pytest.raises(TrainingError, match="5 units cannot be placed on 3 distinct"):
        placed(bumps().take(np.array([0, 1, 2] * 4)), "kmeans", units=5)


@pytest.mark.parametrize("name", ["kmeans", "fcm"])
@pytest.mark.parametrize("units", [1, 4])
def test_a_unit_on_every_row_or_a_single_one_gives_a_finite_model(name, units):
    rows = bumps().take(np.array([0, 1, 2, 3] * 2))
    samples = Samples(np.column_stack([rows.x, np.ones(8)]), rows.y)
    network = placed(samples, name, units=units, variant="classical").network
    assert references.rmse(network, samples.x, samples.y) <= samples.y.std()
