"""What the two large collections of photographs share."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, ClassVar

import numpy as np
from pydantic import Field

from geld.base.arrays import Array, Integers
from geld.base.errors import GeldError
from geld.base.settings import LocalPath
from geld.paper.datasets.base import ArrayDataset

if TYPE_CHECKING:
    from PIL.Image import Image

ImageSize = Annotated[int, Field(ge=8, le=1024)]


class Photos(ArrayDataset):
    """A collection that cannot be downloaded freely."""

    path: LocalPath | None = None
    """Its folder. Without one, the experiments on it are left out."""
    side: ImageSize
    """The width and height in pixels at which the images are stored."""

    how_to_get: ClassVar[str]

    def unavailable(self) -> str | None:
        return self.how_to_get if self.path is None else None

    @property
    def folder(self) -> Path:
        assert self.path is not None
        return self.path

    def resized(self, image: "Image") -> Array:
        from geld.data.readers.images import square

        return square(image, self.side)

    def pixels(self, file: Path) -> Array:
        from geld.data.readers.images import decode

        try:
            return self.resized(decode(file, self.side))
        except GeldError as error:
            raise GeldError(f"{file}: {error}. Unpack all of the images again.") from error

    def features_of(self, names: Sequence[str]) -> Callable[[Integers], Any]:
        """The images of any rows, by their paths within the folder."""
        return lambda rows: _Undecoded(self, np.array(names)[rows])


@dataclass(frozen=True)
class _Undecoded:
    """Stands for an array that may be larger than memory, and decodes the rows that are taken."""

    photos: Photos
    names: Array

    dtype = np.dtype(np.uint8)

    @property
    def shape(self) -> tuple[int, ...]:
        return len(self.names), self.photos.side, self.photos.side, 3

    def __len__(self) -> int:
        return len(self.names)

    def __getitem__(self, rows: slice | Integers) -> Array:
        images = [self.photos.pixels(self.photos.folder / name) for name in self.names[rows]]
        return np.array(images, dtype=np.uint8).reshape(-1, *self.shape[1:])
