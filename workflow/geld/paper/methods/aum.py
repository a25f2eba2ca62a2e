"""The area under the margin (Pleiss et al. 2020)."""

from typing import Literal

import numpy as np

from geld.base.arrays import Floats, Integers
from geld.base.settings import Count
from geld.paper.methods.base import Record
from geld.paper.methods.plain_run import PlainRunBaseline


class Aum(PlainRunBaseline):
    """Minus the mean lead of the label's logit over the largest other."""

    kind: Literal["aum"] = "aum"
    first_epochs: Count | None = None
    """Use only these. Its authors stop before the rate first falls. By default all."""

    published_name = "AUM"

    def score(self, record: Record, labels: Integers) -> Floats:
        area: Floats = record["margins"][: self.first_epochs].mean(axis=0, dtype=np.float64)
        return -area
