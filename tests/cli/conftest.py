from dataclasses import dataclass

import pytest

from rbfbench.cli import main

TINY = """\
dataset: {name: sinc, points: 40}
strategy: 1
network: {units: 4}
runs: 2
"""


@dataclass
class Ran:
    status: int
    out: str
    err: str


@pytest.fixture
def cli(tmp_path, monkeypatch, capsys):
    """Runs a command in an empty folder that holds tiny.yaml, and checks its exit status."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "tiny.yaml").write_text(TINY)

    def call(*arguments, status=0):
        with pytest.raises(SystemExit) as exit_:
            main([str(argument) for argument in arguments])
        ran = Ran(exit_.value.code or 0, *capsys.readouterr())
        assert ran.status == status, ran
        return ran

    return call


@pytest.fixture
def no_figures(monkeypatch):
    """Figures take most of a small run's time, and have tests of their own."""
    from rbfbench import report

    build = report.build
    monkeypatch.setattr(report, "build", lambda results, **_: build(results, figures=False))
