"""The experiment of section 6.1."""

from typing import Annotated, Literal

from pydantic import Field

from geld.experiments.base import Grid
from geld.settings import Name, Several


class Detection(Grid):
    """How well each method finds each noise in each data set with each learner."""

    kind: Literal["detection"] = "detection"
    methods: Several[Name] = ("geld", "loss", "ave_loss")
    """Names from `methods`, or kinds."""
    r: Several[Annotated[float, Field(gt=0)]] = (0.8, 0.9, 1.0, 1.1, 1.2)
    """Flag r times as many samples as are corrupted."""
