"""AVA (Murray et al. 2012): photographs, each with some 200 ratings from 1 to 10."""

import logging
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Literal

import numpy as np

from geld.base.errors import GeldError
from geld.base.files import StrPath, reading
from geld.base.settings import Count
from geld.paper.datasets.base import Extent, Part, Source, upstream_lines
from geld.paper.datasets.photos import ImageSize, Photos

logger = logging.getLogger(__name__)

_RATINGS = np.arange(1, 11)


class Ava(Photos):
    """A folder with `AVA.txt` and `images/<id>.jpg`. The class is whether the mean rating is above
    5, and the ground truth the ratings' variance. Absent and damaged images are passed over."""

    kind: Literal["ava"] = "ava"
    side: ImageSize = 192
    first: Count = 50_000
    """Train on this many photographs from the start of `AVA.txt`."""
    following: Count = 5_000
    """Validate on this many after them."""

    has_votes = True
    how_to_get = (
        "AVA's photographs may not be passed on. github.com/imfing/ava_downloader has AVA.txt, and "
        "says where to find the 32 GB of images."
    )

    def local_files(self) -> dict[str, list[Path]]:
        return {} if self.path is None else {"path": [self.path / "AVA.txt"]}

    def source_extent(self) -> Extent:
        return Extent(self.first, self.following, self.side)

    def read(self, files: list[StrPath]) -> Source:
        with reading(files[0], "AVA's ratings"):
            found = list(islice(self._photographs(files[0]), self.first + self.following))
            if not found:
                raise GeldError(f"names no image that is in {self.folder / 'images'}.")
        table = np.array(found)
        ids, shares = table[:, 0], table[:, 1:] / table[:, 1:].sum(axis=1, keepdims=True)
        # In whole numbers, because many means are exactly 5.
        labels = (table[:, 1:] @ (_RATINGS - 5) > 0).astype(int)
        variance = shares @ _RATINGS**2 - (shares @ _RATINGS) ** 2
        train, validation = (
            Part(labels[rows], self.features_of([_file(each) for each in ids[rows]]))
            for rows in (slice(self.first), slice(self.first, None))
        )
        return Source(
            train,
            validation if len(validation.labels) else None,
            classes=np.array(["low", "high"]),
            ids=ids[: self.first],
            uncertainty=variance[: self.first],
        )

    def _photographs(self, ratings: StrPath) -> Iterator[list[int]]:
        """Yields the id and the ten counts of each photograph that can be decoded."""
        from geld.data.readers.images import decode

        for number, cells in upstream_lines(ratings, 15):
            if not all(map(str.isdecimal, cells)) or not any(map(int, cells[2:12])):
                raise GeldError(f"line {number} must hold whole numbers, and at least one vote.")
            try:
                decode(self.folder / _file(int(cells[1])), 8)
            except GeldError as error:
                logger.warning("passed over %s: %s", _file(int(cells[1])), error)
            else:
                yield list(map(int, cells[1:12]))


def _file(photograph: int) -> str:
    return f"images/{photograph}.jpg"
