"""Chooses the rows to train on when only a part of the data can be used.

Wrong labels and outliers are left out. Within each class the other rows are chosen by greedy
facility location (Mirzasoleiman et al. 2020): each pick is the row that most lowers the sum of
the distances from all rows to their nearest pick. In that sum a row counts by the chance that its
label is right. Hard rows count a little more as the budget grows, since typical rows teach most at
first and rows near a boundary later (Sorscher et al. 2022).
"""

import heapq
from collections.abc import Iterator
from numbers import Integral, Real

import numpy as np
import pandas as pd

from geld.base.arrays import Array, Floats, Integers, Mask
from geld.base.errors import GeldError
from geld.base.numeric.axes import leading_axes
from geld.base.numeric.neighbours import squared_norms
from geld.base.numeric.scaling import mean_and_scale
from geld.detect.outliers.space import flat_rows

_CELL = 1500
"""A larger class is cut into cells of at most this many rows, so that the time is linear."""
_CANDIDATES = 20
"""For each pick. A class with more rows is sampled, since the rest would hardly move a pick."""
_SCALE_ROWS = 10_000
"""The rows from which the features' means and deviations are taken."""
_MOST_DEVIATIONS = 8
"""Features are cut off there, so that a wild value or a rare category does not win a pick."""
LEAN = 2.0
"""A class's hardest row counts exp(LEAN x share**2) times as much as its easiest, where share is
the part of the rows that is kept: 1.08 times at 20%, and 1.6 at 50%. More lost accuracy."""


def count_of(size: object, n_rows: int) -> int:
    """The number of rows that `size` stands for: a whole number is a count, a fraction a share."""
    if isinstance(size, Integral) and not isinstance(size, bool) and 1 <= int(size) <= n_rows:
        return int(size)
    if isinstance(size, Real) and not isinstance(size, Integral) and 0 < float(size) <= 1:
        return max(round(float(size) * n_rows), 1)
    raise GeldError(
        f"--size is {size!r}. Give a count from 1 to {n_rows:,}, which is the number of scored "
        "rows, or a share such as 0.2."
    )


def select_scored(
    scores: pd.DataFrame, features: Array, strata: Integers, size: object
) -> Integers:
    """The positions in `scores` of the rows to train on, in ascending order.

    `features` and `strata` have a row for each scored row.
    """
    scored = np.flatnonzero(scores["geld"].notna())
    rows = scores.iloc[scored]
    chosen = select_rows(
        features,
        strata,
        count_of(size, len(scored)),
        difficulty=rows["geld"].to_numpy(float),
        unfit=(rows["flagged"] | rows["outlier"]).to_numpy(bool),
        doubt=rows["error_probability"].to_numpy(float),
    )
    return scored[chosen]


def select_rows(
    features: Array,
    strata: Integers,
    count: int,
    *,
    difficulty: Floats,
    unfit: Mask,
    doubt: Floats,
    lean: float = LEAN,
) -> Integers:
    """`count` rows in ascending order. `doubt` is each row's chance of a wrong label.

    `unfit` rows are taken only if the others are too few, and then the least doubtful first.
    """
    fit = np.flatnonzero(~unfit)
    if not features.size:
        raise GeldError("rows are chosen by their features, and these have none.")
    if count >= len(fit):
        return np.sort(np.lexsort((doubt, unfit))[:count])
    rng = np.random.default_rng(0)
    sample = flat_rows(features, np.sort(rng.permutation(fit)[:_SCALE_ROWS]))
    mean, scale = mean_and_scale(sample, np.arange(len(sample)))
    steepness = lean * (count / len(strata)) ** 2
    order = fit[np.argsort(strata[fit], kind="stable")]
    classes = np.split(order, np.flatnonzero(np.diff(strata[order])) + 1)
    chosen = []
    for rows, quota in zip(classes, share_out(count, list(map(len, classes))), strict=True):
        if not quota:
            continue
        rows = np.sort(rng.permutation(rows)[: max(_CANDIDATES * quota, _CELL)])
        points = (flat_rows(features, rows) - mean) / scale
        np.clip(points, -_MOST_DEVIATIONS, _MOST_DEVIATIONS, out=points)
        ranks = (np.argsort(np.argsort(difficulty[rows])) + 0.5) / len(rows)
        weights = (np.exp(steepness * ranks) * (1 - doubt[rows])).astype(np.float32)
        chosen.append(rows[_cover(points, weights, quota)])
    return np.sort(np.concatenate(chosen))


def share_out(count: int, sizes: list[int]) -> Integers:
    """Each part's number of picks: one each as far as they go, then in proportion to its size."""
    owners = np.repeat(np.arange(len(sizes)), sizes)
    earlier = np.concatenate([np.arange(size) for size in sizes])
    # Sainte-Laguë's rule, after a first round in which the largest part comes first.
    priority = np.where(earlier, (earlier + 0.5) / np.take(sizes, owners), -np.take(sizes, owners))
    winners = owners[np.argsort(priority, kind="stable")[:count]]
    return np.bincount(winners, minlength=len(sizes))


def _cover(points: Floats, weights: Floats, count: int) -> Integers:
    cells = list(_cells(points, np.arange(len(points))))
    quotas = share_out(count, list(map(len, cells)))
    pairs = zip(cells, quotas.tolist(), strict=True)
    return np.concatenate([cell[_greedy(points[cell], weights[cell], n)] for cell, n in pairs if n])


def _cells(points: Floats, rows: Integers) -> Iterator[Integers]:
    """Halves the rows along the direction in which they vary most, until the parts are small."""
    if len(rows) <= _CELL:
        yield rows
        return
    sample = points[rows[:: len(rows) // _CELL]]
    axis = leading_axes(sample - sample.mean(axis=0), 1)[:, 0]
    for half in np.array_split(rows[np.argsort(points[rows] @ axis)], 2):
        yield from _cells(points, half)


def _greedy(points: Floats, weights: Floats, count: int) -> list[int]:
    """Minoux's lazy greedy algorithm: a gain can only fall, so few need to be worked out again."""
    squares = squared_norms(points)
    distances = np.sqrt(np.maximum(squares[:, None] + squares - 2 * points @ points.T, 0))
    picks = [int((distances @ weights).argmin())]
    nearest = distances[picks[0]].copy()
    gains = np.maximum(nearest - distances, 0) @ weights
    queue = [(-gain, row) for row, gain in enumerate(gains.tolist()) if row != picks[0]]
    heapq.heapify(queue)
    while len(picks) < count:
        _, row = heapq.heappop(queue)
        gain = float(np.maximum(nearest - distances[row], 0) @ weights)
        if queue and gain < -queue[0][0]:
            heapq.heappush(queue, (-gain, row))
        else:
            picks.append(row)
            np.minimum(nearest, distances[row], out=nearest)
    return picks
