"""What a step's results depend on besides its inputs and settings.

Raise a stage's number when you change what it writes. `test_stages.py` fails if
you forget. That stage and all that follow it then run again, and nothing else does.
"""

import platform
from contextlib import suppress
from functools import cache
from importlib import metadata
from typing import Any

_NUMERIC = ("numpy", "scikit-learn", "scipy")

STAGES: dict[str, tuple[int, tuple[str, ...]]] = {
    "prepare": (14, (*_NUMERIC, "pandas", "pillow")),
    "embed": (3, ("onnxruntime", "pillow", "pillow-heif", "pydicom")),
    "backbone": (3, ("timm", "torch", "transformers")),
    "text": (4, ("onnxruntime", "sentence-transformers", "torch", "transformers")),
    "corrupt": (1, ("numpy",)),
    "split": (2, ("numpy",)),
    "train": (9, (*_NUMERIC, "lightgbm")),
    "baseline": (1, ()),
    "aggregate": (1, ()),
    "score": (10, ("numpy", "scipy")),
    "theory": (1, _NUMERIC),
    "present": (5, ("matplotlib", "pandas")),
}
"""Each stage's number, and the libraries that its arithmetic or its random draws come from."""


def stage(name: str, *libraries: str) -> dict[str, Any]:
    """For a path's hash or a rule's parameters. `libraries` are those of this one job."""
    number, usual = STAGES[name]
    return {name: number, **_installed((*usual, *libraries))}


def package_versions() -> dict[str, str]:
    """For a summary. A job reports those of its own conda environment."""
    names = {name for _, libraries in STAGES.values() for name in libraries}
    found = _installed(tuple(sorted({*names, "pyarrow", "pydantic", "snakemake"})))
    return {"python": platform.python_version(), **found}


@cache
def _installed(names: tuple[str, ...]) -> dict[str, str]:
    versions = {}
    for name in names:
        with suppress(metadata.PackageNotFoundError):
            versions[name] = metadata.version(name)
    return versions
