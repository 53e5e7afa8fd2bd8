"""A study as one zip file, which runs again in any folder on any machine."""

import contextlib
import csv
import io
import modulefinder
import shlex
import zipfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from rbfbench import data
from rbfbench.config import document
from rbfbench.config.layer import nest
from rbfbench.core.errors import InputError
from rbfbench.core.files import replacing_output
from rbfbench.results import Entry, Manifest, Results, folder
from rbfbench.results.gzip_json import DAMAGED, read_gzip_json
from rbfbench.results.manifest import NAME, PluginSource
from rbfbench.study import identity

_INPUTS, _PLUGINS = "inputs", "plugins"
_README = """\
The rbfbench study "{name}". Unpack it into a folder of its own, and in that folder:

    rbfbench report .
        makes the tables, figures and report.html, and trains nothing;
    {command}
        trains what is missing, such as runs or methods that you add to config.yaml.

The stored trials are reused with the same rbfbench code and these versions, and otherwise trained
again: {versions}.
"""
_PLUGIN_WARNING = "\nA file in plugins/ is a program. Read it before you name it with --plugin.\n"


def plugin_sources(files: Iterable[Path]) -> list[PluginSource]:
    """The text of these plugin files, and of the modules beside them that they import."""
    files = list(dict.fromkeys(file.resolve() for file in files))
    folders = list(dict.fromkeys(file.parent for file in files))
    sources: dict[Path, PluginSource] = {}
    for file in files:
        finder = modulefinder.ModuleFinder([str(file.parent)], excludes=["rbfbench"])
        with contextlib.suppress(ImportError, SyntaxError):  # in an import that is never reached
            finder.run_script(str(file))
        found = {getattr(module, "__file__", None) for module in finder.modules.values()}
        for path in [file, *sorted(Path(name) for name in found if name and name.endswith(".py"))]:
            place = Path(str(folders.index(file.parent) or ""), path.relative_to(file.parent))
            text = path.read_bytes().decode("latin-1")  # keeps every byte, and so the digest
            sources[path] = PluginSource(name=place.as_posix(), text=text, marked=path in files)
    return list(sources.values())


def pack(directory: Path, out: Path) -> list[str]:
    """Write a study's config, data files, plugins, trials and models to a zip file.

    Parameters
    ----------
    directory : Path
        A results folder.
    out : Path
        A file name that ends in .zip.

    Returns
    -------
    list of str
        Notes for the user.

    Raises
    ------
    InputError
        If a data file is gone or has changed since the study ran.
    """
    if out.suffix.lower() != ".zip":
        raise InputError("The archive is a zip file; give --out a name ending in .zip.")
    results, notes = Results.open(directory), list[str]()
    places = _data_files(results)
    sources = _stored_sources(results)
    if results.manifest.plugins and not sources:
        names = ", ".join(results.manifest.plugins)
        notes.append(f"The folder does not hold the source of {names}; send that as well.")
    written = _rewritten(results, places, sources)
    written |= {f"{_PLUGINS}/{each.name}": each.text.encode("latin-1") for each in sources}
    try:
        with (
            replacing_output(out, notes) as scratch,
            zipfile.ZipFile(scratch, "w", strict_timestamps=False) as archive,
        ):
            for name, content in written.items():
                archive.writestr(_member(name), content)
            for name, path in (*_stored(results), *_inputs(places)):
                archive.write(path, name, zipfile.ZIP_DEFLATED)
    except OSError as error:
        raise InputError(f"Could not write {out}: {error}.") from error
    return notes


def _stored_sources(results: Results) -> list[PluginSource]:
    if not (name := results.manifest.plugin_sources):
        return []
    path = folder.find_stored(results.directory, folder.sample_path(Path(), name))
    try:
        return list(map(PluginSource.model_validate, read_gzip_json(path)["files"]))
    except DAMAGED as error:
        raise InputError(f"{path} is missing or damaged. Run the study again.") from error


def _member(name: str) -> zipfile.ZipInfo:
    """Without a date, so that packing the same study again gives the same file."""
    member = zipfile.ZipInfo(name)
    member.compress_type, member.external_attr = zipfile.ZIP_DEFLATED, 0o644 << 16
    return member


