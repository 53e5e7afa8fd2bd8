"""validate, init, list and schema: the commands that train nothing and read no data."""

import inspect
import json
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from rbfbench.cli import options, terminal
from rbfbench.core.errors import InputError
from rbfbench.core.wording import counted

_STARTER = """\
# Run this with `rbfbench run`. `rbfbench schema --markdown` describes every key.
dataset:
  name: three_peaks       # built in; for your own, replace it by  path: data.csv  and  target: y
  test: 0.2               # a fraction, a row count or a file; or  folds: 5
network:
  variant: reduced        # classical | reduced | simplified | sigmoid
strategy: 3               # what is tuned: 1 the weights, 2 the widths too, 3 everything
methods:                  # each label overrides the keys above
  auto:
    optimizer: {name: auto}
  swarm:
    optimizer: {name: pso, particles: 40, iterations: 2000}
sweep:                    # any key; every combination is run
  network.units: 3..5
runs: 3
seed: 1
"""


def validate(
    config: options.ConfigName,
    overrides: options.Overrides = None,
    plugin: options.Plugins = None,
    resolved: Annotated[
        bool, Option("--resolved", help="Print the config with its defaults filled in.")
    ] = False,
) -> None:
    """Check every combination of a config."""
    from rbfbench.config import load
    from rbfbench.config.resolved import to_yaml

    options.load_plugins(plugin)
    loaded = load(config, overrides or ())
    if resolved:
        typer.echo(to_yaml(loaded), nl=False)
        return
    combinations = loaded.combinations()
    runs = counted(sum(combination.runs for combination in combinations), "run")
    terminal.say(f"{config} is valid: {counted(len(combinations), 'combination')}, {runs} in all.")
    if overridden := loaded.overridden():
        terminal.say(overridden)
    if any(combination.dataset.path for combination in combinations):
        terminal.say("The data were not read; `rbfbench run --dry-run` checks their columns too.")


def init(
    file: Annotated[Path, Argument(metavar="[FILE]", help="A new file.")] = Path("study.yaml"),
    like: Annotated[
        str | None, Option("--from", metavar="NAME", help="Copy this shipped config.")
    ] = None,
) -> None:
    """Write a config to start from."""
    from rbfbench.config import shipped_configs
    from rbfbench.core.settings import suggest

    known = shipped_configs()
    if like is not None and like not in known:
        raise InputError(f"No shipped config is called '{like}'; {suggest(like, known)}")
    if file.exists():
        raise InputError(f"{file} exists already. Give another name: rbfbench init FILE")
    file.parent.mkdir(parents=True, exist_ok=True)
    with file.open("xb") as new:
        new.write(_STARTER.encode() if like is None else known[like].read_bytes())
    terminal.say(f"Wrote {file}. Edit it, then: rbfbench run {file}")


def list_names(
    kind: Annotated[
        str | None,
        Argument(metavar="[KIND]", help="List only this kind, such as configs or baselines."),
    ] = None,
    plugin: options.Plugins = None,
) -> None:
    """List the shipped configs, data sets, methods and papers."""
    from rbfbench.config import shipped_configs
    from rbfbench.config.keys import REGISTRIES
    from rbfbench.core.settings import suggest
    from rbfbench.data.builtin.catalog import BUILT_IN
    from rbfbench.reproduce import paper

    options.load_plugins(plugin)

    def methods(section: str) -> dict[str, str]:
        registry = REGISTRIES[section]
        return {name: _first_line(inspect.getdoc(registry[name])) for name in registry.entries}

    kinds = {
        "configs": lambda: {
            name: _first_line(path.read_text(encoding="utf-8")).removeprefix("# ")
            for name, path in shipped_configs().items()
        },
        "datasets": lambda: {name: entry.about for name, entry in BUILT_IN.items()},
        "placements": lambda: methods("placement"),
        "optimizers": lambda: methods("optimizer"),
        "baselines": lambda: methods("baseline"),
        "papers": lambda: {name: paper.read(name).title for name in paper.names()},
    }
    if kind is not None and kind not in kinds:
        raise InputError(f"There is no list of '{kind}'; {suggest(kind, kinds)}")
    for name in [kind] if kind else kinds:
        terminal.table([name, ""], kinds[name]().items())
        terminal.say("")


def schema(
    markdown: Annotated[
        bool, Option("--markdown", help="Print the config reference instead.")
    ] = False,
    plugin: options.Plugins = None,
) -> None:
    """Print the JSON Schema of configs, for editors."""
    from rbfbench.config.reference import reference
    from rbfbench.config.schema import json_schema

    options.load_plugins(plugin)
    typer.echo(reference() if markdown else json.dumps(json_schema(), indent=2))


def _first_line(text: str | None) -> str:
    return (text or "").partition("\n")[0]
