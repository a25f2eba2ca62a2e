"""Which learner a name, or the lack of one, stands for."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from geld.arrays import Array
from geld.errors import GeldError, suggest
from geld.learners import AnyLearner
from geld.learners.base import Learner
from geld.learners.defaults import default_learner
from geld.learners.own import Python
from geld.settings import kinds_of, restore


def named_learner(name: str, defined: Mapping[str, Learner]) -> Learner:
    """An entry of the config, a kind with its defaults, or `FILE.py:FACTORY`."""
    kinds = {kind: each for kind, each in kinds_of(AnyLearner).items() if each is not Python}
    path, _, factory = name.rpartition(":")
    if name in defined:
        return defined[name]
    if name in kinds:
        learner: Learner = kinds[name]()
        return learner
    if not path:
        hint = (
            "Write FILE.py:FACTORY."
            if name.endswith(".py")
            else suggest(name, kinds | dict(defined))
        )
        raise GeldError(f"there is no learner '{name}'. {hint}")
    if not Path(path).expanduser().is_file():
        raise GeldError(f"the learner's file {path} does not exist.")
    return Python(path=Path(path).expanduser().resolve(), factory=factory)


def suited_learner(kind: str, features: Array, n_classes: int) -> Learner:
    """The default for an input of that kind. Embedded images, and pixels too, are vectors."""
    return default_learner(
        "table" if kind == "table" else "embeddings", len(features), features[0].size, n_classes
    )


def restore_learner(settings: dict[str, Any]) -> Learner:
    learner: Learner = restore(AnyLearner, settings)
    return learner