def _data_files(results: Results) -> dict[Path, str]:
    """Where in the archive each of the study's data files goes."""
    places: dict[Path, str] = {}
    for entry in {entry.data.digest: entry for entry in results.combinations}.values():
        _check_unchanged(entry, results)
    for entry in results.combinations:
        for path in _files_of(entry, results.directory).values():
            taken = sum(other.name.casefold() == path.name.casefold() for other in places)
            places.setdefault(path, Path(_INPUTS, str(taken or ""), path.name).as_posix())
    return places


def _files_of(entry: Entry, directory: Path) -> dict[str, Path]:
    given = {key: entry.settings.get(f"dataset.{key}") for key in ("path", "test")}
    names = {key: name for key, name in given.items() if isinstance(name, str) and name != "own"}
    files = {key: (directory / name).resolve() for key, name in names.items()}
    for path in files.values():
        if not path.exists():
            raise InputError(f"The study read {path}, which is gone. Put it back, and pack again.")
    return files


def _check_unchanged(entry: Entry, results: Results) -> None:
    files = _files_of(entry, results.directory)
    # Other code may read the same file into another digest.
    if "path" not in files or results.manifest.code != identity.source_digest():
        return
    settings = nest({tuple(key.split(".", 2)): value for key, value in entry.settings.items()})
    keys = settings["dataset"] | {key: str(path) for key, path in files.items()}
    if data.load(data.DatasetSettings.model_validate(keys)).digest != entry.data.digest:
        raise InputError(
            f"{' or '.join(map(str, files.values()))} has changed since the study ran. Restore "
            "it, or run the study again, and then pack it."
        )


def _rewritten(
    results: Results, places: dict[Path, str], sources: list[PluginSource]
) -> dict[str, bytes]:
    """The files that name the data, with relative paths, and the instructions."""

    def relative(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: relative(each) for key, each in value.items()}
        if isinstance(value, list):
            return [relative(each) for each in value]
        if isinstance(value, str) and Path(value).name in names:
            return places.get((results.directory / value).resolve(), value)
        return value

    names = {path.name for path in places}
    named = [f"{_PLUGINS}/{each.name}" for each in sources if each.marked]
    command = ["rbfbench", "run", folder.CONFIG, "--out", "."]
    command += [word for name in named for word in ("--plugin", name)]
    config = document.dump(relative(document.parse(results.manifest.config, "config").plain()))
    stored = relative(results.manifest.model_dump(mode="json"))
    manifest = Manifest.model_validate(stored | {"config": config, "command": command})
    table = io.StringIO()
    with (results.directory / "trials.csv").open(encoding="utf-8", newline="") as file:
        csv.writer(table, lineterminator="\n").writerows(map(relative, csv.reader(file)))
    versions = ", ".join(f"{name} {version}" for name, version in manifest.packages.items())
    readme = _README.format(name=manifest.name, command=shlex.join(command), versions=versions)
    texts = {
        "README.txt": readme + _PLUGIN_WARNING * bool(named),
        folder.CONFIG: config,
        NAME: manifest.model_dump_json(indent=1) + "\n",
        "trials.csv": table.getvalue(),
    }
    return {name: text.encode() for name, text in texts.items()}


def _stored(results: Results) -> Iterator[tuple[str, Path]]:
    """The trials of this config, but not those of others that the folder has seen."""
    manifest, directory, trials = results.manifest, results.directory, results.trials
    keys = list(trials["trial"][trials["status"] == "ok"])
    keys += [manifest.refit.trial] if manifest.refit and not manifest.refit.error else []
    samples = [manifest.plugin_sources, *(each.sample for each in manifest.combinations)]
    stored = [folder.trial_path(Path(), key) for key in keys]
    stored += [folder.sample_path(Path(), name) for name in samples if name]
    for path in dict.fromkeys(stored):
        yield path.as_posix(), folder.find_stored(directory, path)
    for pattern in ("model.json", "models/*.json", "validation/*.json.gz"):
        for path in sorted(directory.glob(pattern)):
            yield path.relative_to(directory).as_posix(), path


def _inputs(places: dict[Path, str]) -> Iterator[tuple[str, Path]]:
    for source, place in places.items():
        for path in filter(Path.is_file, [source, *sorted(source.rglob("*"))]):
            yield (place / path.relative_to(source)).as_posix(), path
