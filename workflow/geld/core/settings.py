"""The settings of Algorithm 1."""

from typing import Annotated

from pydantic import Field

from geld.base.settings import Count, Settings
from geld.core.measure import Variant


class Splits(Settings):
    repeats: Count = 5
    """K, the number of independent splits."""
    folds: Annotated[int, Field(ge=2)] = 6
    """M, the number of folds in each."""


class Ensembling(Splits):
    mu: Annotated[float, Field(ge=0)] = 1.0
    """The weight of the variance."""
    variance: Variant = "kl"
    """`kl` as in the authors' code, or `cross_entropy` as Eqs. 17-19 are printed."""
