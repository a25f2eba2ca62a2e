"""Dataset Cartography (Swayamdipta et al. 2020)."""

from typing import Literal

import numpy as np

from geld.base.arrays import Floats, Integers
from geld.paper.methods.base import Record
from geld.paper.methods.plain_run import PlainRunBaseline


class Cartography(PlainRunBaseline):
    """The mean or the deviation, over the epochs, of the label's probability."""

    kind: Literal["cartography"] = "cartography"
    region: Literal["hard", "ambiguous"] = "hard"
    """`hard` scores one minus the mean, and `ambiguous` the deviation."""

    published_name = "Cartography"

    def score(self, record: Record, labels: Integers) -> Floats:
        given = np.exp(-record["losses"], dtype=np.float64)
        scores: Floats = 1 - given.mean(axis=0) if self.region == "hard" else given.std(axis=0)
        return scores
