"""Columns that give the label away. A model that reads one repeats the wrong labels too."""

from collections.abc import Mapping

import numpy as np

from geld.base.arrays import Integers
from geld.data.duplicates.search import equal_rows
from geld.data.encoders.base import Encoded

_SAMPLE = 4000
_TELLING = 0.97
_MOST_CODES = 25
_FEWEST_DISTINCT = 30
_FEWEST_TESTED = 3
_FEWEST_BY_CHANCE = 10


def leaking_columns(columns: Mapping[str, Encoded], labels: Integers) -> dict[str, float]:
    """Each column from which alone a small tree predicts every class almost without fault, and
    the share of rows that it gets right.

    Prose and embeddings are what a label is about, so they are expected to.
    """
    rows = np.random.default_rng(0).permutation(len(labels))[:_SAMPLE]
    sample = {name: np.asarray(column.values)[rows] for name, column in columns.items()}
    labels = labels[rows]
    # A tree knows the copy of a row that it has learnt by any column at all.
    first = np.unique(equal_rows(np.hstack(list(sample.values()))), return_index=True)[1]
    kept = first if len(first) >= _FEWEST_DISTINCT else np.arange(len(rows))
    train, test = kept[len(kept) // 3 :], kept[: len(kept) // 3]
    test = test[np.isin(labels[test], labels[train])]
    sizes = np.bincount(labels[test])
    if len(test) < 10 or np.count_nonzero(sizes >= _FEWEST_TESTED) < 2:
        return {}
    from sklearn.tree import DecisionTreeClassifier  # Embeddings and images do without it.

    leaks = {}
    for name, values in sample.items():
        if columns[name].detailed:
            continue
        # Nor may it learn a measurement by heart, which rows of one patient or place share.
        is_measured = columns[name].use.startswith(("number", "date", "vector"))
        is_code = not is_measured or (
            (values % 1 == 0).all() and len(np.unique(values)) <= _MOST_CODES
        )
        leaves = None if is_code else 2 * len(np.unique(labels))
        tree = DecisionTreeClassifier(random_state=0, max_depth=40, max_leaf_nodes=leaves)
        tree.fit(values[train], labels[train])
        right = tree.predict(values[test]) == labels[test]
        if np.average(right, weights=1 / sizes[labels[test]]) >= _TELLING:
            leaks[name] = float(right.mean())
    return leaks


def leak_warnings(shares: Mapping[str, float]) -> list[str]:
    return [
        f"Column '{name}' alone predicts the label in {share:.0%} of rows. If it is derived from "
        "the label, it hides wrong labels: leave it out with --ignore."
        for name, share in shares.items()
    ]


def follows(column: Encoded, labels: Integers) -> bool:
    """Whether each class has a single value, as of its number or its family, beyond any chance."""
    values = equal_rows(np.asarray(column.values)[: len(labels)])
    _, first, classes = np.unique(labels, return_index=True, return_inverse=True)
    shuffled = np.random.default_rng(0).permutation(values)
    real, by_chance = ((each != each[first][classes]).sum() for each in (values, shuffled))
    return bool(real == 0 and by_chance >= _FEWEST_BY_CHANCE)
