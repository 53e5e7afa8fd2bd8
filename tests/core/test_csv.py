import pandas as pd

from rbfbench.core.files import write_csv


def test_excel_is_told_that_a_csv_is_utf8_where_that_matters(tmp_path):
    write_csv(tmp_path / "signs.csv", pd.DataFrame({"T °C": ["1 ± 2"]}))
    assert (tmp_path / "signs.csv").read_bytes() == b"\xef\xbb\xbf" + "T °C\n1 ± 2\n".encode()
    write_csv(tmp_path / "plain.csv", pd.DataFrame({"T": [1]}))
    assert (tmp_path / "plain.csv").read_bytes() == b"T\n1\n"
