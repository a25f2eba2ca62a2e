"""Images of one size in local Parquet files, laid out as on the Hugging Face hub."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any, Literal

import numpy as np

from geld.arrays import Array, Integers
from geld.datasets.base import Dataset, Part, Source
from geld.errors import GeldError, suggest
from geld.files import StrPath, reading
from geld.inputs.parquet import parts as parts_of
from geld.settings import LocalPath


class ParquetImages(Dataset):
    """Encoded images of one size, and their labels, in Parquet."""

    kind: Literal["parquet_images"] = "parquet_images"
    path: LocalPath
    """A file, or a folder of parts, which are read in the natural order of their names."""
    validation_path: LocalPath | None = None
    """The same for a validation set."""
    image: str = "image"
    """The column of encoded images: binary, or a struct with the field `bytes`."""
    label: str = "label"
    """The column of labels, which are whole numbers or text."""

    def local_files(self) -> dict[str, list[Path]]:
        paths = {"path": self.path, "validation_path": self.validation_path}
        return {key: parts_of(path) for key, path in paths.items() if path is not None}

    def read(self, files: list[StrPath]) -> Source:
        train, *validation = (
            Part(self._labels(parts), partial(self._images, parts))
            for parts in self.local_files().values()
        )
        return Source(train, validation[0] if validation else None)

    def _labels(self, parts: list[Path]) -> Array:
        labels: list[Any] = []
        for part in parts:
            with reading(part, "Parquet"):
                for row, label in enumerate(_cells(part, self.label)):
                    whole = isinstance(label, float) and label.is_integer()
                    labels.append(int(label) if whole else label)
                    if not isinstance(labels[-1], int | str) or not str(label).strip():
                        raise GeldError(
                            f"'{self.label}' is {label!r} in row {row}. Give every row a label "
                            "that is a whole number or text."
                        )
        if not labels:
            raise GeldError(f"{parts[0]}: has no rows.")
        return np.array(labels)

    def _images(self, parts: list[Path], rows: Integers) -> Array:
        slots = {position: slot for slot, position in enumerate(rows.tolist())}
        images = None
        position = 0
        for part in parts:
            with reading(part, "Parquet"):
                for row, cell in enumerate(_cells(part, self.image)):
                    if position in slots:
                        pixels = _decode(cell, f"'{self.image}' in row {row}")
                        if images is None:
                            images = np.empty((len(rows), *pixels.shape), dtype=np.uint8)
                        if pixels.shape != images.shape[1:]:
                            raise GeldError(
                                f"the image in row {row} has (height, width) {pixels.shape[:2]}, "
                                f"but the first has {images.shape[1:3]}. Resize them to one size."
                            )
                        images[slots[position]] = pixels
                    position += 1
        return np.asarray(images)


def _cells(part: Path, column: str) -> Iterator[Any]:
    import pyarrow.parquet as pq

    with pq.ParquetFile(part) as file:
        if column not in file.schema_arrow.names:
            raise GeldError(f"has no column '{column}'. {suggest(column, file.schema_arrow.names)}")
        for batch in file.iter_batches(batch_size=1024, columns=[column]):
            yield from batch.column(0).to_pylist()


def _decode(cell: Any, where: str) -> Array:
    from geld.inputs.images import decode

    if isinstance(cell, str):
        raise GeldError(f"{where} holds text, not the bytes of an image.")
    try:
        return np.asarray(decode(cell))
    except GeldError as error:
        raise GeldError(f"{where}: {error}.") from error
