"""Figures 2 to 7: single units, the test surface, and PSO seeking its maximum."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from rbfbench.core.arrays import Floats
from rbfbench.core.seeds import Stream, spawned
from rbfbench.data.builtin.functions import three_peaks
from rbfbench.model.encoding import Number
from rbfbench.model.network import Network
from rbfbench.report import style
from rbfbench.report.plots.shape import surface
from rbfbench.reproduce.estimate import estimate
from rbfbench.reproduce.session import Session
from rbfbench.training.objective.bounds import Box
from rbfbench.training.objective.ledger import Budget, Ledger
from rbfbench.training.objective.search import Search
from rbfbench.training.optimizers.pso import ParticleSwarm

_SQUARE = [Number(name, offset=0, scale=1, low=0, high=1, fill=0) for name in ("x1", "x2")]
_WALL, _WALL_HEIGHT = 0.8, 0.374
_CLIMBS = 50


def _heights(points: Floats) -> Floats:
    return three_peaks(*points.T)


def climb(x1_limit: float, seed: int | np.random.SeedSequence) -> Floats:
    """Run PSO up the surface. A row per iteration: the best point so far, its height, and the
    position of the particle that found the last of them."""
    path: list[Floats] = []
    swarms: list[Floats] = []

    def depths(points: Floats) -> Floats:
        swarms.append(points.copy())
        heights = _heights(points)
        best = np.append(points[heights.argmax()], heights.max())
        path.append(best if not path or best[2] > path[-1][2] else path[-1])
        return -heights

    box = Box(np.zeros(2), np.array([x1_limit, 1.0]))
    # As printed: in two dimensions the long steps do no harm, and they reach the narrow peak.
    swarm = ParticleSwarm(particles=40, iterations=100, velocity_limit=None, at_bound="keep")
    swarm.explore(Search(depths, box, box, Ledger(Budget())), np.random.default_rng(seed))
    finder = _heights(np.array(swarms)).max(axis=1).argmax()
    return np.hstack([path, np.array(swarms)[:, finder]])


def run(session: Session, seed: int) -> None:
    for number, widths in ((2, [0.10, 0.20]), (3, [0.15, 0.15])):
        unit = Network("classical", np.array([[0.4, 0.6]]), np.array([widths]), np.ones((1, 1)))
        caption = f"Figure {number}. One unit at (0.4, 0.6) with widths {tuple(widths)}."
        session.figure(f"figure{number:02}", caption, surface(unit.predict, _SQUARE, "response"))
    caption = "Figure 4. Our stand-in for the test surface."
    session.figure("figure04", caption, surface(_heights, _SQUARE, "y"))

    seeds = [spawned(seed, Stream.TRAINING, run) for run in range(_CLIMBS)]
    climbs = {limit: [climb(limit, each) for each in seeds] for limit in (1.0, _WALL)}
    top, wall = (pd.DataFrame([path[-1] for path in paths]) for paths in climbs.values())
    session.measure("maximum", estimate(top[2], average=np.median))
    session.measure("wall", estimate(wall[0], average=np.median))
    session.measure("wall_height", estimate(abs(wall[2] - _WALL_HEIGHT), average=np.median))
    free, walled = climbs[1.0][:2], climbs[_WALL][0]
    caption = "Figure 5. Two runs: the winning particle (thin), the best point (thick), its end."
    session.figure("figure05", caption, _paths(free))
    caption = f"Figure 6. The same when x1 is limited to {_WALL}."
    session.figure("figure06", caption, _paths([walled], _WALL))

    figure, (axes,) = style.panels()
    for look, (label, path) in enumerate(
        zip(("run 1", "run 2", f"x1 ≤ {_WALL}"), (*free, walled), strict=True)
    ):
        axes.plot(np.arange(len(path)) + 1, path[:, 2], label=label, **style.line(look))
    axes.set(xlabel="iteration", ylabel="highest point found")
    style.log_scale(axes, "x")
    style.legend(figure)
    session.figure("figure07", "Figure 7. Convergence of those three runs.", figure)


def _paths(paths: list[Floats], wall: float | None = None) -> Figure:
    figure, (axes,) = style.panels(aspect=0.95)
    x1, x2 = np.meshgrid(*[np.linspace(0, 1, 101)] * 2)
    lines = axes.contour(x1, x2, three_peaks(x1, x2), 8, colors=style.GRAY, linewidths=0.5)
    axes.clabel(lines, lines.levels[2::2], fontsize=6)
    if wall is not None:
        axes.axvspan(wall, 1, color=style.GRAY, alpha=0.25, lw=0, label="out of bounds")
    for look, path in enumerate(paths):
        axes.plot(*path[:, 3:].T, ".-", color=style.color(look), lw=0.5, ms=3, alpha=0.6)
        axes.plot(*path[:, :2].T, label=f"run {look + 1}", **style.line(look) | style.marks(look))
        axes.plot(*path[-1, :2], "*", ms=11, mfc="white", mec="black", zorder=3)
    axes.set(xlabel="x1", ylabel="x2")
    style.legend(figure)
    return figure
