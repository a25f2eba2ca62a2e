"""Views: sets of rows that are far nearer to each other than to anything else.

Flips, crops and shifts of one image are such a set. They lie too far apart for the radius of a near
copy, yet a model that has learnt one of them repeats its label for the others, right or wrong.

Each row's neighbours are sorted by distance, and those before a clear gap are its candidates. Two
rows that are each other's candidates are views of one thing.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from geld.base.arrays import Array, Floats, Integers, Mask
from geld.base.numeric.neighbour_graph import MOST_EXACT
from geld.base.numeric.neighbours import NearestRows
from geld.data.duplicates.alignment import aligned_distances
from geld.data.duplicates.numbering import components
from geld.data.duplicates.points import Points
from geld.data.duplicates.tight_classes import SHARE_OF_CLASS

MOST_VIEWS = 56
"""Of one thing. A larger set is taken for a cluster of different samples."""
_FEWEST_ROWS = 40
_GAP, _ALIGNED_GAP = 1.15, 1.5
"""The least ratio of the distances after and before a gap, among vectors and aligned images."""
_CHANCES = (0.1, 0.03, 0.01, 0.003, 0.001)
"""A gap must also be this unlikely among evenly spread rows, which takes more in few dimensions.
The first is used at which chance explains at most `_FALSE_SHARE` of the gaps, or else the last."""
_FALSE_SHARE = 0.2
_LEAST_SHARE, _LEAST_SHARE_OF_FEW = 0.15, 0.05
"""Views count if this share of the rows have any. Large sets that nobody augmented have some too:
8% of CIFAR-10's images have a gap. Those are too few to be worth the search."""
_PROBES = 200
_SLIPS = 0.02
"""Views inherit one label. This share of their pairs may disagree all the same."""


class Views(NamedTuple):
    """Both have a number for each row."""

    sets: Integers
    """Shared by the rows that a gap sets apart. These are reported as copies."""
    together: Integers
    """Shared also by rows that are only likely to be views. These stay in one fold."""


