"""Ground truth. Only noise injection and evaluation may import this module."""

from dataclasses import dataclass
from typing import Self

from geld.base.arrays import Floats, Integers, Mask
from geld.base.files import StrPath, load_arrays, save_arrays


@dataclass(frozen=True)
class Truth:
    labels: Integers
    """The labels of the source, before any noise."""
    corrupted: Mask
    """The samples that a detector should find."""
    positions: Integers
    """Where each sample stands in its source, which finds its human label in a subset too."""
    uncertainty: Floats | None = None
    """How much people disagree on each sample, if their votes are known."""
    given: Integers | None = None
    """The labels that the source came with, if it has true ones beside them."""

    def save(self, path: StrPath) -> None:
        save_arrays(path, {name: each for name, each in vars(self).items() if each is not None})

    @classmethod
    def load(cls, path: StrPath) -> Self:
        return cls(**load_arrays(path))
