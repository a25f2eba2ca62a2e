"""How a learner is fitted to each kind of target. Its own `fit` learns classes."""

from dataclasses import dataclass
from functools import singledispatch
from typing import Any

import numpy as np

from geld.base.arrays import Array, Floats
from geld.base.errors import GeldError
from geld.core.prepared import Examples
from geld.core.targets.base import Target
from geld.core.targets.classification.target import ClassificationTarget
from geld.core.targets.multilabel.target import MultilabelTarget
from geld.core.targets.regression.target import RegressionTarget
from geld.learners.base import Learner, Model, TrainingSet
from geld.learners.forest.binning import Bins
from geld.learners.forest.blend import Blend
from geld.learners.forest.extra_trees import ExtraTrees
from geld.learners.own import Estimator, Python, check_estimator, flat, seeded
from geld.learners.ridge.design import design_blocks
from geld.learners.ridge.kernel import Kernel
from geld.learners.ridge.linear import Linear
from geld.learners.tasks.multilabel import fit_tags
from geld.learners.tasks.regression import fit_robustly
from geld.learners.tasks.regressors import (
    BoostedRegressor,
    ForestRegressor,
    Parts,
    Regressor,
    RidgeColumns,
    RidgeRegressor,
)

_PARTS = 4
_MOST_IN_A_LINE = 1024
_WITH_REGRESSORS = (Blend, Kernel, Linear, ExtraTrees)


def check_learner(learner: Learner | None, target: type[Target]) -> None:
    """Refuses a learner that cannot learn this target."""
    if isinstance(learner, Estimator):
        check_estimator(learner.estimator, regressor=issubclass(target, RegressionTarget))
    elif learner and not (
        issubclass(target, ClassificationTarget) or isinstance(learner, (*_WITH_REGRESSORS, Python))
    ):
        raise GeldError(
            f"'{learner.kind}' learns only classes. For --task {target.task}, choose blend, "
            "kernel, linear, extra_trees or a scikit-learn model of your own."
        )


def check_for_batches(learner: Learner | None, target: type[Target]) -> None:
    """Refuses a learner or a task whose models cannot judge new rows as a reference."""
    if not target.judges_batches:
        raise GeldError(f"--task {target.task} takes no reference. Score all rows together.")
    if learner and learner.precomputes and type(learner).transform is Learner.transform:
        raise GeldError(f"'{learner.kind}' cannot judge new rows. Choose another learner.")


@singledispatch
def fit_to(
    target: Target, learner: Learner, train_set: TrainingSet, rng: np.random.Generator
) -> Model:
    return learner.fit(train_set, rng)


@fit_to.register
def _number(
    target: RegressionTarget, learner: Learner, train_set: TrainingSet, rng: np.random.Generator
) -> Model:
    labels: Array = train_set.data.labels[train_set.rows]
    if isinstance(learner, _WITH_REGRESSORS):
        return fit_robustly(_regressors(learner, train_set, rng), labels, target.scale)
    # Nothing is known of how this model bears wild values, so it meets none.
    limits = target.scale.undo(np.array([-4.0, 4.0]))
    model = seeded(_own(learner, train_set, regressor=True), rng)
    model.fit(flat(train_set.data.features[train_set.rows]), np.clip(labels, *limits))
    return _OwnNumber(model)


@fit_to.register
def _tags(
    target: MultilabelTarget, learner: Learner, train_set: TrainingSet, rng: np.random.Generator
) -> Model:
    marks: Array = train_set.data.labels[train_set.rows]
    if isinstance(learner, _WITH_REGRESSORS):
        return fit_tags(_regressors(learner, train_set, rng), marks)
    each = Estimator(estimator=_own(learner, train_set))
    features = train_set.data.features[train_set.rows]
    return _OwnTags([each.fitted(Examples(features, tag * 1), 2, None, rng) for tag in marks.T])


def _regressors(
    learner: Learner, train_set: TrainingSet, rng: np.random.Generator
) -> list[Regressor]:
    if train_set.n_groups < 2:
        raise GeldError("a fold leaves one row or group to learn from. Add rows, or raise --folds.")
    parts = Parts(
        train_set.data.features,
        train_set.rows,
        train_set.parts(min(_PARTS, train_set.n_groups), rng),
    )
    if isinstance(learner, ExtraTrees):
        columns = np.arange(train_set.data.features[0].size)
        return [ForestRegressor(parts, columns, learner.trees, rng)]
    if not isinstance(learner, Blend):
        return [RidgeRegressor(parts, RidgeColumns(0, len(train_set.shared["moments"])))]
    blocks = design_blocks(train_set.shared)
    found: list[Regressor] = [
        RidgeRegressor(parts, RidgeColumns(start, start + len(moments)))
        for moments, start in blocks.ridges
    ]
    start, stop = int(blocks.plain[0]), int(blocks.plain[-1]) + 1
    if stop - start <= _MOST_IN_A_LINE:  # Only a straight line carries a trend beyond the rows.
        scaling = {key: np.array(train_set.shared[key]) for key in ("mean", "scale")}
        found.append(RidgeRegressor(parts, RidgeColumns(start, stop, scaling)))
    if train_set.target.task != "regression":
        return [*found, ForestRegressor(parts.halves(), blocks.plain, learner.trees, rng)]
    bins = Bins(train_set.data, blocks.plain, rng)
    return [*found, BoostedRegressor(parts.halves(), bins, learner.trees, rng)]


def _own(learner: Learner, train_set: TrainingSet, *, regressor: bool = False) -> Any:
    if isinstance(learner, Estimator):
        return learner.estimator
    assert isinstance(learner, Python)
    model = learner.build(train_set.data.features.shape[1:], 2)
    check_estimator(model, regressor=regressor)
    return model


@dataclass(frozen=True)
class _OwnNumber:
    estimator: Any

    def predict(self, features: Array) -> Floats:
        values = np.ravel(self.estimator.predict(flat(features)))
        return np.column_stack([values, np.ones(len(values))])


@dataclass(frozen=True)
class _OwnTags:
    models: list[Model]

    def predict(self, features: Array) -> Floats:
        return np.hstack([np.diff(each.predict(features)) for each in self.models])
