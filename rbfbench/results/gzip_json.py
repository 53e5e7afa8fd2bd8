"""Gzipped JSON, whose checksum exposes a file that a power cut left incomplete."""

import gzip
import zlib
from pathlib import Path
from typing import Any

import pydantic_core

# What reading a missing, truncated or edited file raises.
DAMAGED = (OSError, EOFError, zlib.error, ValueError, LookupError, TypeError)


def to_gzip_json(document: dict[str, Any]) -> bytes:
    return gzip.compress(pydantic_core.to_json(document, inf_nan_mode="null"), 1, mtime=0)


def read_gzip_json(path: Path) -> Any:
    return pydantic_core.from_json(gzip.decompress(path.read_bytes()))
