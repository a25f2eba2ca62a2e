"""Which labels a model disputes, and how often it would dispute such rows by chance."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from geld.base.arrays import Array, Floats, Integers, Mask, best_and_lead
from geld.core.targets.base import Target
from geld.core.targets.multilabel.target import MultilabelTarget
from geld.core.targets.regression.target import RegressionTarget

FAR_OFF = 3.0
"""A number is disputed if it is this many robust standard deviations from its prediction."""
_UNLIKELY_TAG = 0.3
"""A set of tags is disputed if the presence or absence of one tag has less than this chance."""
_LEVELS = 10
_ROWS_A_LEVEL = 40
_PRIOR_DISPUTES = 3


@dataclass(frozen=True)
class Disputes:
    """Each array has a value for each row, from predictions that did not see its label."""

    disputed: Mask
    confidence: Floats
    """Rises with how sure the prediction is."""
    predicted: Integers
    """The predicted class, the likeliest tag, or the decile of the predicted number."""
    given: Integers
    """The stratum of the given label."""
    has_classes: bool = True
    """False if the labels are numbers."""

    @classmethod
    def of_means(cls, target: Target, labels: Array, held_out: Floats) -> Self:
        """From the mean held-out predictions of the fold models."""
        if isinstance(target, RegressionTarget):
            expected, spread = target.expected(held_out)
            scale = target.scale
            given, predicted = scale.apply(labels), scale.apply(expected)
            disputed = np.abs(given - predicted) > FAR_OFF * robust_deviation(given - predicted)
            confidence = -spread * scale.slope(expected)
            return cls(disputed, confidence, _levels(predicted), _levels(given), has_classes=False)
        if isinstance(target, MultilabelTarget):
            return cls._of_tags(target, labels, np.exp(-np.logaddexp(0, -target.logits(held_out))))
        return cls._of_classes(labels, held_out)

    @classmethod
    def of_vectors(cls, target: Target, labels: Array, predicted: Floats) -> Self:
        """From predictions of `target.vectors(labels)`."""
        if isinstance(target, RegressionTarget):
            disputed = far_off(target, labels, predicted, FAR_OFF)
            return cls(
                disputed,
                np.zeros(len(labels)),
                _levels(predicted[:, 0]),
                _levels(labels),
                has_classes=False,
            )
        if isinstance(target, MultilabelTarget):
            return cls._of_tags(target, labels, predicted.clip(0, 1))
        return cls._of_classes(labels, predicted)

    @classmethod
    def _of_classes(cls, labels: Integers, scores: Floats) -> Self:
        predicted, lead = best_and_lead(scores)
        return cls(predicted != labels, lead, predicted, np.asarray(labels))

    @classmethod
    def _of_tags(cls, target: Target, marks: Mask, chances: Floats) -> Self:
        disputed = np.where(marks, chances, 1 - chances).min(axis=1) < _UNLIKELY_TAG
        doubts = np.minimum(chances, 1 - chances)
        expected = np.where(doubts < _UNLIKELY_TAG, doubts, 0).sum(axis=1)
        return cls(disputed, -expected, chances.argmax(axis=1), target.strata(marks))

    def take(self, rows: Integers | Mask) -> Self:
        return type(self)(
            self.disputed[rows],
            self.confidence[rows],
            self.predicted[rows],
            self.given[rows],
            self.has_classes,
        )

    @cached_property
    def chance_by_prediction(self) -> Floats:
        """The rate of disputes among rows with the same prediction, made as confidently.

        Hard rows are disputed more often than easy ones even if all labels are right. Only
        disputes beyond this rate count against a slice.
        """
        return self._chance_by(self.predicted)

    @cached_property
    def chance_by_label(self) -> Floats:
        """The same among rows with the same given label."""
        return self._chance_by(self.given)

    @cached_property
    def _confidence_levels(self) -> Integers:
        return _levels(self.confidence)

    def _chance_by(self, strata: Integers) -> Floats:
        """Fits odds that are the product of a factor for the stratum and one for the confidence."""
        cells, n_cells = strata * _LEVELS + self._confidence_levels, (strata.max() + 1) * _LEVELS
        sizes = np.bincount(cells, minlength=n_cells).reshape(-1, _LEVELS)
        disputes = np.bincount(cells[self.disputed], minlength=n_cells).reshape(-1, _LEVELS)
        overall = (disputes.sum() + 0.5) / (len(cells) + 1)
        rates = (disputes.sum(axis=0) + overall) / (sizes.sum(axis=0) + 1)
        odds = np.tile(rates / (1 - rates), (len(sizes), 1))
        seen = disputes.sum(axis=1, keepdims=True) + _PRIOR_DISPUTES
        for _ in range(12):  # Scales each stratum's odds until they give its number of disputes.
            expected = (sizes * odds / (1 + odds)).sum(axis=1, keepdims=True)
            odds *= seen / (expected + _PRIOR_DISPUTES)
        chances: Floats = (odds / (1 + odds)).take(cells)
        return chances


def far_off(target: RegressionTarget, labels: Floats, predicted: Floats, deviations: float) -> Mask:
    """The labels that are so many robust deviations from predictions of `target.vectors`."""
    clipped = (target.vectors(labels) - predicted)[:, 0]
    middle = np.median(clipped)  # Wild labels on one side shift all predictions of a mean.
    usual = robust_deviation(clipped - middle)
    errors = np.abs(target.scale.apply(labels) - predicted[:, 0] - middle)
    # The vectors are clipped, so a prediction near their end may be right about any number beyond.
    found: Mask = (errors > deviations * usual) & (np.abs(clipped - middle) > usual)
    return found


def robust_deviation(errors: Floats) -> float:
    """The standard deviation of normal errors around zero, which wild ones hardly change."""
    sizes = np.abs(errors)
    # Where most labels are predicted exactly, as in counts that are mostly zero, the median is 0.
    return float(max(np.median(sizes) / 0.6745, np.quantile(sizes, 0.6) / 0.8416, 1e-6))


def _levels(values: Floats) -> Integers:
    """Numbers from 0 for parts of about equal size, from the lowest values to the highest."""
    count = int(np.clip(len(values) // _ROWS_A_LEVEL, 2, _LEVELS))
    levels = np.zeros(len(values), dtype=np.int8)
    # Both the sort and these comparisons are quicker than NumPy's partition and binary search.
    for cut in np.quantile(np.sort(values), np.arange(1, count) / count):
        levels += values > cut
    return levels.astype(np.intp)
