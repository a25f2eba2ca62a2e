"""What a process remembers of its last call, so that adding verified rows trains nothing."""

import hashlib
from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np

from geld.base.arrays import Array, blocks
from geld.core.ensemble import Means
from geld.data.backbones.prose import Sentences
from geld.learners.base import Learner
from geld.learners.own import Estimator, Python

Value = TypeVar("Value")


@dataclass
class LastResult(Generic[Value]):
    """A cache with one place."""

    most_numbers: int
    """A larger result is not kept, since it would stay in memory after the call."""
    _entry: tuple[object, Value] | None = None

    def recall(self, key: object) -> Value | None:
        """The result of that key. Any other is forgotten, to make room for the new one."""
        if self._entry is not None and self._entry[0] != key:
            self._entry = None
        return self._entry[1] if self._entry else None

    def keep(self, key: object, value: Value, numbers: int) -> None:
        self._entry = (key, value) if numbers <= self.most_numbers else None


last_sentences = LastResult[Sentences](2**25)
last_means = LastResult[Means](2**24)


def learner_key(learner: Learner | None) -> object:
    if isinstance(learner, Estimator):
        # The object itself tells apart classifiers whose text does not show their settings.
        model = learner.estimator
        return model, repr(model.get_params() if hasattr(model, "get_params") else vars(model))
    return learner, isinstance(learner, Python) and learner.checksum()


def arrays_key(*arrays: Array | None) -> bytes:
    checksum = hashlib.sha256()
    for array in arrays:
        if array is not None:
            checksum.update(f"{array.dtype}{array.shape}".encode())
            for block in blocks(len(array), 4096):
                checksum.update(np.ascontiguousarray(array[block]).data)
    return checksum.digest()
