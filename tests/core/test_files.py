from rbfbench.core.files import replacing_output


def test_an_output_that_differs_is_kept_beside_its_replacement(tmp_path):
    notes = []
    for text in ("first", "first", "second", "third"):
        with replacing_output(tmp_path / "out.csv", notes) as scratch:
            scratch.write_bytes(text.encode())
    found = {path.name: path.read_bytes().decode() for path in tmp_path.iterdir()}
    kept = {"out.previous-1.csv": "first", "out.previous-2.csv": "second"}
    assert found == {"out.csv": "third", **kept}
    assert all(name in note for name, note in zip(kept, notes, strict=True))
