"""Trees and a kernel together, for tables: either alone fails on what suits the other."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from geld.base.arrays import Array, Floats, Integers
from geld.base.seeds import Seeds
from geld.base.settings import Count
from geld.learners.base import Model, TrainingSet
from geld.learners.calibration import Scorer, TrainingRows, calibrate
from geld.learners.forest.trees import MOST_ROWS_A_TREE, Forest, Tree, grow_tree, take_cells
from geld.learners.ridge import design
from geld.learners.ridge.classes import ridge_scorer
from geld.learners.ridge.kernel import KernelLearner

_LEAF = 5
"""Leaves of a few rows outvote a wrong label."""
_MOST_ALIKE = 4
"""The rows of a group may be copies, so a leaf needs up to this many times as many."""
_MOST_ROWS_UNSCREENED = 50_000
_SCREENED_COLUMNS = 32
_SCREENING_TREES, _SCREENING_ROWS, _SCREENING_LEAF = 4, 10_000, 25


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
    """Grows each tree on a random two thirds of the rows, and scores the probes out of bag."""
    train_set = training.train_set
    if len(train_set.rows) > _MOST_ROWS_UNSCREENED and len(columns) > _SCREENED_COLUMNS:
        columns = _useful_columns(training, columns, rng)
    usable = np.flatnonzero(training.weights)
    size = min(max(2 * len(usable) // 3, 1), MOST_ROWS_A_TREE)
    groups = np.arange(len(train_set.rows))
    if training.aside is not None and train_set.groups is not None:
        groups = np.unique(train_set.groups[train_set.rows], return_inverse=True)[1]
    leaf = round(_LEAF * min(len(groups) / (groups.max() + 1), _MOST_ALIKE))
    cells = take_cells(train_set.data.features, train_set.rows, columns)
    probes = cells[training.probes]
    votes, voters = np.zeros((len(probes), train_set.n_classes)), np.zeros((len(probes), 1))
    trees = []
    for _ in range(n_trees):
        if training.aside is None:
            bag = np.sort(rng.choice(usable, size, replace=False))
        else:  # The bag takes whole groups, of which only the last may be cut.
            turns = rng.permutation(groups.max() + 1)[groups[usable]]
            bag = np.sort(usable[np.argpartition(turns, size - 1)[:size]])
        tree = _class_tree(training, bag, cells[bag], leaf, rng)
        trees.append(tree)
        outside = ~np.isin(groups[training.probes], groups[bag])
        votes[outside] += tree.predict(probes[outside])
        voters[outside] += 1
    logits = _ForestLogits(Forest(trees, columns), training.shares)
    unseen = np.where(voters, votes / np.maximum(voters, 1), training.shares)
    return Scorer(logits, logits.of_votes(unseen))


@dataclass(frozen=True)
class _ForestLogits:
    forest: Forest
    class_shares: Floats

    def __call__(self, features: Array) -> Floats:
        return self.of_votes(self.forest(features))

    def of_votes(self, votes: Floats) -> Floats:
        # A few dozen trees cannot tell a rare vote from none.
        return np.log(votes + 0.1 * self.class_shares, dtype=np.float32)


def _useful_columns(
    training: TrainingRows, columns: Integers, rng: np.random.Generator
) -> Integers:
    """The columns that a few small trees gain most from. The kernel still sees them all."""
    train_set = training.train_set
    usable, gains = np.flatnonzero(training.weights), np.zeros(len(columns))
    for _ in range(_SCREENING_TREES):
        bag = np.sort(rng.choice(usable, min(_SCREENING_ROWS, len(usable)), replace=False))
        cells = take_cells(train_set.data.features, train_set.rows[bag], columns)
        tree = _class_tree(training, bag, cells, _SCREENING_LEAF, rng)
        gains += tree.structure.compute_feature_importances()
    return np.sort(columns[np.argsort(-gains, kind="stable")[:_SCREENED_COLUMNS]])


def _class_tree(
    training: TrainingRows, bag: Integers, cells: Floats, leaf: int, rng: np.random.Generator
) -> Tree:
    train_set = training.train_set
    labels = train_set.data.labels[train_set.rows[bag]]
    weights = None if train_set.sample_weights is None else training.weights[bag]
    return grow_tree(cells, labels, leaf, rng, n_classes=train_set.n_classes, weights=weights)
