"""From the arguments of `score` and `fit` to the options that the command has too."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from numbers import Integral
from typing import Any, Self, get_args

import pandas as pd

from geld.base.errors import GeldError, suggest
from geld.base.settings import Device
from geld.base.validation import load_settings
from geld.core.targets.tasks import target_of
from geld.data.settings import Options


@dataclass(frozen=True)
class Arguments:
    """The arguments that decide what is trained, as the caller gave them."""

    learner: Any = None
    repeats: int = 5
    folds: int = 6
    groups: Any = None
    trusted: Any = None
    seed: int = 0
    backbone: Any = None
    task: str = "classification"
    device: Device = "auto"
    ignore: Any = None
    use: Any = None

    def __post_init__(self) -> None:
        if not isinstance(self.seed, Integral) or self.seed < 0:
            raise GeldError(f"seed must be a whole number, zero or more, but is {self.seed!r}.")
        if self.trusted is not None and not is_pair(self.trusted):
            raise GeldError("trusted must be a pair (X, y).")
        if isinstance(self.backbone, tuple | list) and not is_pair(self.backbone):
            raise GeldError("backbone must be one name, or a pair: for the images and the text.")
        if self.device not in get_args(Device):
            raise GeldError(f"device is {self.device!r}. {suggest(self.device, get_args(Device))}")

    @classmethod
    def of(cls, keywords: Mapping[str, Any]) -> Self:
        names = [each.name for each in fields(cls)]
        for name in keywords.keys() - names:
            raise GeldError(f"there is no option {name!r}. {suggest(name, names)}")
        return cls(**keywords)

    def options(self, mu: float | None) -> Options:
        """The same choices as the command's flags would make."""
        names = self.backbone if is_pair(self.backbone) else (self.backbone, None)
        backbone, text_backbone = (None if name is None else str(name) for name in names)
        values = {
            "task": target_of(self.task).task,
            "repeats": self.repeats,
            "folds": self.folds,
            "mu": mu,
            "group": self.groups if isinstance(self.groups, str) else None,
            "ignore": _names(self.ignore),
            "use": _names(self.use),
            "backbone": backbone,
            "text_backbone": text_backbone,
        }
        return load_settings(
            Options, {key: each for key, each in values.items() if each is not None}
        )

    def given(self) -> dict[str, Any]:
        """The arguments that are not at their defaults."""
        values = ((each.name, getattr(self, each.name), each.default) for each in fields(self))
        return {
            name: value
            for name, value, default in values
            if value is not None and (default is None or value != default)
        }

    @property
    def model_name(self) -> str | None:
        """The class of the learner, if the caller gave a model and not a name."""
        is_named = isinstance(self.learner, str | Mapping | None)
        return None if is_named else type(self.learner).__name__


def _names(columns: Any) -> list[str] | None:
    if columns is None:
        return None
    return list(map(str, columns if pd.api.types.is_list_like(columns) else [columns])) or None


def is_pair(value: object) -> bool:
    return isinstance(value, tuple | list) and len(value) == 2
