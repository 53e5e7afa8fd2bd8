"""run, sweep and report."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from rbfbench.cli import options, terminal
from rbfbench.core.wording import counted
from rbfbench.reproduce.figure_sets import paper_plots

if TYPE_CHECKING:
    from rbfbench.config.loading import Source

_DEFAULT_SWEEP = "vachkov_strategy3"


@dataclass(frozen=True)
class RunOptions:
    """What the commands that train have in common."""

    out: options.Out = None
    jobs: options.Jobs = None
    overrides: options.Overrides = None
    fresh: options.Fresh = False
    plugin: options.Plugins = None
    scheduler: options.Scheduler = None
    dry_run: options.DryRun = False
    pdf: options.Pdf = False

    def execute(self, source: "Source", sweeps: Sequence[str] = ()) -> None:
        from rbfbench import config

        plugins = options.load_plugins(self.plugin)
        overrides = [*(self.overrides or ()), *["report.pdf=true"] * self.pdf]
        settings = config.load(source, overrides, sweeps)
        out = self.out or settings.default_folder
        if source == _DEFAULT_SWEEP:  # a bare `sweep` names no file, and a copy may lie nearby
            terminal.say(f"Read {settings.source}")
        # A shipped config names one size too, for `--set sweep=null`.
        is_shipped = Path(settings.source) in config.shipped_configs().values()
        if overridden := settings.overridden(unless_swept=is_shipped):
            terminal.say(overridden)

        from rbfbench.cli.display import Display, describe_data, describe_plan, same_command
        from rbfbench.study import Options, plan_study, run_study

        how = Options(self.jobs, self.fresh, self.scheduler, plugins, more_plots=paper_plots)
        if self.dry_run:
            plan = plan_study(settings, out, how)
            describe_data(plan)
            terminal.say(describe_plan(plan), "bold")
            terminal.say(f"A dry run: nothing was written to {out}")
            return
        with Display() as display:
            done = run_study(settings, out, how, display)

        from rbfbench.cli import outcome

        outcome.show(done.report)
        if done.moved_to is not None:
            terminal.say(f"The earlier tables and models are now in {done.moved_to}")
        if done.failed:
            failed = counted(done.failed, "trial")
            terminal.error(
                f"{failed}; see trials.csv. To retry, run {same_command(self.fresh)}.", "Failed"
            )
            raise typer.Exit(1)


@options.grouped
def run(config: options.ConfigName, request: RunOptions) -> None:
    """Run a config; trials that are stored already are reused."""
    request.execute(config)


@options.grouped
def sweep(
    config: Annotated[
        str | None,
        Argument(metavar="[CONFIG]", help=f"By default {_DEFAULT_SWEEP}, with 3 to 8 units."),
    ] = None,
    units: Annotated[
        str | None, Option("--units", metavar="3..8", help="Numbers of units, or a list: 4,8,16.")
    ] = None,
    over: Annotated[
        list[str] | None,
        Option("--over", metavar="KEY=A,B", help="Sweep a key over these values. Can be repeated."),
    ] = None,
    *,
    request: RunOptions,
) -> None:
    """Run a config with these axes added or replaced."""
    sets_units = any(text.startswith("network.units=") for text in request.overrides or ())
    if config is None and units is None and not sets_units:
        units = "3..8"
    sweeps = [f"network.units={units}"] * (units is not None) + (over or [])
    request.execute(config or _DEFAULT_SWEEP, sweeps)


def report(
    directory: Annotated[Path, Argument(metavar="DIR", help="A results folder.")],
    pdf: options.Pdf = False,
) -> None:
    """Rebuild a study's tables, figures and page without training."""
    from rbfbench.cli import outcome
    from rbfbench.report import build
    from rbfbench.results import Results, locked
    from rbfbench.results.keeping import keeping_edits

    Results.open(directory)  # so that no lock file is left in a folder that is not ours
    with locked(directory), keeping_edits(directory, terminal.say):
        results = Results.open(directory)
        if pdf:
            results.manifest.report["pdf"] = True
        built = build(results, more_plots=paper_plots)
    outcome.show(built)
