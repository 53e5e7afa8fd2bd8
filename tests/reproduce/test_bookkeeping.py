import json

import pytest

from rbfbench.core.errors import InputError
from rbfbench.reproduce import bookkeeping

FULL = {"quick": False, "overrides": [], "coil": "coil-100"}


def test_a_users_folder_is_refused(tmp_path):
    (tmp_path / "scorecard.md").write_text("mine", encoding="utf-8")
    with pytest.raises(InputError, match="--out"), bookkeeping.claimed(tmp_path, ["vachkov"]):
        pass
    assert [path.name for path in tmp_path.iterdir()] == ["scorecard.md"]


@pytest.mark.parametrize(
    ("change", "moved"),
    [({}, False), ({"coil": None}, False), ({"coil": "coil-20"}, True), ({"quick": True}, True)],
)
def test_outputs_of_another_request_are_moved_aside_with_a_word(tmp_path, change, moved):
    told = []
    bookkeeping.begin(tmp_path, FULL, told.append)
    (tmp_path / "scorecard.md").write_text("full", encoding="utf-8")
    asked = bookkeeping.begin(tmp_path, FULL | change, told.append)
    place = tmp_path / "previous" / "1" if moved else tmp_path
    assert (place / "scorecard.md").read_text(encoding="utf-8") == "full"
    assert [str(place) in text for text in told] == [True] * moved
    assert asked == (FULL | change if moved else FULL)


def test_scores_of_version_1_are_kept_but_not_counted(tmp_path):
    (folder := tmp_path / "pinter").mkdir()
    old = json.dumps({"format": 1, "asked": FULL, "scores": [{"check": "example1_global"}]})
    (folder / "reproduction.json").write_text(old, encoding="utf-8")
    assert bookkeeping.scored(tmp_path) == {}
    bookkeeping.begin(folder, FULL, print)
    assert (folder / "previous" / "1" / "reproduction.json").read_text(encoding="utf-8") == old
