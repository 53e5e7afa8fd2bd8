"""Real, tiny studies for the tests of reports."""

from rbfbench import config
from rbfbench.report.findings import findings_of
from rbfbench.reproduce.figure_sets import paper_plots
from rbfbench.study import Options, run_study

SOLVED = {"strategy": 1, "optimizer": "least_squares", "network": {"units": 8}}
GUESSED = {"strategy": 3, "optimizer": {"name": "pso", "particles": 4, "iterations": 2}}
SINC = {"dataset": {"name": "sinc", "points": 30, "test": 0.3}, **SOLVED}


def study(out, settings, figures=False, overrides=()):
    settings = config.load(settings, overrides)
    return run_study(
        settings, out, Options(jobs=1, figures=figures, more_plots=paper_plots)
    ).report.view


def figures(view):
    return {path.stem for path in (view.results.directory / "figures").glob("*.png")}


def answer(view):
    return " ".join(findings_of(view).answer)


def warnings(view):
    return " ".join(findings_of(view).warnings)
