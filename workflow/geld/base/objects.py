"""Fitted objects in the cache. Nothing is pickled, so opening one runs no foreign code."""

from typing import Any

from geld.base.errors import GeldError
from geld.base.files import StrPath, atomic, reading

_KNOWN = ("geld.", "sklearn.", "lightgbm.basic.Booster")


def save_object(path: StrPath, fitted: object) -> None:
    from geld.base import lean_skops

    with atomic(path) as scratch:
        lean_skops.dump(fitted, scratch)


def load_object(path: StrPath, trusted: tuple[str, ...] = ()) -> Any:
    """Loads a saved object. `trusted` has the prefixes of further types that it may hold."""
    from geld.base import lean_skops

    with reading(path, "a fitted object"):
        types = lean_skops.get_untrusted_types(file=path)
        if unknown := [name for name in types if not name.startswith(_KNOWN + trusted)]:
            raise GeldError(f"holds a {unknown[0]}, which is no part of this run.")
        return lean_skops.load(path, trusted=types)
