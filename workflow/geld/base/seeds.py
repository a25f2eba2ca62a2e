"""Random streams that depend on what is drawn, never on job order or entry point."""

import zlib
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Seeds:
    seed: int
    trial: int = 1

    def generator(self, stage: str, k: int = 0, m: int = 0) -> np.random.Generator:
        """An independent stream for each (seed, trial, stage, k, m)."""
        key = (self.trial, zlib.crc32(stage.encode()), k, m)
        return np.random.default_rng(np.random.SeedSequence(self.seed, spawn_key=key))
