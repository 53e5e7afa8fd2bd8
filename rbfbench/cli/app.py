"""The commands, in the order that --help shows them."""

from typing import Annotated

import typer

from rbfbench import __version__
from rbfbench.cli import configs, fit, models, optimize, pack, reproduce, studies

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)


def _show_version(wanted: bool) -> None:
    if wanted:
        typer.echo(f"rbfbench {__version__}")
        raise typer.Exit


@app.callback()
def _about(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """Train radial basis function networks, compare methods and reproduce papers.

    Start with `rbfbench run vachkov_strategy3`, or `rbfbench fit` on a table of your own.
    """


app.command()(studies.run)
app.command()(studies.sweep)
app.command()(fit.fit)
app.command()(models.predict)
app.command()(models.simulate)
app.command()(models.score)
app.command()(optimize.optimize)
app.command()(models.export)
app.command()(reproduce.reproduce)
app.command()(studies.report)
app.command()(pack.pack)
app.command()(configs.validate)
app.command()(configs.init)
app.command("list")(configs.list_names)
app.command()(configs.schema)
