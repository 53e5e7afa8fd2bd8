import re
import shlex

import pytest

from rbfbench.core.errors import InputError


@pytest.fixture
def advice(read):
    """The options that the reader's refusal of a file offers, each with its value."""

    def advice(content, cause, file="table.csv", **keys):
        with pytest.raises(InputError, match=cause) as refusal:
            read(content, file, **keys)
        offered = {}
        for key, typed in re.findall(r"dataset\.(\w+) \(--\S+ ([^)]+)\)", str(refusal.value)):
            value = shlex.split(typed)[0]
            if key == "header":
                value = int(value) if value.isdecimal() else False
            offered.setdefault(key, value)
        return offered

    return advice
