"""Reads the pickles in which CIFAR and CIFAR-10N are published, without letting them run code."""

import pickle
from typing import IO, Any

import numpy as np

from geld.errors import GeldError


def _empty_array(*_: object) -> Any:
    return np.empty(0)


def _number_type(code: str, *_: object) -> np.dtype[Any]:
    dtype: np.dtype[Any] = np.dtype(code, copy=True)
    if dtype.kind not in "biuf":
        raise GeldError(f"holds an array of {dtype}, and only arrays of numbers are read.")
    return dtype


# NumPy pickles an array as an empty one whose state is then set. Its own constructors are not
# handed out, because they can also make an array of object pointers from raw bytes.
_ALLOWED: dict[tuple[str, str], Any] = {
    ("numpy.core.multiarray", "_reconstruct"): _empty_array,
    ("numpy._core.multiarray", "_reconstruct"): _empty_array,
    ("numpy", "ndarray"): None,
    ("numpy", "dtype"): _number_type,
    ("_codecs", "encode"): str.encode,
}


class _ArrayUnpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        if (module, name) not in _ALLOWED:
            raise GeldError(f"asks to run {module}.{name}, and only NumPy arrays are unpickled.")
        return _ALLOWED[module, name]


def load_array_dict(stream: IO[bytes], *keys: str) -> list[Any]:
    """The values of `keys` in a pickled dictionary of arrays, lists, numbers and text."""
    content = _ArrayUnpickler(stream, encoding="latin1").load()
    for key in keys:
        if not isinstance(content, dict) or key not in content:
            raise GeldError(f"has no entry '{key}'.")
    return [content[key] for key in keys]
