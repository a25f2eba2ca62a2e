"""Reads the pickles in which CIFAR and CIFAR-10N are published, without letting them run code."""

import pickle
from typing import IO, Any

import numpy as np

from geld.base.errors import GeldError


class _NumberType:
    """Stands in for a dtype, whose own state can declare that its bytes are pointers."""

    def __init__(self, code: str, *_: object) -> None:
        self.dtype: np.dtype[Any] = np.dtype(code)
        if self.dtype.kind not in "biuf":
            raise GeldError(f"holds an array of {self.dtype}, and only arrays of numbers are read.")

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self.dtype = self.dtype.newbyteorder(state[1])


class _Array(np.ndarray[Any, Any]):
    def __setstate__(self, state: Any, /) -> None:
        version, shape, number_type, fortran, content = state
        super().__setstate__((version, shape, number_type.dtype, fortran, content))


def _empty_array(*_: object) -> _Array:
    return np.empty(0).view(_Array)


# NumPy pickles an array as an empty one whose state is then set. Its own constructors are not
# handed out, because they can also make an array of object pointers from raw bytes.
_ALLOWED: dict[tuple[str, str], Any] = {
    ("numpy.core.multiarray", "_reconstruct"): _empty_array,
    ("numpy._core.multiarray", "_reconstruct"): _empty_array,
    ("numpy", "ndarray"): None,
    ("numpy", "dtype"): _NumberType,
    ("_codecs", "encode"): str.encode,
}


class _ArrayUnpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        if (module, name) not in _ALLOWED:
            raise GeldError(f"asks to run {module}.{name}, and only NumPy arrays are unpickled.")
        return _ALLOWED[module, name]


def load_array_dict(stream: IO[bytes], *keys: str) -> list[Any]:
    """The values of `keys` in a pickled dictionary of arrays, lists, numbers and text."""
    try:
        content = _ArrayUnpickler(stream, encoding="latin1").load()
    except (TypeError, AttributeError, LookupError) as error:
        raise GeldError(f"is no pickle of NumPy arrays ({error}).") from error
    for key in keys:
        if not isinstance(content, dict) or key not in content:
            raise GeldError(f"has no entry '{key}'.")
    values = (content[key] for key in keys)
    return [np.asarray(value) if isinstance(value, _Array) else value for value in values]
