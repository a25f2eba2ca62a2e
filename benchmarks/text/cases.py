"""Two sets of texts with real wrong labels, and one with made-up ones."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from geld.base.arrays import Array, Integers, Mask

CASES = {
    "banking77-10": ("banking77", 0.1),
    "banking77-20": ("banking77", 0.2),
    "ag-news": ("noisy-ag-news", None),
    "yoruba": ("yoruba-news", None),
}
"""The file of each, and its rate of symmetric noise if it has no wrong labels of its own."""


@dataclass(frozen=True)
class Case:
    texts: list[str]
    classes: Array
    labels: Integers
    true: Integers
    test_texts: list[str]
    test_labels: Integers

    @property
    def wrong(self) -> Mask:
        return self.labels != self.true


def load(folder: Path, name: str, seed: int) -> Case:
    stem, rate = CASES[name]
    train, test = (pd.read_parquet(folder / f"text/{stem}{part}.parquet") for part in ("", "-test"))
    true, classes = pd.factorize(train["true_label"], sort=True)
    if rate is None:
        labels = classes.get_indexer(train["label"])
    else:
        rng = np.random.default_rng(seed)
        flipped = rng.random(len(true)) < rate
        labels = (true + flipped * rng.integers(1, len(classes), len(true))) % len(classes)
    tested = (test["text"].tolist(), classes.get_indexer(test["true_label"]))
    return Case(train["text"].tolist(), classes.to_numpy(), labels, true, *tested)
