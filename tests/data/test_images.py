import numpy as np
import pandas as pd
import pytest
from PIL import Image

from rbfbench.core.errors import InputError
from rbfbench.use.predict import predict_file

PIXELS = np.random.default_rng(0).integers(0, 256, (12, 4, 6, 3), np.uint8)


def save(folder, names):
    for name, pixels in zip(names, PIXELS, strict=False):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(pixels).save(folder / name)


@pytest.fixture
def pets(tmp_path):
    save(tmp_path / "pets", [f"{kind}/{k}.png" for kind in ("cat", "dog") for k in range(6)])
    (tmp_path / "pets/cat/notes.txt").write_text("not an image")
    (tmp_path / "pets/cat/._0.png").write_text("left by macOS")
    return tmp_path / "pets"


def test_a_folder_per_class_equals_an_npz(read, pets, tmp_path):
    np.savez(tmp_path / "pets.npz", images=PIXELS, **{"class": np.repeat(["cat", "dog"], 6)})
    assert read(None, "pets").digest == read(None, "pets.npz").digest
    prepared = read(None, "pets", test=0, shuffle=False).prepare(0, 1)
    np.testing.assert_array_equal(prepared.samples.x, PIXELS.reshape(12, -1) / 255)
    assert prepared.encoding.classes.labels == ("cat", "dog")


def test_gray_and_resize_average_blocks_of_luma(read, pets):
    dataset = read(None, "pets", gray=True, resize=[3, 2], test=0, shuffle=False)
    blocks = (PIXELS @ [0.299, 0.587, 0.114]).reshape(12, 2, 2, 3, 2).mean(axis=(2, 4)) / 255
    np.testing.assert_allclose(dataset.prepare(0, 1).samples.x, blocks.reshape(12, 6), atol=1e-6)


@pytest.mark.parametrize("step", [5, 1])  # COIL-100 names a pose by its angle, COIL-20 by number
def test_coil_names_give_objects_and_poses(read, tmp_path, step):
    save(tmp_path / "coil", [f"obj{n}__{k * step}.png" for n in (2, 7, 10) for k in range(4)])
    prepared = read(None, "coil", classes=[2, 10], train_poses=10).prepare(0, 1)
    test = prepared.table.take(prepared.test_rows)
    assert (test.actual().tolist(), test.angles.tolist()) == ([2, 2, 10, 10], [5, 15, 5, 15])
    with pytest.raises(InputError, match="no class '3'"):
        read(None, "coil", classes=[2, 3])


def test_bad_images_are_named(read, pets):
    with pytest.raises(InputError, match="needs angles"):
        read(None, "pets", train_poses=10)
    with pytest.raises(InputError, match="limits"):
        read(None, "pets", resize=500)
    Image.new("L", (9, 9)).save(pets / "dog/big.png")
    with pytest.raises(InputError, match=r"dog/big.png is 9 x 9.*6 x 4.*resize"):
        read(None, "pets")
    assert len(read(None, "pets", resize=4)) == 13
    (pets / "dog/big.png").write_bytes((pets / "dog/1.png").read_bytes()[:60])
    with pytest.raises(InputError, match=r"big.png is not a readable image"):
        read(None, "pets")


def test_new_images_are_prepared_like_the_training_ones(read, pets, model_of, tmp_path):
    for photo in pets.glob("*/?.png"):  # darker, since copies would not be scored
        copy = tmp_path / "darker" / photo.relative_to(pets)
        copy.parent.mkdir(parents=True, exist_ok=True)
        Image.open(photo).point(lambda value: max(0, value - 2)).save(copy)
    dataset = read(None, "pets", gray=True, resize=3, test=str(tmp_path / "darker"))
    prepared = dataset.prepare(0, 1)
    model = model_of(prepared, units=12, width=0.01)
    assert dataset.score(model, prepared)["test_accuracy"] == 1
    predict_file(model, pets, tmp_path / "out.csv")
    out = pd.read_csv(tmp_path / "out.csv")
    assert list(out.predicted_class) == list(out.image.str[:3]) == ["cat"] * 6 + ["dog"] * 6


def test_train_and_test_folders_are_the_own_split(read, tmp_path):
    parts = ["test/cat", "test/dog", *["train/cat", "train/dog"] * 5]
    save(tmp_path / "pets", [f"{part}/{k}.png" for k, part in enumerate(parts)])
    dataset = read(None, "pets")
    assert "Target: class (2 classes: cat and dog)." in dataset.notes
    assert dataset.prepare(0, 1).test_rows.tolist() == [0, 1]


def test_figures_of_a_run_are_no_images_to_learn(read, pets):
    run = pets / "results/runs/pets"
    save(run, ["figures/errors.png"])
    (run / "trials").mkdir()
    (run / "manifest.json").write_text("{}")
    assert len(read(None, "pets")) == 12


def test_a_loose_image_is_named(read, pets):
    save(pets, ["loose.png"])
    with pytest.raises(InputError, match=r"loose\.png has no 'class'"):
        read(None, "pets")
