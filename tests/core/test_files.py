import pandas as pd

from rbfbench.core.files import replacing_output, write_csv


def test_an_output_that_differs_is_kept_beside_its_replacement(tmp_path):
    notes = []
    for text in ("first", "first", "second", "third"):
        with replacing_output(tmp_path / "out.csv", notes) as scratch:
            scratch.write_bytes(text.encode())
    found = {path.name: path.read_bytes().decode() for path in tmp_path.iterdir()}
    kept = {"out.previous-1.csv": "first", "out.previous-2.csv": "second"}
    assert found == {"out.csv": "third", **kept}
    assert all(name in note for name, note in zip(kept, notes, strict=True))


def test_excel_is_told_that_a_csv_is_utf8_where_that_matters(tmp_path):
    write_csv(tmp_path / "signs.csv", pd.DataFrame({"T °C": ["1 ± 2"]}))
    assert (tmp_path / "signs.csv").read_bytes() == b"\xef\xbb\xbf" + "T °C\n1 ± 2\n".encode()
    write_csv(tmp_path / "plain.csv", pd.DataFrame({"T": [1]}))
    assert (tmp_path / "plain.csv").read_bytes() == b"T\n1\n"