@dataclass(frozen=True)
class ViewSearch:
    points: Points
    """One for each set of near copies, whose own distances would blur the gaps."""
    labels: Integers
    """A class or stratum for each point, and -1 where it is not known."""
    sketches: Array | None = None
    """Of each point, if they are images."""

    def find(self, *, natural_clumps: bool) -> Views | None:
        """The views, or None if too few points have any.

        Tables and texts have `natural_clumps`, such as the rows with zeros in the same columns.
        There the labels, too, must show that the sets are views.
        """
        if len(self.points) < _FEWEST_ROWS:
            return None
        is_cheap = len(self.points) <= MOST_EXACT and not natural_clumps
        least_share = _LEAST_SHARE_OF_FEW if is_cheap else _LEAST_SHARE
        # Most data have no views, and a few rows show that at a small part of the cost.
        probes = np.random.default_rng(0).permutation(len(self.points))[:_PROBES]
        nearest = self.points.nearest_to(probes)
        gaps = _least_gaps(_distances(nearest), self._most_candidates(probes, nearest.rows))
        found = self._candidates(probes, nearest, gaps)
        if (np.hstack(found) >= 0).any(axis=1).mean() < least_share:
            return None
        if natural_clumps and self._are_clusters(probes, nearest.rows, found[0] >= 0, strict=True):
            return None
        everything = np.arange(len(self.points))
        candidates = self._candidates(everything, self.points.graph, gaps)
        sets = components(len(everything), np.hstack([_mutual(each) for each in candidates]))
        in_set = np.bincount(sets)[sets] > 1
        neighbours = self.points.graph.rows
        inside = sets[neighbours] == sets[:, None]
        are_clusters = self._are_clusters(everything, neighbours, inside, strict=natural_clumps)
        if in_set.mean() < least_share or are_clusters:
            return None
        return Views(sets, self._with_likely_views(sets, in_set))

    def _candidates(self, rows: Integers, nearest: NearestRows, gaps: Floats) -> list[Integers]:
        """For each measure of distance, the neighbours before each row's last gap, and then -1."""
        most = self._most_candidates(rows, nearest.rows)
        found = [np.where(_before_gap(_distances(nearest), gaps, most), nearest.rows, -1)]
        if self.sketches is not None:
            aligned = aligned_distances(self.sketches, rows, nearest.rows)
            order = np.argsort(aligned, axis=1, kind="stable")
            neighbours = np.take_along_axis(nearest.rows, order, axis=1)
            before = _before_gap(np.sort(aligned, axis=1), _ALIGNED_GAP, most)
            found.append(np.where(before, neighbours, -1))
        return found

    def _most_candidates(self, rows: Integers, neighbours: Integers) -> Integers:
        """A gap that comes after much of a row's class is the edge of that class."""
        labels = self.labels[np.column_stack([rows, neighbours])]
        nearest_known = labels[np.arange(len(rows)), (labels >= 0).argmax(axis=1)]
        class_sizes = np.bincount(self.labels + 1)[nearest_known + 1]
        largest = min(MOST_VIEWS, 7 * neighbours.shape[1] // 8)
        sizes: Integers = np.minimum((SHARE_OF_CLASS * class_sizes).astype(int), largest)
        return sizes - 1

    def _are_clusters(
        self, rows: Integers, neighbours: Integers, inside: Mask, *, strict: bool
    ) -> bool:
        """Whether the sets are clusters of different samples, which were labelled one by one.

        They are views if a row's label hardly ever differs from that of its nearest neighbour
        `inside` its set. Otherwise they are clusters if the models could not do without them, since
        the rows outside say much less about a label. A `strict` search also takes them for clusters
        unless labels differ far less often inside than outside.
        """
        labels, theirs = self.labels[rows], self.labels[neighbours]
        known = (theirs >= 0) & ((labels >= 0) & inside.any(axis=1))[:, None]

        def disagreement(among: Mask) -> float:
            nearest = theirs[np.arange(len(rows)), among.argmax(axis=1)]
            differs = (nearest != labels)[among.any(axis=1)]
            return float(differs.mean()) if len(differs) else 0.0

        within, outside = disagreement(known & inside), disagreement(known & ~inside)
        if within <= _SLIPS:
            return False
        if strict and within > outside / 4:
            return True
        counts = np.bincount(labels[labels >= 0])
        by_chance = 1 - np.square(counts / counts.sum()).sum()
        return bool(by_chance - outside < (by_chance - within) / 2)

    def _with_likely_views(self, sets: Integers, in_set: Mask) -> Integers:
        """Joins each row to the nearest with its label, if unrelated rows are seldom as near.

        Strong crops leave no gap, but one that is missed keeps a wrong label hidden, whereas an
        unrelated row in the same fold costs little. The first row outside each set shows how near
        unrelated rows come. No more rows are joined than the sets have.
        """
        neighbours, squares = self.points.graph
        relative = squares / np.maximum(squares[:, -1:], 1e-20)
        outside = sets[neighbours] != sets[:, None]
        unrelated = np.median(np.where(outside, relative, 1).min(axis=1)[in_set])
        likely = (relative < unrelated) & (self.labels[neighbours] == self.labels[:, None])
        rows = np.flatnonzero(likely.any(axis=1) & (self.labels >= 0))
        ranks = likely[rows].argmax(axis=1)
        new = np.flatnonzero(outside[rows, ranks])
        new = new[np.argsort(relative[rows[new], ranks[new]], kind="stable")[: in_set.sum()]]
        links = np.stack([rows[new], neighbours[rows[new], ranks[new]]])
        return components(len(sets), sets[links])[sets]


def _distances(nearest: NearestRows) -> Floats:
    return np.sqrt(np.maximum(nearest.squared_distances, 1e-20))


def _least_gaps(distances: Floats, most: Integers) -> Floats:
    """The ratio that counts as a gap after the first neighbour, the second, and so on.

    Among evenly spread rows in d dimensions, the distance grows by more than t after the m-th
    neighbour with a probability of t ** -(m d).
    """
    ranks = np.arange(1, distances.shape[1])
    exponents = ranks * _dimension(distances, most)
    for chance in _CHANCES:
        gaps: Floats = np.maximum(chance ** (-1 / exponents), _GAP)
        found = _before_gap(distances, gaps, most)[:, 0].mean()
        if (gaps**-exponents).sum() <= _FALSE_SHARE * found:
            break
    return gaps


def _dimension(distances: Floats, most: Integers) -> float:
    """The intrinsic dimension, from how fast distances grow with the neighbour's rank.

    Of two estimates it takes the lower, which asks for wider gaps. The outer neighbours give too
    high a one if they lie in another tight class, and the inner ones if they are views.
    """
    count = distances.shape[1]
    inner, ranks = 2 * count // 3, np.arange(1, count)
    outer = np.median(np.log(distances[:, -1] / distances[:, inner - 1])) / np.log(count / inner)
    # Each of these is exponentially distributed, with a mean of one over the dimension.
    steps = (ranks * np.diff(np.log(distances), axis=1))[ranks <= np.maximum(most, 1)[:, None] + 2]
    return 1 / max(float(outer), float(np.median(steps) / np.log(2)), 1e-3)


def _before_gap(distances: Floats, gaps: Floats | float, most: Integers) -> Mask:
    """Which neighbours come before a gap that follows at most `most` of them.

    The last such gap counts, since a flip may be much nearer than a crop of the same image.
    """
    is_gap = np.zeros(distances.shape, dtype=bool)
    is_gap[:, :-1] = distances[:, 1:] > gaps * distances[:, :-1]
    is_gap &= np.arange(distances.shape[1]) < most[:, None]
    return np.logical_or.accumulate(is_gap[:, ::-1], axis=1)[:, ::-1]


def _mutual(candidates: Integers) -> Integers:
    """(2, pairs): the rows that are among each other's candidates."""
    rows, ranks = np.nonzero(candidates >= 0)
    low, high = np.sort([rows, candidates[rows, ranks]], axis=0)
    pairs, counts = np.unique(low * len(candidates) + high, return_counts=True)
    return np.stack(np.divmod(pairs[counts > 1], len(candidates)))
