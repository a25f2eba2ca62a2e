"""The Loss baseline of section 6.1."""

from typing import Literal

from geld.base.arrays import Floats, Integers
from geld.paper.methods.base import Record
from geld.paper.methods.plain_run import PlainRunBaseline


class Loss(PlainRunBaseline):
    """Each sample's loss at the epoch with the best validation accuracy."""

    kind: Literal["loss"] = "loss"

    published_name = "Loss"

    def score(self, record: Record, labels: Integers) -> Floats:
        losses: Floats = record["losses"][int(record["best_epoch"]) - 1]
        return losses
