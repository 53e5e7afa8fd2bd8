"""Where the shipped configs and experiments are: inside the wheel, or beside a clone's package."""

from pathlib import Path

_PACKAGE = Path(__file__).parents[1]
_ROOT = _PACKAGE if (_PACKAGE / "configs").is_dir() else _PACKAGE.parent

CONFIGS = _ROOT / "configs"
PAPERS = _ROOT / "experiments" / "papers"
