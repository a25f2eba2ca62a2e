"""Forgetting events (Toneva et al. 2019)."""

from typing import Literal

import numpy as np

from geld.base.arrays import Floats, Integers
from geld.paper.methods.base import Record
from geld.paper.methods.plain_run import PlainRunBaseline


class Forgetting(PlainRunBaseline):
    """How often a sample turns from right to wrong. If it is never right, the number of epochs."""

    kind: Literal["forgetting"] = "forgetting"

    published_name = "Forgetting"

    def score(self, record: Record, labels: Integers) -> Floats:
        right = record["margins"] > 0
        events = (right[:-1] & ~right[1:]).sum(axis=0)
        return np.where(right.any(axis=0), events, len(right)).astype(np.float64)
