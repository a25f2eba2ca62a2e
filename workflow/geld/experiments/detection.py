"""The experiment of section 6.1."""

from typing import TYPE_CHECKING, Annotated, Literal

from pydantic import Field

from geld.experiments.base import Grid
from geld.noise import Clean
from geld.settings import Name, SettingError, Several

if TYPE_CHECKING:
    from geld.config import Config


class Detection(Grid):
    """How well each method finds each noise in each data set with each learner."""

    kind: Literal["detection"] = "detection"
    methods: Several[Name] = ("geld", "loss", "ave_loss")
    """Names from `methods`, or kinds."""
    r: Several[Annotated[float, Field(gt=0)]] = (0.8, 0.9, 1.0, 1.1, 1.2)
    """Flag r times as many samples as are corrupted."""

    def check(self, config: "Config") -> None:
        super().check(config)
        for name in self.noises:
            if isinstance(config.noises[name], Clean):
                raise SettingError(
                    "noises", f"'{name}' corrupts no sample, so there is none to find. Remove it."
                )
