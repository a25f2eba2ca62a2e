"""Trees and a kernel together, for tables: either alone fails on what suits the other."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from geld.base.arrays import Array, Floats, Integers, Mask
from geld.base.seeds import Seeds
from geld.base.settings import Count
from geld.core.folds import assign_folds
from geld.learners.base import Model, TrainingSet
from geld.learners.calibration import ScoreFunction, Scorer, TrainingRows, calibrate
from geld.learners.forest.binning import Bins
from geld.learners.forest.boosting import MOST_BOOSTED_ROWS, BoostedTrees, boost_classes
from geld.learners.forest.trees import MOST_ROWS_A_TREE, Forest, Mean, grow_tree, take_cells
from geld.learners.ridge import design
from geld.learners.ridge.classes import ridge_scorer
from geld.learners.ridge.kernel import KernelLearner

_MOST_BOOSTED_CLASSES = 8
"""Boosting grows trees for each class, so more classes get randomised trees, which serve all."""
_FEWEST_BOOSTED_ROWS = 8000
"""On fewer rows randomised trees are as quick, and follow patterns of wrong labels less closely."""
_LEAF = 4
"""Leaves of a few rows outvote a wrong label."""
_MOST_ALIKE = 4
"""The rows of a group may be copies, so a leaf needs up to this many times as many."""
_MOST_LEFT_OUT = 0.25


class Blend(KernelLearner):
    """Trees and kernel ridge regression, weighted by their errors on unseen rows.

    The trees are gradient-boosted for numbers, and for up to eight classes on 8,000 training rows
    or more. Otherwise they are extremely randomised. Further parts are ridge regression on the
    words and runs of characters of a table's text, and kernel ridge regression on each embedding
    of its text or images.
    """

    kind: Literal["blend"] = "blend"
    trees: Count = 60
    """The number of trees in each fold model. Boosting grows as many for each class."""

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
        trees = _tree_scorer(training, blocks.plain, self.trees, rng)
        return calibrate(training, [kernel, trees, *others])


def _tree_scorer(
    training: TrainingRows, columns: Integers, n_trees: int, rng: np.random.Generator
) -> Scorer:
    """Shares the trees among fits that each leave out a part of the probes, and then score it."""
    train_set, parts = training.train_set, _parts_to_leave_out(training, rng)
    unseen = np.zeros((len(training.probes), train_set.n_classes), dtype=np.float32)
    members = []
    for part in parts:
        others = np.flatnonzero((training.weights > 0) & ~part)
        if len(others):
            members.append(_fit_trees(training, others, columns, -(-n_trees // len(parts)), rng))
            probes = np.flatnonzero(part[training.probes])
            cells = train_set.data.features[training.probe_rows[probes]]
            unseen[probes] = members[-1](cells) if len(probes) else 0
    return Scorer(Mean(members), unseen)


def _parts_to_leave_out(training: TrainingRows, rng: np.random.Generator) -> list[Mask]:
    """All the probes at once if the trees can spare them, and else each half of them in turn."""
    if training.aside is not None:
        return [training.aside]
    n_rows = len(training.weights)
    n_parts = 1 if len(training.probes) <= _MOST_LEFT_OUT * n_rows else 2
    numbers = np.full(n_rows, -1)
    labels = training.train_set.data.labels[training.probe_rows]
    numbers[training.probes] = assign_folds(labels, min(n_parts, len(labels)), rng)
    return [numbers == each for each in range(numbers.max() + 1)]


def _fit_trees(
    training: TrainingRows,
    positions: Integers,
    columns: Integers,
    n_trees: int,
    rng: np.random.Generator,
) -> ScoreFunction:
    """Trees on these `positions` of the training rows, or on a sample of very many."""
    train_set = training.train_set
    has_few_classes = train_set.n_classes <= _MOST_BOOSTED_CLASSES
    boosts = has_few_classes and len(train_set.rows) >= _FEWEST_BOOSTED_ROWS
    bag = rng.permutation(positions)[: MOST_BOOSTED_ROWS if boosts else MOST_ROWS_A_TREE]
    bag = bag[np.argsort(train_set.rows[bag])]
    rows = train_set.rows[bag]
    labels, weights, leaf = train_set.data.labels[rows], training.weights[bag], _LEAF
    if training.aside is not None:
        leaf = round(_LEAF * min(len(train_set.rows) / train_set.n_groups, _MOST_ALIKE))
    if boosts:
        bins, shares = Bins(train_set.data, columns, rng), training.shares
        return _BoostedLogits(
            boost_classes(bins, rows, labels, weights, shares, n_trees, leaf, rng)
        )
    cells = take_cells(train_set.data.features, rows, columns, order="F")
    unequal = None if train_set.sample_weights is None else weights
    trees = [
        grow_tree(cells, labels, leaf, rng, n_classes=train_set.n_classes, weights=unequal)
        for _ in range(n_trees)
    ]
    return _ForestLogits(Forest(trees, columns), training.shares)


@dataclass(frozen=True)
class _BoostedLogits:
    trees: BoostedTrees

    def __call__(self, features: Array) -> Floats:
        sums = self.trees(features)
        return sums if sums.shape[1] > 1 else np.hstack([-sums, sums]) / 2


@dataclass(frozen=True)
class _ForestLogits:
    forest: Forest
    class_shares: Floats

    def __call__(self, features: Array) -> Floats:
        # A few dozen trees cannot tell a rare vote from none.
        return np.log(self.forest(features) + 0.1 * self.class_shares, dtype=np.float32)
