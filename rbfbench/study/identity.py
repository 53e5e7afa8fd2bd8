"""Digests of everything that a trial's numbers depend on."""

import functools
import hashlib
from importlib import metadata
from pathlib import Path

import rbfbench
from rbfbench.core.errors import import_extra

# These cannot change a trained model or its errors. Any other module, a new one included, can.
_NOT_TRAINING = {
    "__main__",
    "api",
    "cli",
    "config",
    "configs",
    "estimators",
    "experiments",
    "export",
    "report",
    "reproduce",
    "use",
}
_NUMERIC_LIBRARIES = ("numpy", "numba", "scipy")


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:20]


@functools.cache
def source_digest() -> str:
    """The digest of the training code. It is the same in a clone and in a wheel, on any system."""
    package = Path(rbfbench.__file__).parent
    sources = {
        path.relative_to(package).with_suffix("").parts: path for path in package.rglob("*.py")
    }
    training = sorted(parts for parts in sources if parts[0] not in _NOT_TRAINING)
    return digest(*((parts, sources[parts].read_text(encoding="utf-8")) for parts in training))


@functools.cache
def packages() -> dict[str, str]:
    """Versions of rbfbench and of the libraries that training computes with."""
    versions = {name: metadata.version(name) for name in _NUMERIC_LIBRARIES}
    return {"rbfbench": rbfbench.__version__, **versions}


def code_digest() -> str:
    return digest(source_digest(), packages())


@functools.cache
def baseline_library() -> str:
    """The version of scikit-learn, found without the second that importing it takes."""
    try:
        return metadata.version("scikit-learn")
    except metadata.PackageNotFoundError:
        return import_extra("sklearn", "sklearn").__version__
