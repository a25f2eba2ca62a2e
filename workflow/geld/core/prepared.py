"""The prepared-data contract: all that training and scoring may know of a data set.

Features and given labels are `.npy` files of their own, so that they can be mapped and replaced
apart. Ground truth is no part of it.
"""

import hashlib
import json
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from geld.base.arrays import Array, Integers, blocks
from geld.base.files import StrPath, atomic, load_arrays, map_array, save_array, save_arrays
from geld.core.targets.base import Target
from geld.core.targets.tasks import TARGETS


@dataclass(frozen=True)
class Rows:
    """The ids and groups of a data set's samples, and the kind of label that they have."""

    ids: Array
    target: Target
    groups: Integers | None = None
    """Rows with the same number stay in one fold."""
    n_trusted: int = 0
    """How many rows at the end are a user's trusted set. No model trains on them."""

    @property
    def n_scored(self) -> int:
        return len(self.ids) - self.n_trusted

    @cached_property
    def fingerprint(self) -> str:
        """A hash that ties a predictions file to these rows and classes, in this order."""
        names = [list(map(str, values.tolist())) for values in (self.ids, self.target.names)]
        return hashlib.sha256(json.dumps(names).encode()).hexdigest()

    def save(self, path: StrPath) -> None:
        arrays = {"ids": self.ids, "names": self.target.names, **self.target.state()}
        arrays |= {"task": np.array(self.target.task), "n_trusted": np.array(self.n_trusted)}
        for key, values in arrays.items():
            if values.dtype == object:  # As bytes of JSON, since an array pads all to the longest.
                arrays[key] = np.array(json.dumps(values.tolist()).encode())
        save_arrays(path, arrays if self.groups is None else arrays | {"groups": self.groups})

    @classmethod
    def load(cls, path: StrPath) -> Self:
        arrays = load_arrays(path)
        for key, values in arrays.items():
            if values.dtype.kind == "S" and not values.ndim:
                arrays[key] = np.array(json.loads(values.item()), dtype=object)
        target = TARGETS[str(arrays["task"])].restored(arrays["names"], arrays)
        return cls(arrays["ids"], target, arrays.get("groups"), int(arrays["n_trusted"]))


def save_features(path: StrPath, features: Array) -> None:
    """Writes a block at a time, since a data set may decode images only when they are taken."""
    layout = {"descr": features.dtype.str, "fortran_order": False, "shape": features.shape}
    with atomic(path) as scratch, scratch.open("wb") as stream:
        np.lib.format.write_array_header_1_0(stream, layout)
        for block in blocks(len(features), 1024):
            stream.write(features[block].tobytes())


def save_extras(path: StrPath, data: "Examples") -> None:
    """Writes the fields that follow the labels."""
    arrays = _sparse_parts(data.terms, "")
    arrays |= {name: np.array(getattr(data, name), np.int64) for name in ("embedded", "topics")}
    if data.unlabelled is not None:
        arrays |= _sparse_parts(data.unlabelled.terms, "unlabelled_")
        arrays["unlabelled"] = data.unlabelled.features
    save_arrays(path, arrays)


def load_extras(path: StrPath) -> tuple[Any, tuple[int, ...], tuple[int, ...], "Examples | None"]:
    """The fields of `Examples` that follow its labels."""
    arrays = load_arrays(path)
    terms, embedded = _sparse_matrix(arrays, ""), tuple(arrays["embedded"].tolist())
    topics = tuple(arrays["topics"].tolist())
    if (features := arrays.get("unlabelled")) is None:
        return terms, embedded, topics, None
    unlabelled = Examples(
        features, np.full(len(features), -1), _sparse_matrix(arrays, "unlabelled_")
    )
    return terms, embedded, topics, unlabelled


def _sparse_parts(matrix: Any, prefix: str) -> dict[str, Array]:
    names = () if matrix is None else ("data", "indices", "indptr", "shape")
    return {prefix + name: np.asarray(getattr(matrix, name)) for name in names}


def _sparse_matrix(arrays: dict[str, Array], prefix: str) -> Any:
    if prefix + "data" not in arrays:
        return None
    from scipy.sparse import csr_matrix

    parts = tuple(arrays[prefix + name] for name in ("data", "indices", "indptr"))
    return csr_matrix(parts, tuple(arrays[prefix + "shape"]))


@dataclass(frozen=True)
class Examples:
    """Vectors (N, D) or 8-bit images (N, height, width, channels), and their labels."""

    features: Array
    labels: Integers
    terms: Any = None
    """A sparse matrix of the words in each row's text, which a learner may precompute on."""
    embedded: tuple[int, ...] = ()
    """The width of each embedding of a table's image or texts. They are the last features."""
    topics: tuple[int, ...] = ()
    """The positions of the features that only summarise the `terms`."""
    unlabelled: "Examples | None" = None
    """The rows of a user's input that have features and no label. No fold model sees them."""

    def __len__(self) -> int:
        return len(self.labels)

    @cached_property
    def derived(self) -> dict[object, Any]:
        """What fits have computed from the features alone, for other fits in this process."""
        return {}

    def take(self, rows: Integers) -> Self:
        return type(self)(self.features[rows], self.labels[rows])

    def joined(self, rows: Integers) -> "Examples":
        """These rows, followed by the unlabelled ones."""
        assert self.unlabelled is not None
        features = np.concatenate([self.features[rows], self.unlabelled.features])
        terms = None
        if self.terms is not None:
            from scipy.sparse import vstack

            terms = vstack([self.terms[rows], self.unlabelled.terms], format="csr")
        return Examples(features, np.full(len(features), -1), terms, self.embedded, self.topics)

    def save(self, features: StrPath, labels: StrPath) -> None:
        save_features(features, self.features)
        save_array(labels, self.labels)

    @classmethod
    def load(cls, features: StrPath, labels: StrPath) -> Self:
        return cls(map_array(features), map_array(labels))
