"""What the estimate of wrong labels starts from, and what it ends with."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self

import numpy as np

from geld.base.arrays import Array, Floats, Integers, Mask, at_labels, best_and_lead
from geld.core.ensemble import Means
from geld.detect.similarity import Similarity, UnlabelledRows

UNCHECKED, SET_ASIDE, OTHER_CLASS = -1, -2, -3
"""In place of a true class: nobody has settled the row; it was dropped, which says nothing of its
label; or it belongs to a class that the data does not have."""

_CELLS_A_SAMPLE, _FEWEST_ROWS_A_SAMPLE = 2**21, 2000


@dataclass(frozen=True)
class Evidence:
    """N rows to judge, followed in every matrix by T trusted rows that no model has trained on."""

    labels: Array
    """(N,) given labels."""
    trusted_labels: Array
    """(T,) verified labels. Empty without a trusted set."""
    means: Means
    groups: Integers | None = None
    """(N,) a number that copies share, and the rows of a group."""
    regions: Integers | None = None
    """(N,) a number that rows with similar features share."""
    similarity: Similarity | None = None
    """Among the N rows, if they have features. Checked rows teach through it."""
    unlabelled: UnlabelledRows | None = None
    """The input's rows that have features and no label, if there are any."""
    slices: Integers | None = None
    """(N,) the number of each row's slice from 1, or 0. None if there are no slices."""
    least_error: Floats | float = 0.0
    """(N,) the chance of a wrong label that a row's slice alone establishes."""

    @cached_property
    def weights(self) -> Floats:
        """What each row is worth: less in a group, as far as the rows of groups fare alike.

        This is Kish's design effect. Exact copies are worth one row together.
        """
        if self.groups is None:
            return np.ones(len(self.labels))
        own = np.exp(at_labels(self.held_out, self.labels))
        own -= own.mean()
        others = np.bincount(self.groups)[self.groups] - 1
        shared = own @ (np.bincount(self.groups, own)[self.groups] - own)
        likeness = np.clip((shared + 1e-12) / (others @ own**2 + 1e-12), 0, 1)
        weights: Floats = 1 / (1 + others * likeness)
        return weights

    @cached_property
    def class_sizes(self) -> Floats:
        return np.bincount(self.labels, self.weights, self.held_out.shape[1]).astype(float)

    @property
    def predicted(self) -> Integers:
        """(N,) the class that the held-out models find likeliest."""
        return self._best_and_lead[0]

    @property
    def lead(self) -> Floats:
        """(N,) the log-odds of that class against the second likeliest."""
        return self._best_and_lead[1]

    @cached_property
    def _best_and_lead(self) -> tuple[Integers, Floats]:
        return best_and_lead(self.held_out)

    @property
    def held_out(self) -> Floats:
        """(N, C) mean log-probabilities from the models that did not see each row."""
        return self.means.out_of_fold[: len(self.labels)]

    def random_rows(self, most: int) -> Integers:
        """So many rows in random order, and always the same ones. Wide rows are fewer."""
        n_rows, width = self.held_out.shape
        count = min(n_rows, most, max(_CELLS_A_SAMPLE // width, _FEWEST_ROWS_A_SAMPLE))
        return np.random.default_rng(0).choice(n_rows, count, replace=False)

    @classmethod
    def of(cls, labels: Integers, n_rows: int, means: Means) -> Self:
        """From the labels of all rows, of which those after the first `n_rows` are trusted."""
        return cls(labels[:n_rows], labels[n_rows:], means)


def error_chance(posterior: Floats, labels: Integers) -> Floats:
    """The probability that each label is wrong, from the (N, C) ones of the true classes."""
    chance: Floats = np.subtract(1, at_labels(posterior, labels), dtype=np.float64)
    return chance.clip(0, 1, out=chance)


@dataclass(frozen=True)
class Checks:
    """What people have said of the N rows."""

    truth: Integers
    """Each row's true class, or one of the three values above."""
    order: Integers
    """Each row's place in the audit, from 1."""

    @property
    def answered(self) -> Mask:
        """The rows of which it is known whether their label is right."""
        return np.asarray((self.truth != UNCHECKED) & (self.truth != SET_ASIDE))

    @property
    def unchecked(self) -> Mask:
        return np.asarray(self.truth == UNCHECKED)


@dataclass(frozen=True)
class Verdict:
    """What is concluded of N labels from the models, the labels and the checks together."""

    error_probability: Floats
    """(N,) chance that each given label is wrong."""
    flagged: Mask
    suggested: Array
    """(N,) the likeliest other label where a row is flagged, and its likeliest label elsewhere."""
    best: Array
    """(N,) the label to train on: a person's answer, a change that is safe, or the given label."""
    best_probability: Floats
    uncertainty: Floats
    """(N,) the chance that the likeliest label is not the true one."""
    outlook: dict[str, Any]
    """The summary's `best_labels`."""
    noise_rate: float
    """As an audit measures it. Without one, the errors that the labels alone give away."""
    interval: tuple[float, float] | None
    """The 95% interval of `noise_rate`. Only an audit gives one."""
    audited: int
    """The number of answers that the interval rests on."""
    transition: Floats = field(default_factory=lambda: np.eye(0))
    """For classes, the (C, C) chance of each given label (column) for each true class (row)."""


@dataclass(frozen=True)
class Judgement:
    """What the error model of any target says of the N rows."""

    verdict: Verdict
    warnings: list[str]
    columns: dict[str, Any] = field(default_factory=dict)
    """The scores' columns that only this target has."""
    facts: dict[str, Any] = field(default_factory=dict)
    """The summary's entries that only this target has."""
