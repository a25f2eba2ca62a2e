"""Section 5's weighting strategies, put to use."""

from typing import TYPE_CHECKING, Annotated, Literal

from pydantic import Field

from geld.experiments.base import Grid
from geld.settings import Name, SettingError, Several

if TYPE_CHECKING:
    from geld.config import Config


class Weighting(Grid):
    """Test accuracy after retraining with weights from the scores, against uniform weights."""

    kind: Literal["weighting"] = "weighting"
    noises: Several[Name] = ("clean",)
    """Names from `noises`, or kinds."""
    methods: Several[Name] = ("geld",)
    """Names from `methods`, or kinds."""
    drop: Several[Annotated[float, Field(gt=0, lt=1)]] = (0.1,)
    """The share of the samples to drop, hardest first, such as 0.1. Each value trains a model."""

    def check(self, config: "Config") -> None:
        super().check(config)
        for name in self.datasets:
            if config.datasets[name].validation_limit is None:
                raise SettingError(
                    "datasets",
                    f"every validation row of '{name}' may select epochs, so none is left to "
                    f"test on. Set datasets.{name}.validation_limit; the rest are the test rows.",
                )
