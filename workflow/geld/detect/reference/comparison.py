"""A batch of new rows, judged by a reference alone: row by row, and as a whole."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from geld.base.arrays import Array, Floats, Integers, Mask
from geld.base.numeric.scaling import flat
from geld.detect.outliers.search import OutlierModel, Outliers, fit_outlier_model
from geld.detect.outliers.space import flat_rows

FALSE_ALARMS = 0.01
"""At most this share of the batches that are drawn like the reference are called unlike it. And
about this share of their rows are called outliers if every label is wrong."""
_FEWEST_FOR_A_LIMIT, _LEAST_LIMIT = 200, 1.25
_MOST_DISTANCES = 100_000
_MOST_ROWS, _MOST_FEATURES = 4096, 512
_ROUNDING = 1e-3
"""Equal rows can be this far apart in single precision."""
_LEAST_GAP = 0.1
"""The least gap between two distribution functions that counts. In a large batch even a harmless
gap would be significant."""
_LEAST_EXCESS, _LEAST_RATIO = 0.01, 1.25
"""The least excess that counts in the share of rows that lie far out, and the least ratio."""


@dataclass(frozen=True)
class Shift:
    """The evidence that a batch was not drawn like the reference."""

    p_value: float
    reason: str
    """The strongest sign, as a clause. It means nothing unless the batch is unlike."""

    @property
    def unlike(self) -> bool:
        return self.p_value <= FALSE_ALARMS


@dataclass(frozen=True)
class Reference:
    """All that is kept of the reference: some megabytes, whatever its size."""

    outlier_model: OutlierModel
    distances: Floats
    """The distances of some of its rows from their nearest landmarks."""
    compared: Integers
    """The features whose values are compared."""
    values: Floats
    """For each of those features, the sorted values of some of its rows."""

    @classmethod
    def fit(
        cls,
        features: Array,
        vectors: Floats | None = None,
        loss: Floats | None = None,
        groups: Integers | None = None,
        learnt: Mask | None = None,
    ) -> Self:
        """Fits on the reference's rows. The first four arguments are those of `find_outliers`.

        `learnt` marks the features that were fitted to these very rows, such as a text's topics.
        Any new rows have other values in them, so they count only towards distances.
        """
        found, nearest = fit_outlier_model(features, vectors, loss, groups)
        distances = nearest.distance
        if found.landmarks.space.axes is not None:  # They suit their own rows better than new ones.
            distances = np.delete(distances, found.landmarks.sample)
        # No group of outliers shows in the reference's labels, so distance must count for more.
        if len(distances) >= _FEWEST_FOR_A_LIMIT:
            limit = np.quantile(found.ruler(distances), 1 - FALSE_ALARMS, method="higher")
            found = replace(found, remote=float(np.clip(limit, _LEAST_LIMIT, found.remote)))
        fixed = np.arange(flat(features[:1]).size) if learnt is None else np.flatnonzero(~learnt)
        compared = fixed[_some(len(fixed), _MOST_FEATURES)]
        distances = distances[_some(len(distances), _MOST_DISTANCES)]
        return cls(found, distances, compared, _values(features, compared))

    def judge(self, features: Array, loss: Floats | None = None) -> tuple[Outliers, Shift]:
        """`loss` is that of the batch's labels under the reference's models, on the same scale."""
        nearest = self.outlier_model.landmarks.search(features)
        signs = (
            _further_out(self.distances, nearest.distance),
            _other_values(self.values, _values(features, self.compared)),
        )
        strongest = min(signs, key=lambda sign: sign.p_value)
        shift = Shift(min(len(signs) * strongest.p_value, 1), strongest.reason)
        return self.outlier_model.judge(nearest, loss), shift


def _some(count: int, most: int) -> Integers:
    return np.sort(np.random.default_rng(1).choice(count, min(count, most), replace=False))


def _values(features: Array, kept: Integers) -> Floats:
    return np.sort(flat_rows(features, _some(len(features), _MOST_ROWS)).T[kept], axis=1)


def _further_out(known: Floats, new: Floats) -> Shift:
    """Fisher's exact test of who holds the furthest 1, 4, 16 ... rows of both sets."""
    from scipy.stats import hypergeom

    both = np.sort(np.concatenate([known, new]))
    ranks = len(both) // 2 // 4 ** np.arange(int(np.log(len(both) // 2) / np.log(4)) + 1)
    limits = both[-np.maximum(ranks, 1)] - _ROUNDING
    of_known, of_new = (len(each) - np.sort(each).searchsorted(limits) for each in (known, new))
    usual, share = of_known / len(known), of_new / len(new)
    chances = hypergeom.sf(of_new - 1, len(both), len(new), of_known + of_new)
    chances[share < _LEAST_RATIO * usual + _LEAST_EXCESS] = 1
    best = chances.argmin()
    reason = (
        f"{share[best]:.1%} of its rows lie as far from the reference's rows as only "
        f"{usual[best]:.1%} of those do"
    )
    return Shift(float(len(limits) * chances[best]), reason)


def _other_values(known: Floats, new: Floats) -> Shift:
    """The Kolmogorov-Smirnov test of each feature, by its exponential bound."""
    gaps = np.array([_gap(*pair) for pair in zip(known, new, strict=True)])
    size = 1 / (1 / known.shape[1] + 1 / new.shape[1])
    widest = float(gaps.max(initial=0))
    chance = 2 * len(gaps) * np.exp(-2 * size * widest**2) if widest >= _LEAST_GAP else 1
    reason = f"in one feature, at least {widest:.0%} of its rows have moved to other values"
    return Shift(float(chance), reason)


def _gap(first: Floats, second: Floats) -> float:
    above = first.searchsorted(second, "right") / len(first)
    below = first.searchsorted(second, "left") / len(first)
    after, before = (second.searchsorted(second, side) / len(second) for side in ("right", "left"))
    return float(max((after - above).max(), (below - before).max()))
