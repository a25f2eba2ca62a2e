"""Decodes images of any size and mode, from files or from Parquet cells."""

import io
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import IO, Any

import numpy as np
from PIL import Image, ImageOps

from geld.base.arrays import Array
from geld.base.errors import GeldError
from geld.base.limits import MOST_PIXELS

_FORMATS = ("JPEG", "PNG", "WEBP", "BMP", "GIF", "TIFF", "PPM", "AVIF", "JPEG2000")
"""Pillow's other readers are left out: some of them start outside programs."""

_ENDINGS = "jpg jpeg jpe jfif png webp bmp gif tif tiff ppm pgm pbm avif jp2 heic"
SUFFIXES = frozenset(f".{ending}" for ending in _ENDINGS.split())
SKETCH_SIDE = 16


@dataclass(frozen=True, slots=True)
class ImageRef:
    """An image file, or a cell of a Parquet file."""

    path: str
    row: int | None = None
    column: str | None = None


def decode(source: Any, side: int | None = None) -> Image.Image:
    """An upright RGB image from a path, a cell or pixels. With `side`, a JPEG may be reduced."""
    if isinstance(source, np.ndarray):
        return Image.fromarray(source if source.shape[-1] > 1 else source[..., 0]).convert("RGB")
    source = source.get("bytes") if isinstance(source, dict) else source
    if not source:
        raise GeldError("missing image")
    stream: IO[bytes] | Path = io.BytesIO(source) if isinstance(source, bytes) else Path(source)
    if isinstance(stream, Path) and not stream.is_file():
        raise GeldError("missing image")
    try:
        with (
            warnings.catch_warnings(action="ignore"),
            Image.open(stream, formats=_FORMATS) as image,
        ):
            if image.width * image.height > MOST_PIXELS:
                raise Image.DecompressionBombError
            if side is not None:
                image.draft("RGB", (2 * side, 2 * side))
            return _rgb(ImageOps.exif_transpose(image))
    except Image.DecompressionBombError:
        raise GeldError("image too large") from None
    except (OSError, ValueError, SyntaxError, EOFError):
        raise GeldError("unreadable image") from None


def _rgb(image: Image.Image) -> Image.Image:
    if image.mode[0] in "IF":
        # Pillow would clip these at 255. Few scans use their whole range, so it is stretched.
        values = np.nan_to_num(np.asarray(image, dtype=np.float64), posinf=0, neginf=0)
        scaled = 255 * (values - values.min()) / (np.ptp(values) or 1)
        image = Image.fromarray(np.rint(scaled).astype(np.uint8))
    if image.has_transparency_data:
        # What lies under a transparent pixel is arbitrary, and grey hides neither ink nor chalk.
        backdrop = Image.new("RGBA", image.size, (128, 128, 128, 255))
        image = Image.alpha_composite(backdrop, image.convert("RGBA"))
    return image.convert("RGB")


def load_images(refs: Sequence[ImageRef], side: int | None) -> Iterator[Image.Image | str]:
    """Each image in turn, or the note that says why there is none."""
    return (image_or_note(source, side) for source in image_sources(refs))


def image_sources(refs: Sequence[ImageRef]) -> Iterator[Any]:
    """Each image's path or cell, as `decode` takes it."""
    for (path, column), same_file in groupby(refs, lambda ref: (ref.path, ref.column)):
        rows = [ref.row or 0 for ref in same_file]
        yield from [path] * len(rows) if column is None else _cells(path, column, rows)


def image_or_note(source: Any, side: int | None) -> Image.Image | str:
    try:
        return decode(source, side)
    except GeldError as error:
        return str(error)


def _cells(path: str, column: str, rows: list[int]) -> Iterator[Any]:
    """The cells of these ascending rows, reading only the row groups that hold them."""
    import pyarrow.parquet as pq

    wanted, start = np.array(rows), 0
    with pq.ParquetFile(path, buffer_size=2**20, pre_buffer=False) as file:
        for group in range(file.num_row_groups):
            end = start + file.metadata.row_group(group).num_rows
            if ((start <= wanted) & (wanted < end)).any():
                for batch in file.iter_batches(64, row_groups=[group], columns=[column]):
                    inside = wanted[(start <= wanted) & (wanted < start + len(batch))] - start
                    cells = (batch.column(0)[at].as_py() for at in inside.tolist())
                    yield from (_linked(cell, Path(path).parent) for cell in cells)
                    start += len(batch)
                    if start > rows[-1]:
                        return
            start = end


def _linked(cell: Any, folder: Path) -> Any:
    """A Hugging Face cell holds the image, or only its path."""
    only_path = isinstance(cell, dict) and not cell.get("bytes") and cell.get("path")
    return folder / cell["path"] if only_path else cell


def square(image: Image.Image, side: int) -> Array:
    """All of the image, squeezed to a square: a crop could cut off what the label is about."""
    return np.asarray(image.resize((side, side), Image.Resampling.BICUBIC, reducing_gap=3))


def sketch(image: Image.Image) -> Array:
    """A few pixels that survive resizing and compression, by which near copies are found."""
    return np.asarray(image.resize((SKETCH_SIDE, SKETCH_SIDE), Image.Resampling.BILINEAR)).ravel()
