"""Images as rows of pixels: a folder with a subfolder per class, COIL's names, or an .npz."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from rbfbench.core.arrays import Ints
from rbfbench.core.errors import InputError
from rbfbench.core.settings import suggest
from rbfbench.data.read.numpy_matlab import join_split, load_arrays
from rbfbench.data.read.sheet import MAX_CELLS, MAX_COLUMNS
from rbfbench.model.columns import Labels, Values

_SUFFIXES = {".png", ".jpg", ".jpeg", ".bmp", ".gif", ".tif", ".tiff", ".webp", ".pgm", ".ppm"}
_FORMATS = ["PNG", "JPEG", "BMP", "GIF", "TIFF", "WEBP", "PPM"]
_COIL = re.compile(r"obj(\d+)__(\d+)")
_PART = re.compile(r"(train|test)(ing)?([-_ ]?(set|data|images))?|val(id(ation)?)?")
_POSES = 72  # COIL-100 names them by their angle, COIL-20 by their number
Shape = tuple[int, int, int]  # height, width, channels


@dataclass(frozen=True)
class ImageSet:
    """Images that are listed but not yet decoded."""

    where: str
    names: list[str]
    items: list[Path | np.ndarray]
    labels: dict[str, np.ndarray]  # what is known of each image; by default the first is the target
    angles: Ints | None = None
    own_test: np.ndarray | None = None

    def take(self, rows: Iterable[int]) -> "ImageSet":
        rows = list(rows)
        return replace(
            self,
            names=[self.names[row] for row in rows],
            items=[self.items[row] for row in rows],
            labels={key: values[rows] for key, values in self.labels.items()},
            angles=None if self.angles is None else self.angles[rows],
            own_test=None if self.own_test is None else self.own_test[rows],
        )

    def target(self, name: object, regression: bool) -> dict[str, Values]:
        if not self.labels:
            raise InputError(
                f"The images of {self.where} have no classes. Use a subfolder per class, names "
                "like obj12__35.png, or in an .npz an array with a label per image."
            )
        key = next(iter(self.labels)) if name is None else str(name)
        if key not in self.labels:
            raise InputError(f"{self.where} has no target '{key}'; {suggest(key, self.labels)}")
        values = self.labels[key]
        labels = Labels.of(values.astype(str) if values.dtype.kind == "S" else values)
        if (lacking := np.flatnonzero(labels.codes < 0)).size:
            raise InputError(
                f"{self.where}: {self.names[lacking[0]]} has no '{key}'. Every image needs one; "
                "in a folder, move it into its class's subfolder or remove it."
            )
        if regression and values.dtype.kind not in "iuf":
            raise InputError(f"{self.where}: '{key}' must give a number for every image.")
        return {key: values.astype(np.float64) if regression else labels}

    def pixels(self, size: tuple[int, int] | None, gray: bool | None) -> tuple[np.ndarray, Shape]:
        """A row per image. `size` is (width, height); `gray` None keeps color if any has it."""
        images: list[np.ndarray] = []
        for name, item in zip(self.names, self.items, strict=True):
            images.append(_decode(item, size, bool(gray)))
            if images[-1].shape[:2] != images[0].shape[:2]:
                sizes = [
                    f"{image.shape[1]} x {image.shape[0]}" for image in (images[-1], images[0])
                ]
                raise InputError(
                    f"{self.where}: {name} is {sizes[0]} pixels but {self.names[0]} is {sizes[1]}. "
                    "Give all one size, for example with --set dataset.resize=32"
                )
            if images[-1].size > min(MAX_COLUMNS, MAX_CELLS // len(self.items)):
                raise InputError(
                    f"{self.where}: {name} has {images[-1].size:,} values; the limits are "
                    f"{MAX_COLUMNS:,} an image and {MAX_CELLS:,} in all. Shrink them, for example "
                    "with --set dataset.resize=32 or --set dataset.gray=true"
                )
        channels = 3 if gray is False else max(image.shape[2] for image in images)
        shape = (images[0].shape[0], images[0].shape[1], channels)
        return np.array([np.broadcast_to(image, shape).ravel() for image in images]), shape


def pixel_columns(pixels: np.ndarray) -> dict[str, Values]:
    digits = len(str(pixels.shape[1] - 1))
    return {f"p{k:0{digits}}": column for k, column in enumerate(np.ascontiguousarray(pixels.T))}


def list_images(path: Path) -> ImageSet | None:
    """None if the path holds no images, and so should be read as a table."""
    if path.is_dir():
        return _folder(path)
    if path.suffix.lower() in _SUFFIXES:
        return ImageSet(path.name, [path.name], [path], {})
    if path.suffix.lower() != ".npz":
        return None
    arrays, own_from = join_split(load_arrays(path))
    stack = next((array for array in arrays.values() if array.ndim > 2), None)
    if stack is None:
        return None
    colors = stack.ndim == 3 or (stack.ndim == 4 and stack.shape[3] in (1, 3, 4))
    if not (colors and stack.size and stack.dtype.kind in "biuf" and np.isfinite(stack).all()):
        raise InputError(
            f"{path.name}: images must be finite numbers of shape (count, height, width) or "
            f"(count, height, width, 3), not {stack.dtype} {stack.shape}."
        )
    vectors = {
        k: a.ravel() for k, a in arrays.items() if a.shape in ((len(stack),), (len(stack), 1))
    }
    labels = dict(sorted(vectors.items(), key=lambda item: item[0] == "angle"))
    posed = "angle" in labels and labels["angle"].dtype.kind in "iuf"
    return ImageSet(
        where=path.name,
        names=[f"image {k + 1}" for k in range(len(stack))],
        items=list(stack),
        labels=labels,
        angles=labels["angle"].round().astype(np.int64) if posed else None,
        own_test=None if own_from is None else np.arange(len(stack)) >= own_from,
    )


def _folder(folder: Path) -> ImageSet:
    found = (path.relative_to(folder) for path in folder.glob("*/**/*"))
    files = sorted(
        path
        for path in (*found, *(Path(path.name) for path in folder.iterdir()))
        if path.suffix.lower() in _SUFFIXES
        and not any(part.startswith((".", "__MACOSX")) for part in path.parts)
    )
    # `fit .` writes its results, with their figures, among the images.
    runs = [path.parent.relative_to(folder) for path in folder.glob("*/**/manifest.json")]
    runs = [run for run in runs if (folder / run / "trials").is_dir()]
    files = [file for file in files if not any(map(file.is_relative_to, runs))]
    if not files:
        raise InputError(f"{folder} is a folder with no images; for a table, give its file.")
    labels: dict[str, np.ndarray] = {}
    poses = [(int(m[1]), int(m[2]), file) for file in files if (m := _COIL.fullmatch(file.stem))]
    if len(poses) == len(files):
        objects, angles, ordered = zip(*sorted(poses), strict=True)
        numbered = max(angles) < _POSES and any(angle % 5 for angle in angles)
        labels = {"object": np.array(objects), "angle": np.array(angles) * (5 if numbered else 1)}
        files = list(ordered)
    own_test = _own_test(files)
    depth = int(own_test is not None)
    if not labels and any(len(file.parts) > depth + 1 for file in files):
        labels = {"class": np.array([(*f.parts[depth:-1], "")[0] for f in files])}
    names, items = [file.as_posix() for file in files], [folder / file for file in files]
    return ImageSet(folder.resolve().name, names, [*items], labels, labels.get("angle"), own_test)


def _own_test(files: list[Path]) -> np.ndarray | None:
    """Which images test, if the top folders are a split. Validation images do if no others do."""
    tops = [file.parts[0].lower() for file in files]
    folders = {top for top, file in zip(tops, files, strict=True) if len(file.parts) > 1}
    if len(folders) < 2 or not all(map(_PART.fullmatch, folders)):
        return None
    tested = "test" if any(top.startswith("test") for top in folders) else "val"
    return np.array([top.startswith(tested) for top in tops])


def _decode(item: Path | np.ndarray, size: tuple[int, int] | None, gray: bool) -> np.ndarray:
    """(height, width, channels). Files and uint8 arrays are brought to [0, 1]."""
    array = _read(item) if isinstance(item, Path) else item
    full = {"uint8": 255, "uint16": 65535}.get(array.dtype.name, 1)
    image = np.atleast_3d(array)[:, :, :3] / full
    if gray and image.shape[2] == 3:
        image = image @ np.array([[0.299], [0.587], [0.114]])  # ITU-R 601 luma
    if size is not None and size != (image.shape[1], image.shape[0]):
        planes = (Image.fromarray(plane.astype(np.float32)) for plane in np.moveaxis(image, 2, 0))
        image = np.dstack(
            [np.asarray(plane.resize(size, Image.Resampling.BOX)) for plane in planes]
        )
    return image.astype(np.float64)


def _read(path: Path) -> np.ndarray:
    try:
        with Image.open(path, formats=_FORMATS) as opened:
            image = ImageOps.exif_transpose(opened)
            if image.mode.startswith("I"):
                return np.asarray(image).astype(np.uint16)
            return np.asarray(image.convert("L" if image.mode in ("1", "L", "LA") else "RGB"))
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        raise InputError(
            f"{path} is not a readable image ({error}); replace or remove it."
        ) from None
