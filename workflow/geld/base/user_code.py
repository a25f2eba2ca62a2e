"""Imports a function or a class from a Python file of the user's."""

import importlib.util
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from geld.base.errors import GeldError, suggest
from geld.base.files import file_checksum


def load_callable(path: Path, name: str) -> Callable[..., Any]:
    """The file is imported once in a process, and again if it has been edited."""
    module_name = f"_geld_learner_{file_checksum(path)[:12]}"
    if module_name not in sys.modules:
        spec = importlib.util.spec_from_file_location(module_name, path)
        if spec is None or spec.loader is None:
            raise GeldError(f"{path} is not a .py file.")
        sys.path.append(str(path.resolve().parent))  # It may import its neighbours.
        sys.modules[module_name] = importlib.util.module_from_spec(spec)
        try:
            spec.loader.exec_module(sys.modules[module_name])
        except Exception as error:
            del sys.modules[module_name]
            raise GeldError(f"{path} cannot be imported: {error!r}") from error
    defined = vars(sys.modules[module_name])
    found: Callable[..., Any] | None = defined.get(name)
    if not callable(found):
        offered = [key for key, value in defined.items() if callable(value) and key[0] != "_"]
        raise GeldError(f"{path} has no '{name}'. {suggest(name, offered)}")
    return found
