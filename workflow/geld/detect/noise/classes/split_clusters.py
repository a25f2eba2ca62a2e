"""Regions of similar rows whose labels are split, where the models side with the larger part."""

from dataclasses import dataclass

import numpy as np

from geld.base.arrays import Floats, Integers, Mask
from geld.detect.evidence import Evidence

_FEWEST_ROWS = 15
_LEAST_SPLIT = 0.2
"""The share of a region's rows of two labels that the models take for the other of the two."""
_LEAST_RATIO = 6
"""The ratio of that share to the one in other regions."""
_LEAST_MIXED = 0.6
"""The share of their rows that the models cannot sort. On a mere boundary they sort more."""
_MOST_OF_A_CLASS = 0.4
"""If the split regions have more rows than this share of a class, it is the class that is noisy."""
_BY_CHANCE = 0.01


@dataclass(frozen=True)
class SplitCluster:
    """Similar rows that are split between two labels."""

    rows: Integers
    """The rows that have one of the two labels, the most evenly disputed first."""
    classes: tuple[int, int]
    """The more frequent label there, and the other."""


def find_split_clusters(evidence: Evidence, posterior: Floats) -> list[SplitCluster]:
    """One for each pair of classes that has such regions, the largest first. `posterior` is the
    mixture's."""
    labels, regions = evidence.labels, evidence.regions
    if regions is None:
        return []
    predicted = evidence.predicted
    counts = np.zeros((regions.max() + 1, evidence.held_out.shape[1]))
    np.add.at(counts, (regions, labels), evidence.weights)
    pairs = np.sort(np.argsort(-counts, axis=1, kind="stable")[:, :2], axis=1)
    clusters = []
    for pair in np.unique(pairs, axis=0):
        rows = np.flatnonzero(np.isin(labels, pair))
        crossed = evidence.weights[rows] * (predicted[rows] == pair.sum() - labels[rows])
        splits = np.bincount(regions[rows], crossed, len(counts)).astype(float)
        split = _split_regions(splits, counts[:, pair].sum(axis=1), (pairs == pair).all(axis=1))
        inside = counts[split][:, pair].sum(axis=0)
        major, minor = pair[np.argsort(-inside)].tolist()
        if inside.all() and inside.sum() < _MOST_OF_A_CLASS * evidence.class_sizes[major]:
            rows = rows[split[regions[rows]]]
            cluster = _unsorted_rows(evidence, rows, major, minor)
            mixed = len(cluster.rows) >= _LEAST_MIXED * len(rows)
            if mixed and _is_local(cluster, posterior, labels):
                clusters.append(cluster)
    return sorted(clusters, key=lambda each: -len(each.rows))


def _is_local(cluster: SplitCluster, posterior: Floats, labels: Integers) -> bool:
    """Whether its rarer label has more rows than the two classes have such errors elsewhere."""
    errors = np.zeros(len(labels))
    for label, true in (cluster.classes, cluster.classes[::-1]):
        errors[labels == label] = posterior[labels == label, true]
    fewer = np.count_nonzero(labels[cluster.rows] == cluster.classes[1])
    return bool(fewer > errors.sum() - errors[cluster.rows].sum())


def _split_regions(splits: Floats, sizes: Floats, candidates: Mask) -> Mask:
    from scipy.special import betainc

    split: Mask = candidates & (sizes >= _FEWEST_ROWS) & (splits >= _LEAST_SPLIT * sizes)
    usual = (splits[~split].sum() + 0.5) / (sizes[~split].sum() + 1)
    seen, size = splits[split].sum(), sizes[split].sum()
    by_chance = betainc(seen, size - seen + 1, usual) if seen else 1
    return split & bool(seen >= _LEAST_RATIO * usual * size and by_chance < _BY_CHANCE / len(sizes))


def _unsorted_rows(evidence: Evidence, rows: Integers, major: int, minor: int) -> SplitCluster:
    """The cluster without the rows that the models can sort: those whose label they favour more
    than on nearly all rows of the other label."""
    leads = evidence.held_out[rows, major] - evidence.held_out[rows, minor]
    of_major = evidence.labels[rows] == major
    highest, lowest = np.quantile(leads[~of_major], 0.95), np.quantile(leads[of_major], 0.05)
    mixed = np.where(of_major, leads <= highest, leads >= lowest)
    order = np.argsort(np.abs(leads[mixed]), kind="stable")
    return SplitCluster(rows[mixed][order], (major, minor))
