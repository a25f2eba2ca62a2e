"""The prepared-data contract: all that training and scoring may know of a data set.

Features and given labels are `.npy` files of their own, so that they can be mapped and replaced
apart. What is true of the labels is in `geld.truth`.
"""

import hashlib
import json
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from geld.arrays import Array, Integers, blocks
from geld.files import StrPath, atomic, load_arrays, map_array, save_array, save_arrays


@dataclass(frozen=True)
class Rows:
    """Which samples and classes a data set has."""

    ids: Array
    classes: Array
    """The classes as the source names them. A label is a position in this array."""
    groups: Integers | None = None
    """Rows with the same number stay in one fold."""
    n_trusted: int = 0
    """How many rows at the end are a user's trusted set. No model trains on them."""

    @property
    def n_scored(self) -> int:
        return len(self.ids) - self.n_trusted

    @cached_property
    def fingerprint(self) -> str:
        """Ties a predictions file to these rows and classes, in this order."""
        names = [list(map(str, values.tolist())) for values in (self.ids, self.classes)]
        return hashlib.sha256(json.dumps(names).encode()).hexdigest()

    def save(self, path: StrPath) -> None:
        arrays = {"ids": self.ids, "classes": self.classes, "n_trusted": np.array(self.n_trusted)}
        save_arrays(path, arrays if self.groups is None else arrays | {"groups": self.groups})

    @classmethod
    def load(cls, path: StrPath) -> Self:
        arrays = load_arrays(path)
        return cls(n_trusted=int(arrays.pop("n_trusted")), **arrays)


def save_features(path: StrPath, features: Array) -> None:
    """A block at a time, since a data set may decode its images only when they are taken."""
    layout = {"descr": features.dtype.str, "fortran_order": False, "shape": features.shape}
    with atomic(path) as scratch, scratch.open("wb") as stream:
        np.lib.format.write_array_header_1_0(stream, layout)
        for block in blocks(len(features), 1024):
            stream.write(features[block].tobytes())


@dataclass(frozen=True)
class Examples:
    """Vectors (N, D) or 8-bit images (N, height, width, channels), and their labels."""

    features: Array
    labels: Integers

    def __len__(self) -> int:
        return len(self.labels)

    def take(self, rows: Integers) -> Self:
        return type(self)(self.features[rows], self.labels[rows])

    def save(self, features: StrPath, labels: StrPath) -> None:
        save_features(features, self.features)
        save_array(labels, self.labels)

    @classmethod
    def load(cls, features: StrPath, labels: StrPath) -> Self:
        return cls(map_array(features), map_array(labels))
