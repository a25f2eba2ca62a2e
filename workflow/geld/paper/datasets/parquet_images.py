"""Images of one size in local Parquet files, laid out as on the Hugging Face hub."""

from pathlib import Path
from typing import Literal

import numpy as np

from geld.base.arrays import Array, Integers
from geld.base.errors import GeldError, suggest
from geld.base.files import StrPath, reading
from geld.base.settings import LocalPath
from geld.data.readers.parquet import parts
from geld.paper.datasets.base import ArrayDataset, Part, Source


class ParquetImages(ArrayDataset):
    """Encoded images of one size, and their labels, in Parquet."""

    kind: Literal["parquet_images"] = "parquet_images"
    path: LocalPath
    """A file, or a folder of parts, which are read in the natural order of their names."""
    validation_path: LocalPath | None = None
    """A file or a folder with the validation set."""
    image: str = "image"
    """The column of encoded images: binary, or a struct with the field `bytes`."""
    label: str = "label"
    """The column of labels, which are whole numbers or text."""

    def local_files(self) -> dict[str, list[Path]]:
        paths = {"path": self.path, "validation_path": self.validation_path}
        return {key: parts(path) for key, path in paths.items() if path is not None}

    def read(self, files: list[StrPath]) -> Source:
        train, *validation = map(self._part, filter(None, (self.path, self.validation_path)))
        return Source(train, validation[0] if validation else None)

    def _part(self, path: Path) -> Part:
        from geld.data.readers.columnar import read_parquet
        from geld.data.readers.images import ImageRef, load_images

        with reading(path, "Parquet"):
            frame = read_parquet(path, None).frame
            for name in (self.image, self.label):
                if name not in frame.columns:
                    raise GeldError(f"has no column '{name}'. {suggest(name, frame.columns)}")
            if not isinstance(frame[self.image].iloc[0], ImageRef):
                raise GeldError(f"'{self.image}' holds text or numbers, not the bytes of images.")
            labels = frame[self.label].tolist()
            labels = [int(x) if isinstance(x, float) and x.is_integer() else x for x in labels]
            for row, label in enumerate(labels):
                if not isinstance(label, int | str) or not str(label).strip():
                    raise GeldError(
                        f"'{self.label}' is {label!r} in row {row}. Use whole numbers or text."
                    )

        def pixels(rows: Integers) -> Array:
            images: list[Array] = []
            with reading(path, "Parquet"):
                for row, image in zip(
                    rows, load_images(frame[self.image][rows].tolist(), None), strict=True
                ):
                    if isinstance(image, str):
                        raise GeldError(f"'{self.image}' in row {row}: {image}.")
                    images.append(np.asarray(image))
                    if images[-1].shape != images[0].shape:
                        raise GeldError(
                            f"the image in row {row} has (height, width) {images[-1].shape[:2]}, "
                            f"but the first has {images[0].shape[:2]}. Resize them to one size."
                        )
            return np.array(images)

        return Part(np.array(labels), pixels)
