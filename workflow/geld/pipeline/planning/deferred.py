"""Scores an input that another rule has yet to make, when the workflow is a Snakemake module.

The jobs on an input depend on its content, so they cannot be planned before it exists. One job
then runs `geld score`, which plans and runs them.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from geld.base.errors import GeldError
from geld.base.files import StrPath
from geld.pipeline.config import Config, load_config

_FILE_KEYS = ("input", "trusted", "reference", "predictions", "probabilities", "decisions")


@dataclass(frozen=True)
class Deferred:
    config: Config
    """The config without its section `score`."""
    values: dict[str, Any]
    """The config of the job's `geld score`."""
    files: list[str]

    @staticmethod
    def record(folder: Path) -> Path:
        """The file with `values`. It also shows that a folder's scores were deferred before."""
        return folder / "work" / "module" / "config.json"

    @classmethod
    def of(
        cls,
        values: Mapping[str, Any],
        config_files: Sequence[StrPath],
        is_produced: Callable[[str], bool],
    ) -> Self | None:
        """None if `score` can be planned now, since its files exist and no rule makes them."""
        section = values.get("score")
        if not (isinstance(section, Mapping) and section.get("input")):
            return None
        named = {key: section[key] for key in _FILE_KEYS if section.get(key)}
        files = [
            str(Path(file).expanduser())
            for each in named.values()
            for file in (each if isinstance(each, list | tuple) else [each])
        ]
        # A folder that exists stands in for the files, so that the other keys are checked now.
        stand_ins = {key: ["."] if key == "decisions" else "." for key in named}
        config = load_config({**values, "score": {**section, **stand_ins}}, config_files)
        is_awaited = any(is_produced(file) or not Path(file).exists() for file in files)
        if not (is_awaited or cls.record(config.folder).exists()):
            return None
        if config.experiments:
            raise GeldError(
                "experiments cannot share a folder with scores whose input a rule makes. Give each "
                "a module of its own."
            )
        return cls(config.model_copy(update={"score": None}), dict(values), files)
