"""Clothing1M (Xiao et al. 2015): a million shop photographs, labelled from the text around them."""

from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING, Literal

import numpy as np

from geld.base.arrays import Array
from geld.base.errors import GeldError
from geld.base.files import StrPath, reading
from geld.paper.datasets.base import Extent, Part, Source, upstream_lines
from geld.paper.datasets.photos import ImageSize, Photos

if TYPE_CHECKING:
    from PIL.Image import Image

_TEXTS = (
    "noisy_label_kv",
    "clean_label_kv",
    "noisy_train_key_list",
    "clean_train_key_list",
    "clean_test_key_list",
    "category_names_eng",
)
_CROP = 224 / 256


class Clothing1M(Photos):
    """A folder with `images/`, and the text files beside it or in `annotations/`. As in the paper,
    the clean training split validates, and the clean test split tests."""

    kind: Literal["clothing1m"] = "clothing1m"
    side: ImageSize = 224

    has_test_rows = True
    how_to_get = (
        "Clothing1M is given out on request, for research: github.com/Cysu/noisy_label says whom "
        "to ask."
    )

    def local_files(self) -> dict[str, list[Path]]:
        return {} if self.path is None else {"path": [self._text(name) for name in _TEXTS]}

    def source_extent(self) -> Extent:
        return Extent(1_000_000, 48_000, self.side)

    def read(self, files: list[StrPath]) -> Source:
        with reading(names := self._text("category_names_eng"), "Clothing1M's classes"):
            lines = names.read_text(encoding="utf-8-sig").splitlines()
        # Some images have both a noisy and a clean label, so the two are kept apart.
        noisy, clean = self._labels("noisy"), self._labels("clean")
        keys, train = self._split("noisy_train", noisy)
        return Source(
            train,
            validation=self._split("clean_train", clean)[1],
            test=self._split("clean_test", clean)[1],
            classes=np.array([line.strip() for line in lines if line.strip()]),
            ids=np.array(keys),
        )

    def resized(self, image: "Image") -> Array:
        """Crops the centre to 224/256 of the shorter side, and resizes that."""
        half = _CROP * min(image.size) / 2
        x, y = image.width / 2, image.height / 2
        return super().resized(image.crop((x - half, y - half, x + half, y + half)))

    def _text(self, name: str) -> Path:
        nested = self.folder / "annotations" / f"{name}.txt"
        return nested if nested.is_file() else self.folder / f"{name}.txt"

    def _labels(self, sort: str) -> dict[str, int]:
        with reading(file := self._text(f"{sort}_label_kv"), "Clothing1M's labels"):
            return {key: int(label) for _, (key, label) in upstream_lines(file, 2)}

    def _split(self, name: str, labels: dict[str, int]) -> tuple[list[str], Part]:
        keys = []
        with reading(file := self._text(f"{name}_key_list"), "a list of Clothing1M's images"):
            for number, (key,) in upstream_lines(file, 1):
                if key not in labels:
                    raise GeldError(f"line {number}: {key} has no label. Unpack all annotations.")
                if key.startswith("/") or ".." in PurePosixPath(key).parts:
                    raise GeldError(f"line {number}: {key} is outside the data set's folder.")
                keys.append(key)
        return keys, Part(np.array([labels[key] for key in keys], int), self.features_of(keys))
