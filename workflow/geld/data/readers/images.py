"""Decodes images from files, cells or memory. A faulty one gets a note, and stops no run."""

import io
import os
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from geld.base.arrays import Array
from geld.base.errors import GeldError
from geld.data.readers import arrow
from geld.data.readers.pictures import read_picture, upright_rgb

_ENDINGS = "jpg jpeg jpe jfif png webp bmp gif tif tiff ppm pgm pbm avif jp2 heic heif dcm dicom"
SUFFIXES = frozenset(f".{ending}" for ending in _ENDINGS.split())
SKETCH_SIDE = 16


@dataclass(frozen=True, slots=True)
class ImageRef:
    """An image file, or a cell of a Parquet or Arrow file."""

    path: str
    row: int | None = None
    column: str | None = None


def decode(source: Any, side: int | None = None) -> Image.Image:
    """An upright RGB image from a path, a cell or pixels. With `side`, a JPEG may be reduced."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return _decode(source.get("bytes") if isinstance(source, dict) else source, side)
    except GeldError:
        raise
    except (Image.DecompressionBombError, MemoryError):
        raise GeldError("image too large") from None
    except Exception:  # The decoders raise almost anything at a malformed file.
        raise GeldError("unreadable image") from None


def _decode(source: Any, side: int | None) -> Image.Image:
    if isinstance(source, np.ndarray):
        return Image.fromarray(source[..., 0] if source.shape[2:] == (1,) else source).convert(
            "RGB"
        )
    if isinstance(source, Image.Image):
        return upright_rgb(source.copy())
    if source and isinstance(source, bytes):
        return read_picture(io.BytesIO(source), side)
    if not (isinstance(source, str | Path) and os.path.isfile(source)):  # noqa: PTH113 (never raises)
        raise GeldError("missing image")
    with Path(source).open("rb") as stream:
        return read_picture(stream, side)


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
    """Yields the column's cells in these rows, which must be in ascending order."""
    wanted = np.array(rows)
    for start, cells in _runs(Path(path), column, wanted):
        inside = wanted[(start <= wanted) & (wanted < start + len(cells))] - start
        yield from (_linked(cells[at].as_py(), Path(path).parent) for at in inside.tolist())
        if start + len(cells) > rows[-1]:
            return


def _runs(path: Path, column: str, wanted: Array) -> Iterator[tuple[int, Any]]:
    """Yields runs of cells, each with its first row. It skips Parquet's unwanted row groups."""
    import pyarrow.parquet as pq

    start = 0
    if arrow.form(path):
        for batch in arrow.batches(path):
            yield start, batch.column(column)
            start += len(batch)
        return
    with pq.ParquetFile(path, buffer_size=2**20, pre_buffer=False) as file:
        for group in range(file.num_row_groups):
            end = start + file.metadata.row_group(group).num_rows
            if ((start <= wanted) & (wanted < end)).any():
                for batch in file.iter_batches(64, row_groups=[group], columns=[column]):
                    yield start, batch.column(0)
                    start += len(batch)
            start = end


def _linked(cell: Any, folder: Path) -> Any:
    """Returns the path in a Hugging Face cell that holds only a path, and else the cell."""
    only_path = isinstance(cell, dict) and not cell.get("bytes") and cell.get("path")
    return folder / cell["path"] if only_path else cell


def square(image: Image.Image, side: int, resample: int = Image.Resampling.BICUBIC) -> Array:
    """All of the image, squeezed to a square: a crop could cut off what the label is about."""
    return np.asarray(image.resize((side, side), resample, reducing_gap=3))


def sketch(image: Image.Image) -> Array:
    """A few pixels that survive resizing and compression, by which near copies are found."""
    return np.asarray(image.resize((SKETCH_SIDE, SKETCH_SIDE), Image.Resampling.BILINEAR)).ravel()
