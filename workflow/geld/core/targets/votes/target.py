"""The target of data that several people have labelled. A label is the majority's class."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from geld.base.arrays import Array, Floats, Mask, at_labels
from geld.core.targets.base import Cells, Reading, Target, Written
from geld.core.targets.classification.target import ClassificationTarget
from geld.core.targets.votes.copying import counted_once, find_copiers
from geld.core.targets.votes.dawid_skene import DawidSkene

if TYPE_CHECKING:
    import pandas as pd

_LEAST_WEIGHT = 0.02


@dataclass(frozen=True)
class VotesTarget(ClassificationTarget):
    """Models learn the majority's class, and learn less from a row whose votes leave it unsure."""

    annotators: Array
    ballots: DawidSkene
    sureness: Floats
    """The chance, by the votes alone, that each row's label is right."""

    task = "votes"
    several_columns = several_lines = True
    judges_batches = False

    @property
    def weights(self) -> Floats:
        return np.square(self.sureness) + _LEAST_WEIGHT

    def state(self) -> dict[str, Array]:
        ballots = self.ballots
        votes = np.array([ballots.rows, ballots.annotators, ballots.classes])
        return {"annotators": self.annotators, "votes": votes, "sureness": self.sureness}

    @classmethod
    def restored(cls, names: Array, state: Mapping[str, Array]) -> Self:
        rows, annotators, classes = state["votes"]
        ballots = DawidSkene(rows, annotators, classes, len(state["sureness"]), len(names))
        return cls(names, state["annotators"], ballots, state["sureness"])

    @staticmethod
    def read(
        columns: "pd.DataFrame", missing: Sequence[str], names: dict[str, str] | None
    ) -> Reading:
        from geld.core.targets.votes.cells import read_votes

        return read_votes(columns, missing, names)

    @classmethod
    def parse(cls, reading: Reading, usable: Mask) -> tuple[Self, Array]:
        from geld.core.targets.classification.names import find_classes, positions_among
        from geld.core.targets.votes.cells import counted

        votes = reading.detail[usable[reading.detail["row"]]]
        names, codes = find_classes(votes["vote"])
        annotators, ballots = counted(votes, names, codes)
        labels = positions_among(names, reading.cells[usable], "given")
        consensus = counted_once(ballots, find_copiers(ballots)).consensus()
        return cls(names, annotators, ballots, at_labels(consensus, labels)), labels

    @staticmethod
    def corrected(written: Written, corrections: Mapping[int, str]) -> Cells:
        from geld.core.targets.votes.edits import vote_edits

        return vote_edits(written, corrections)

    @staticmethod
    def votes_in(reading: Reading) -> "pd.DataFrame | None":
        votes: pd.DataFrame = reading.detail
        return votes

    def widened(self, names: list[str], labels: Array) -> tuple[Self, Array]:
        return Target.widened(self, names, labels)

    def describe(self, held_out_means: Floats, labels: Array) -> dict[str, Any]:
        found = super().describe(held_out_means, labels)
        votes = f", with {len(self.ballots.rows):,} votes by {len(self.annotators):,} annotators"
        return found | {"labels": found["labels"] + votes}
