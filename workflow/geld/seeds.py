"""Random streams that depend on what is drawn, never on job order or entry point."""

import zlib

import numpy as np


def generator(
    seed: int, trial: int, stage: str, repeat: int = 0, fold: int = 0
) -> np.random.Generator:
    """An independent stream for each (seed, trial, stage, k, m)."""
    key = (trial, zlib.crc32(stage.encode()), repeat, fold)
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=key))
