"""The small data set that comes with scikit-learn, and so needs no download."""

from typing import Literal

import numpy as np

from geld.base.files import StrPath
from geld.core.folds import assign_folds
from geld.paper.datasets.base import ArrayDataset, Part, Source


class Digits(ArrayDataset):
    """scikit-learn's 1,797 handwritten digits of 8 x 8 pixels. A fixed sixth is for validation."""

    kind: Literal["digits"] = "digits"

    def read(self, files: list[StrPath]) -> Source:
        from sklearn.datasets import load_digits

        digits = load_digits()
        images = np.rint(digits.images[..., None] * (255 / 16)).astype(np.uint8)
        aside = assign_folds(digits.target, 6, np.random.default_rng(0)) == 0
        train, validation = (
            Part(digits.target[rows], images[rows].__getitem__) for rows in (~aside, aside)
        )
        return Source(train, validation, ids=np.flatnonzero(~aside))
