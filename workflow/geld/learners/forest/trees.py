"""Extremely randomised trees, and the forest that averages them, for every task.

scikit-learn grows each tree. Its forests are not used, because they would put a row's copies on
both sides of the out-of-bag estimate, and would compute that for every row.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from geld.base.arrays import Array, Floats, Integers, blocks

MOST_ROWS_A_TREE = 30_000
MOST_LEAF_VALUES = 2**18
"""Rows times outputs, divided by the size of a leaf. It bounds the memory of a tree."""


@dataclass(frozen=True)
class Tree:
    structure: Any
    """scikit-learn's arrays of splits."""
    leaves: Floats
    """For each node, the shares of the classes or the means of the targets."""

    def predict(self, cells: Floats) -> Floats:
        nodes: Integers = self.structure.apply(cells)
        return self.leaves.take(nodes, axis=0)


@dataclass(frozen=True)
class Forest:
    trees: Sequence[Tree]
    columns: Integers
    """The columns of the features that the trees were grown on."""

    def __call__(self, features: Array) -> Floats:
        """The mean of the trees' predictions."""
        cells = cells_of(features, self.columns)
        total = self.trees[0].predict(cells)
        for tree in self.trees[1:]:
            total += tree.predict(cells)
        return total / len(self.trees)


@dataclass(frozen=True)
class Mean:
    """The mean of several fits' predictions."""

    members: Sequence[Callable[[Array], Floats]]

    def __call__(self, features: Array) -> Floats:
        mean: Floats = np.mean([member(features) for member in self.members], axis=0)
        return mean


def grow_tree(
    cells: Floats,
    targets: Array,
    leaf: int,
    rng: np.random.Generator,
    *,
    n_classes: int | None = None,
    weights: Floats | None = None,
) -> Tree:
    """A tree with about `leaf` rows or more in each leaf.

    With `n_classes` the targets are class numbers, and without it a matrix of numbers.
    """
    from sklearn import config_context
    from sklearn.tree import ExtraTreeClassifier, ExtraTreeRegressor

    n_rows, width = cells.shape
    n_outputs = n_classes or targets.shape[1]
    # Trying many columns at each split finds the useful ones among the useless.
    tried = min(width // 2 if n_classes else width, int(4 * width**0.5))
    # For two classes the squared error is Gini's impurity, and a regressor's fit has less overhead.
    tree = (ExtraTreeRegressor if n_classes in (None, 2) else ExtraTreeClassifier)(
        min_samples_leaf=max(min(leaf, n_rows // 8), 1, n_rows * n_outputs // MOST_LEAF_VALUES),
        max_features=max(tried, 1),
        random_state=np.random.RandomState(rng.bit_generator),  # Seeding one is slow.
    )
    with config_context(skip_parameter_validation=True):
        structure = tree.fit(cells, targets, weights, check_input=False).tree_
    if n_classes is None:
        return Tree(structure, structure.value[:, :, 0])
    if n_classes == 2:
        second = structure.value[:, 0].astype(np.float32)
        return Tree(structure, np.hstack([1 - second, second]))
    leaves = np.zeros((structure.node_count, n_classes), dtype=np.float32)
    leaves[:, tree.classes_] = structure.value[:, 0]
    return Tree(structure, leaves)


def cells_of(features: Array, columns: Integers) -> Floats:
    """These ascending columns of all rows, in the single precision that trees need."""
    stretch = _stretch(features, columns)
    if stretch.shape[1] > len(columns):
        stretch = stretch.take(columns - columns[0], axis=1)
    return np.ascontiguousarray(stretch, np.float32)


def take_cells(
    features: Array, rows: Integers, columns: Integers, order: Literal["C", "F"] = "C"
) -> Floats:
    """As `cells_of`, for these rows. A tree grows quickest on cells in column order, "F"."""
    cells = np.empty((len(rows), len(columns)), dtype=np.float32, order=order)
    stretch = _stretch(features, columns)
    for block in blocks(len(rows), 1024):
        cells[block] = cells_of(stretch[rows[block]], columns - columns[0])
    return cells


def _stretch(features: Array, columns: Integers) -> Array:
    """From the first of the columns to the last, which is copied far faster than single cells."""
    return features.reshape(len(features), -1)[:, columns[0] : columns[-1] + 1]
