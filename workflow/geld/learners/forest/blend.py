"""Trees and a kernel together, for tables: either alone fails on what suits the other."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from geld.base.arrays import Array, Floats, Integers, blocks
from geld.base.seeds import Seeds
from geld.base.settings import Count
from geld.learners.base import Model, TrainingSet
from geld.learners.calibration import Scorer, TrainingRows, calibrate
from geld.learners.ridge import design
from geld.learners.ridge.kernel import KernelLearner
from geld.learners.ridge.linear import ridge_scorer

_LEAF = 5
_MOST_ALIKE = 4
"""The rows of a group may be copies, so a leaf needs up to this many times as many."""
_MOST_ROWS_A_TREE = 30_000
_MOST_LEAF_VALUES = 2**18
_MOST_ROWS_UNSCREENED = 50_000
_SCREENED_COLUMNS = 32
_SCOUTS, _ROWS_A_SCOUT, _SCOUT_LEAF = 4, 10_000, 25


class Blend(KernelLearner):
    """Randomised trees and kernel ridge regression, weighted by their errors on unseen rows.

    Further parts are ridge regression on the words and runs of characters of a table's text, and
    kernel ridge regression on each embedding of its text or images.
    """

    kind: Literal["blend"] = "blend"
    trees: Count = 60
    """The number of trees."""

    def precompute_table(
        self, features: Array, terms: Any, embedded: tuple[int, ...], seeds: Seeds
    ) -> dict[str, Array]:
        plain, vectors = design.split_features(features, embedded)
        shared = self.precompute(plain, seeds.generator("shared"))
        return design.with_extras(shared, vectors, terms, seeds)

    def transform(self, features: Array, shared: Mapping[str, Array], terms: Any = None) -> Array:
        plain, vectors = design.split_features(features, design.embedded_widths(shared))
        width = plain[0].size
        columns = self._design(plain, shared, width)
        columns[:, -width:] = plain.reshape(len(plain), -1)
        return design.extended(columns, vectors, terms, shared)

    def fit(self, train_set: TrainingSet, rng: np.random.Generator) -> Model:
        training, blocks = TrainingRows.of(train_set, rng), design.design_blocks(train_set.shared)
        kernel, *others = (ridge_scorer(training, *each) for each in blocks.ridges)
        forest = _forest_scorer(training, blocks.plain, self.trees, rng)
        return calibrate(training, [kernel, forest, *others])


def _forest_scorer(
    training: TrainingRows, columns: Integers, n_trees: int, rng: np.random.Generator
) -> Scorer:
    """scikit-learn's forests would score every row out of bag, and put groups on both sides."""
    train_set = training.train_set
    if len(train_set.rows) > _MOST_ROWS_UNSCREENED and len(columns) > _SCREENED_COLUMNS:
        columns = _useful_columns(training, columns, rng)
    usable = np.flatnonzero(training.weights)
    size = min(max(2 * len(usable) // 3, 1), _MOST_ROWS_A_TREE)
    # Leaves of a few rows outvote a wrong label. They grow where each holds very many classes.
    units = np.arange(len(train_set.rows))
    if training.aside is not None and train_set.groups is not None:
        units = np.unique(train_set.groups[train_set.rows], return_inverse=True)[1]
    few = round(_LEAF * min(len(units) / (units.max() + 1), _MOST_ALIKE))
    leaf = max(min(few, size // 8), 1, size * train_set.n_classes // _MOST_LEAF_VALUES)
    cells = _cells(train_set, train_set.rows, columns)
    probes = cells[training.probes]
    votes, voters = np.zeros((len(probes), train_set.n_classes)), np.zeros((len(probes), 1))
    trees: list[tuple[Any, Floats]] = []
    for _ in range(n_trees):
        if training.aside is None:
            bag = np.sort(rng.choice(usable, size, replace=False))
        else:  # Whole groups, but for the last.
            turns = rng.permutation(units.max() + 1)[units[usable]]
            bag = np.sort(usable[np.argpartition(turns, size - 1)[:size]])
        tree = _tree(training, bag, cells[bag], leaf, rng)
        leaves = np.zeros((tree.tree_.node_count, train_set.n_classes), dtype=np.float32)
        leaves[:, tree.classes_] = tree.tree_.value[:, 0]
        trees.append((tree.tree_, leaves))
        outside = ~np.isin(units[training.probes], units[bag])
        votes[outside] += leaves[tree.tree_.apply(probes[outside])]
        voters[outside] += 1
    forest = _Forest(trees, columns, training.shares)
    unseen = np.where(voters, votes / np.maximum(voters, 1), training.shares)
    return Scorer(forest, forest.logits(unseen))


@dataclass(frozen=True)
class _Forest:
    trees: list[tuple[Any, Floats]]
    """The structure of each, and the shares of the classes in its leaves."""
    columns: Integers
    shares: Floats

    def __call__(self, features: Array) -> Floats:
        rows = features.take(self.columns, axis=1)
        total = np.zeros((len(rows), len(self.shares)), dtype=np.float32)
        for structure, leaves in self.trees:
            total += leaves.take(structure.apply(rows), axis=0)
        return self.logits(total / len(self.trees))

    def logits(self, votes: Floats) -> Floats:
        # A few dozen trees cannot tell a rare vote from none.
        return np.log(votes + 0.1 * self.shares, dtype=np.float32)


def _useful_columns(
    training: TrainingRows, columns: Integers, rng: np.random.Generator
) -> Integers:
    """Those that a few small trees gain most from. The kernel still sees them all."""
    usable, gains = np.flatnonzero(training.weights), np.zeros(len(columns))
    for _ in range(_SCOUTS):
        bag = np.sort(rng.choice(usable, min(_ROWS_A_SCOUT, len(usable)), replace=False))
        cells = _cells(training.train_set, training.train_set.rows[bag], columns)
        gains += _tree(training, bag, cells, _SCOUT_LEAF, rng).feature_importances_
    return np.sort(columns[np.argsort(-gains, kind="stable")[:_SCREENED_COLUMNS]])


def _tree(
    training: TrainingRows, bag: Integers, cells: Floats, leaf: int, rng: np.random.Generator
) -> Any:
    from sklearn import config_context
    from sklearn.tree import ExtraTreeClassifier

    # Trying many columns at each split finds the useful ones among the useless.
    candidates = max(min(cells.shape[1] // 2, int(4 * cells.shape[1] ** 0.5)), 1)
    tree = ExtraTreeClassifier(
        min_samples_leaf=leaf, max_features=candidates, random_state=int(rng.integers(2**32))
    )
    labels = training.train_set.data.labels[training.train_set.rows[bag]]
    weights = None if training.train_set.sample_weights is None else training.weights[bag]
    with config_context(skip_parameter_validation=True):
        return tree.fit(cells, labels, weights, check_input=False)


def _cells(train_set: TrainingSet, rows: Integers, columns: Integers) -> Floats:
    """`columns` ascend. Whole stretches of a row are copied far faster than single cells."""
    stretch = train_set.data.features[:, columns[0] : columns[-1] + 1]
    cells = np.empty((len(rows), len(columns)), dtype=np.float32)
    for block in blocks(len(rows), 1024):
        cells[block] = stretch[rows[block]].take(columns - columns[0], axis=1)
    return cells
