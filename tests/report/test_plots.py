"""Figures that go into a paper."""

import numpy as np
import pytest
from studies import SINC, study

from rbfbench.core.progress import History
from rbfbench.report import style
from rbfbench.report.plots import convergence, panels, sweeps


@pytest.fixture(autouse=True)
def styled():
    with style.applied():
        yield


def test_two_swept_numbers_get_a_heat_map_and_a_third_gets_panels(tmp_path):
    sweep = {"network.units": [2, 4, 8], "penalty": [0, 0.01, 1], "network.width": [1, 2]}
    view = study(tmp_path, SINC | {"sweep": sweep})
    (plot,) = sweeps.heat_maps(view)
    maps = [axes for axes in plot.figure.axes if axes.images]
    assert [axes.get_title() for axes in maps] == ["width 1", "width 2"]
    assert (maps[0].get_xlabel(), maps[0].get_ylabel()) == ("units", "penalty")
    rows = view.summary[view.summary["network.width"] == 2]
    wanted = rows.pivot_table("test_rmse_mean", "penalty", "network.units")
    assert np.asarray(maps[1].images[0].get_array()) == pytest.approx(wanted.to_numpy())
    assert maps[0].images[0].get_clim() == maps[1].images[0].get_clim()


def test_a_costly_start_does_not_flatten_the_convergence_curves(tmp_path):
    optimizer = {"name": "pso", "particles": 4, "iterations": 50}
    view = study(tmp_path, SINC | {"strategy": 3, "optimizer": optimizer})
    record = view.record(view.finished(0)["trial"].iloc[0])
    history = History.of([[4, 0, 1e6], [8, 0, 2], [100, 0, 1.5], [200, 0, 1]])
    object.__setattr__(record, "history", history)
    low, high = next(convergence.plots(view)).figure.axes[0].get_ylim()
    assert 0.9 < low < 1 and 2 < high < 2.2


def test_series_differ_by_more_than_color():
    looks = [style.marked_line(index) for index in range(style.MOST_SERIES)]
    assert len({look["marker"] for look in looks}) == len(looks)


def test_panels_continue_in_further_figures_and_the_rest_is_said_to_be_left_out(monkeypatch):
    monkeypatch.setattr(panels, "MOST_PANELS", 2)
    drawn = []
    parts = [(str(number), number) for number in range(11)]
    plots = list(panels.in_panels("p", "Caption.", parts, lambda _, part: drawn.append(part)))
    assert [plot.name for plot in plots] == ["p", "p_2", "p_3", "p_4"] and drawn == [*range(8)]
    assert all("first 8 of 11 panels" in plot.caption for plot in plots)
