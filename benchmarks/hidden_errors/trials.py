"""A trial has the same labels twice: without and with whatever may hide their errors."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from benchmarks.sets import DataSet

from geld.base.arrays import Mask


@dataclass(frozen=True)
class Trial:
    plain: DataSet
    hidden: DataSet
    planted_slice: Mask | None = None
    """The rows that the first slice should hold. None if the errors lie in no slice."""
    groups: Any = None
    """The groups that the plain run is told, and that the other has to find."""


Plant = Callable[[DataSet, np.random.Generator], Trial | None]
"""Plants one kind in a data set. It gives None for data to which the kind does not apply."""


def as_frame(data: DataSet) -> pd.DataFrame:
    """The features in a form to which columns can be added."""
    if data.kind == "table":
        return data.features
    return pd.DataFrame({"text" if data.kind == "text" else "embedding": list(data.features)})
