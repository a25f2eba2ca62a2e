"""What a summary records of how its results came about."""

import platform
from collections.abc import Iterable
from contextlib import suppress
from importlib import metadata
from typing import Any

_PACKAGES = (
    "matplotlib",
    "numpy",
    "pandas",
    "pillow",
    "pyarrow",
    "pydantic",
    "scikit-learn",
    "scipy",
    "snakemake",
    "torch",
    "transformers",
)


def package_versions() -> dict[str, str]:
    """Those of the calling process, so a job reports its conda environment's. Imports none."""
    versions = {"python": platform.python_version()}
    for name in _PACKAGES:
        with suppress(metadata.PackageNotFoundError):
            versions[name] = metadata.version(name)
    return versions


def seed_record(seed: int, trials: Iterable[int]) -> dict[str, Any]:
    """All that the random streams of a run derive from, besides their stage, k and m."""
    return {"seed": seed, "trials": sorted(set(trials))}
