"""Feature vectors in a local `.npz` file."""

from collections.abc import Mapping
from pathlib import Path
from typing import Literal, Self

import numpy as np
from pydantic import model_validator

from geld.base.arrays import Array, Integers, blocks
from geld.base.errors import GeldError
from geld.base.files import StrPath, reading
from geld.base.settings import LocalPath, SettingError
from geld.data.readers.npz import named_array, open_npz
from geld.paper.datasets.base import ArrayDataset, Part, Source


class Embeddings(ArrayDataset):
    """A `.npz` file of vectors and labels. Arrays named `ids` and `groups` are used if present."""

    kind: Literal["npz"] = "npz"
    path: LocalPath
    """The `.npz` file."""
    features: str = "X"
    """The name of its (N, D) array of numbers."""
    labels: str = "y"
    """The name of its N labels, which are whole numbers or text."""
    validation_features: str | None = None
    """The name of the vectors of a validation set."""
    validation_labels: str | None = None
    """The name of that set's labels."""
    classes: str | None = None
    """The name of an array of class names, if the labels are positions in one."""

    holds_images = False

    @model_validator(mode="after")
    def _validation_is_whole(self) -> Self:
        if (self.validation_features is None) != (self.validation_labels is None):
            key = "validation_labels" if self.validation_features else "validation_features"
            raise SettingError(key, "is missing. A validation set needs features and labels.")
        return self

    def local_files(self) -> dict[str, list[Path]]:
        return {"path": [self.path]}

    def read(self, files: list[StrPath]) -> Source:
        with reading(self.path, "a .npz file"), open_npz(self.path) as archive:
            return self._source(archive)

    def _source(self, archive: Mapping[str, Array]) -> Source:
        train = _part(archive, self.features, self.labels)
        validation = None
        if self.validation_features is not None and self.validation_labels is not None:
            validation = _part(archive, self.validation_features, self.validation_labels)
        ids, groups = (
            _column(archive, name, len(train.labels)) if name in archive else None
            for name in ("ids", "groups")
        )
        if ids is not None:
            distinct, counts = np.unique(ids, return_counts=True)
            if counts.max() > 1:
                raise GeldError(f"'ids' repeats {distinct[counts.argmax()].item()!r}.")
        classes = None if self.classes is None else _column(archive, self.classes)
        return Source(train, validation, classes, ids, groups)


def _column(archive: Mapping[str, Array], name: str, length: int | None = None) -> Array:
    """One whole number or piece of text for each row."""
    values = named_array(archive, name)
    if values.ndim == 2 and values.shape[1] == 1:
        values = values[:, 0]
    if values.ndim != 1 or length not in (None, len(values)):
        raise GeldError(f"'{name}' has shape {values.shape}, not ({length or 'N'},).")
    if values.dtype.kind == "S":
        return np.strings.decode(values, "utf-8")
    if values.dtype.kind == "f":
        broken = np.flatnonzero(~np.isfinite(values) | (values != values.round()))
        if len(broken):
            raise GeldError(
                f"'{name}' is {values[broken[0]]} in row {broken[0]}. Use whole numbers or text."
            )
        return values.astype(np.int64)
    return values


def _part(archive: Mapping[str, Array], features: str, labels: str) -> Part:
    vectors = named_array(archive, features)
    if vectors.ndim != 2 or not vectors.size or vectors.dtype.kind not in "biuf":
        raise GeldError(
            f"'{features}' is {vectors.dtype} of shape {vectors.shape}. It must hold a row of "
            "numbers for each sample."
        )
    for block in blocks(len(vectors), 8192):
        # Learners work in single precision, so larger values are as bad as infinite ones.
        sound = (np.abs(vectors[block], dtype=np.float64) <= np.finfo(np.float32).max).all(axis=1)
        if not sound.all():
            raise GeldError(
                f"'{features}' has a missing or infinite value in row "
                f"{block.start + sound.argmin()}. Fill it in, or remove the row."
            )

    def take(rows: Integers) -> Array:
        return vectors if len(rows) == len(vectors) else vectors[rows]

    return Part(_column(archive, labels, len(vectors)), take)
