from pathlib import Path

import pytest
from jsonschema import Draft202012Validator

from rbfbench import config
from rbfbench.config import document
from rbfbench.config.reference import reference
from rbfbench.config.schema import json_schema
from rbfbench.core import shipped

PAPER_CONFIGS = [path for path in shipped.PAPERS.glob("*/*.yaml") if path.name != "paper.yaml"]


@pytest.fixture(scope="module")
def validator():
    schema = json_schema()
    Draft202012Validator.check_schema(schema)
    return Draft202012Validator(schema)


@pytest.mark.parametrize(
    "path", [*config.shipped_configs().values(), *sorted(PAPER_CONFIGS)], ids=lambda path: path.stem
)
def test_the_schema_accepts_every_shipped_config(validator, path):
    validator.validate(document.read(path).plain())


@pytest.mark.parametrize(
    "bad",
    [
        {"netwrok": {}},
        {"network": {"units": 0}},
        {"optimizer": {"name": "pso", "particels": 3}},
        {"optimizer": {"name": "pso", "particles": {"between": [3]}}},
        {"placement": "kmaens"},
        {"sweep": {"network.units": "3-8"}},
        {"methods": {"a": {"strategy": 4}}},
        {"datasets": {"a": {"folds": "many"}}},
    ],
    ids=str,
)
def test_the_schema_refuses(validator, bad):
    assert validator.is_valid({"dataset": "sinc"})
    assert not validator.is_valid({"dataset": "sinc"} | bad)


def test_the_reference_is_current():
    page = Path(__file__).parents[2] / "docs" / "config-reference.md"
    remedy = "run: make reference"
    assert page.read_text(encoding="utf-8") == reference() + "\n", remedy
