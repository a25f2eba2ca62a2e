"""Columns that give the label away. A model that reads one repeats the wrong labels too."""

from collections.abc import Mapping

import numpy as np

from geld.base.arrays import Floats, Integers

_SAMPLE = 4000
_TELLING = 0.97


def leak_warnings(columns: Mapping[str, Floats], labels: Integers) -> list[str]:
    """One for each column from which alone a tree predicts every class almost without fault."""
    rows = np.random.default_rng(0).permutation(len(labels))[:_SAMPLE]
    train, test = rows[len(rows) // 3 :], rows[: len(rows) // 3]
    test = test[np.isin(labels[test], labels[train])]
    sizes = np.bincount(labels[test])
    if len(columns) < 2 or len(test) < 10 or np.count_nonzero(sizes) < 2:
        return []
    from sklearn.tree import DecisionTreeClassifier  # Embeddings and images do without it.

    warnings = []
    for name, values in columns.items():
        tree = DecisionTreeClassifier(random_state=0, max_depth=40).fit(
            values[train], labels[train]
        )
        right = tree.predict(values[test]) == labels[test]
        if np.average(right, weights=1 / sizes[labels[test]]) >= _TELLING:
            warnings.append(
                f"Column '{name}' alone predicts the label in {right.mean():.0%} of rows. If it "
                "is derived from the label, it hides wrong labels: leave it out with --ignore."
            )
    return warnings
