import pytest
from studies import study

from rbfbench.reproduce.figure_sets import paper_plots
from rbfbench.reproduce.vachkov2014.surface import climb


@pytest.mark.parametrize(
    ("limit", "top"), [(1.0, (0.849, 0.652, 0.39997)), (0.8, (0.8, 0.655, 0.37400))]
)
def test_pso_finds_the_surfaces_maxima(limit, top):
    end = climb(limit, seed=5)[-1]
    assert end[:2] == pytest.approx(top[:2], abs=1e-3)
    assert end[2] == pytest.approx(top[2], abs=1e-5)


@pytest.mark.parametrize(
    ("overrides", "numbers"),
    [
        (["sweep.network.units=[2, 3]"], range(8, 17)),
        (["network.units=2", "network.variant=simplified", "sweep.seed=[1, 2]"], range(14, 17)),
        (["network.units=2", "dataset.name=sinc"], [8, 11, 13, 14, 15]),
        (["network.units=2", "network.variant=classical"], []),
    ],
)
def test_vachkovs_figures_follow_the_axes_of_a_sweep(tmp_path, overrides, numbers):
    view = study(tmp_path, "vachkov_strategy3", False, ["optimizer.iterations=20", *overrides])
    assert [plot.name for plot in paper_plots(view)] == [f"figure{n:02}" for n in numbers]
