"""Small files that would expand past a limit are refused before they do."""

import gzip
import struct
import tracemalloc
import zipfile
import zlib
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

from rbfbench.core.errors import InputError
from rbfbench.data.read import numpy_matlab, records, sheet, workbook


@pytest.fixture
def refused(read):
    def refused(content, file):
        tracemalloc.start()
        try:
            with pytest.raises(InputError, match="too large"):
                read(content, file)
            assert tracemalloc.get_traced_memory()[1] < 100e6
        finally:
            tracemalloc.stop()

    return refused


@pytest.mark.parametrize(
    ("head", "unit", "millions"),
    [(b"", b"1,", 30), (b"x,y\n1,2\n", b"1,", 30), (b"x,y\n", b"1,2\n", 21)],
)
def test_gzip(refused, head, unit, millions):
    refused(gzip.compress(head) + gzip.compress(unit * 1_000_000) * millions, "t.csv.gz")


@pytest.mark.parametrize(
    ("shape", "dtype"),
    [((15_000_000, 20), "i1"), ((2, 30_000_000), "i1"), ((1000,), "U9999999"), ((999,) * 3, "f8")],
)
def test_npz(refused, tmp_path, shape, dtype):
    with zipfile.ZipFile(tmp_path / "t.npz", "w") as archive, archive.open("x.npy", "w") as file:
        header = {"shape": shape, "descr": np.dtype(dtype).str, "fortran_order": False}
        np.lib.format.write_array_header_1_0(file, header)
    refused(None, "t.npz")


def test_mat(refused, tmp_path, monkeypatch):
    from scipy.io import savemat

    savemat(tmp_path / "t.mat", {"x": np.zeros((2, 2))})
    saved = (tmp_path / "t.mat").read_bytes()
    matrix = zlib.compress(
        saved[128:].replace(struct.pack("2i", 2, 2), struct.pack("2i", 20, 15_000_000))
    )
    refused(saved[:128] + struct.pack("2I", 15, len(matrix)) + matrix, "t.mat")
    savemat(tmp_path / "t.mat", {"inside": {"x": np.zeros((999, 9))}}, do_compression=True)
    monkeypatch.setattr(numpy_matlab, "_MAX_BYTES", 50_000)
    refused(None, "t.mat")


def test_parquet_workbooks_and_json(refused, clean, tmp_path, monkeypatch):
    clean.to_parquet(tmp_path / "t.parquet")
    clean.to_excel(tmp_path / "t.xlsx")
    monkeypatch.setattr(workbook, "_MAX_UNPACKED", 5000)
    monkeypatch.setattr(records, "_MAX_JSON", 2000)
    refused(None, "t.xlsx")
    refused(gzip.compress(clean.to_json(orient="records").encode()), "t.json.gz")
    monkeypatch.setattr(sheet, "MAX_ROWS", 39)
    refused(None, "t.parquet")


@pytest.mark.parametrize("stray", ["XFD1048576", "A1048576", "XFD500"])
def test_a_stray_cell_far_from_a_table(read, clean, tmp_path, stray):
    clean.loc[:19, "mix"] = "wet"
    clean.assign(day=pd.date_range("2024", periods=40)).to_excel(tmp_path / "t.xlsx", index=False)
    expected = read(None, "t.xlsx", target="strength").digest
    book = openpyxl.load_workbook(tmp_path / "t.xlsx")
    book.active.merge_cells("C2:C21")
    book.active[stray] = "x"
    book.save(tmp_path / "t.xlsx")
    assert read(None, "t.xlsx", target="strength").digest == expected


def test_a_stray_cell_far_below_an_ods_table(read, tmp_path):
    far = (
        b'<table:table-row table:number-rows-repeated="1048500"><table:table-cell/>'
        b"</table:table-row><table:table-row>"
        b'<table:table-cell table:number-columns-repeated="999"/>'
        b'<table:table-cell office:value-type="string"><text:p>x</text:p></table:table-cell>'
        b"</table:table-row></table:table>"
    )
    with (
        zipfile.ZipFile(Path(__file__).parent / "samples" / "table.ods") as source,
        zipfile.ZipFile(tmp_path / "t.ods", "w") as copy,
    ):
        for name in source.namelist():
            copy.writestr(name, source.read(name).replace(b"</table:table>", far))
    with pytest.raises(InputError, match="a cell far from the table"):
        read(None, "t.ods")
