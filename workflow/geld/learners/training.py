"""The steps of Algorithm 1, each of which is a job of the workflow too."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np

from geld.base.arrays import Array, Integers, Mask
from geld.base.errors import GeldError
from geld.base.hardware.threads import in_parallel
from geld.base.progress import report_evenly
from geld.base.seeds import Seeds
from geld.base.settings import Device
from geld.core.ensemble import Ensemble, Means
from geld.core.folds import assign_folds
from geld.core.predictions import Predictions, as_stored
from geld.core.prepared import Examples, Rows
from geld.core.targets.base import Target
from geld.learners.base import Learner, Model, TrainingSet
from geld.learners.forms import Form, Keep, discard
from geld.learners.shares import ClassShares


def training_set_of(
    data: Examples, rows: Rows, validation: Examples | None, device: Device, threads: int
) -> TrainingSet:
    """The training set of all rows except the trusted ones."""
    everything = np.arange(rows.n_scored)
    target = rows.target
    train_set = TrainingSet(data, everything, target, validation, rows.groups, target.weights)
    return replace(train_set, device=device, threads=threads)


def precompute(
    learner: Learner,
    features: Array,
    seeds: Seeds,
    terms: Any = None,
    embedded: tuple[int, ...] = (),
) -> dict[str, Array]:
    _check_features(learner, features)
    return learner.precompute_table(features, terms, embedded, seeds)


def _check_features(learner: Learner, features: Array) -> None:
    """Votes may come without any features, which only one learner can do without."""
    if 0 in features.shape and not isinstance(learner, ClassShares):
        raise GeldError("there are no features for the learner. Give some, or leave --learner out.")


def with_shared(
    train_set: TrainingSet, learner: Learner, shared: Mapping[str, Array]
) -> TrainingSet:
    """The training set, with the features and arrays that the learner has precomputed."""
    _check_features(learner, train_set.data.features)
    validation = train_set.validation
    if validation:
        validation = replace(validation, features=learner.transform(validation.features, shared))
    data = replace(train_set.data, features=shared.get("features", train_set.data.features))
    return replace(train_set, data=data, validation=validation, shared=shared)


def split(rows: Rows, labels: Integers, folds: int, seeds: Seeds, k: int) -> Integers:
    """Each row's fold in repeat k, from 1.

    A trusted row that has a copy or a group among the others counts as held out only when they
    are. The rest are in no fold, 0, and are always held out.
    """
    n_rows, groups = rows.n_scored, rows.groups
    strata = rows.target.strata(labels[:n_rows])
    own_groups = None if groups is None else groups[:n_rows]
    assignment = 1 + assign_folds(strata, folds, seeds.generator("split", k), own_groups)
    if groups is None:
        return np.pad(assignment, (0, len(labels) - n_rows))
    of_group = np.zeros(groups.max() + 1, dtype=np.int64)
    of_group[groups[:n_rows]] = assignment
    return of_group[groups]


def without_fold(train_set: TrainingSet, assignment: Integers, m: int) -> tuple[TrainingSet, Mask]:
    """The training set without fold m, and a mask of the held-out rows. m = 0 keeps all folds."""
    held_out = np.isin(assignment, (0, m))
    return replace(train_set, rows=train_set.rows[~held_out[train_set.rows]]), held_out


def train_fold(
    learner: Learner,
    train_set: TrainingSet,
    assignment: Integers,
    seeds: Seeds,
    k: int,
    m: int,
    form: Form | None = None,
    keep: Keep = discard,
) -> Predictions:
    """Lines 6-8 of Algorithm 1: fit without fold m, select, and predict every sample."""
    fold_set, held_out = without_fold(train_set, assignment, m)
    values = (form or Form()).predict(learner, fold_set, seeds.generator("fold", k, m), keep)
    values = as_stored(values, train_set.data.labels, train_set.target)
    if not np.isfinite(values).all():
        raise GeldError(
            f"{learner.kind} predicts values that are not finite. Lower its learning_rate, and "
            "look for extreme values in the features."
        )
    return Predictions(values, held_out)


@dataclass
class KeptModels:
    """The fold models and their shared arrays, which are needed to predict new rows."""

    shared: dict[str, Array] = field(default_factory=dict)
    models: dict[tuple[int, int], Model] = field(default_factory=dict)
    """The model of each repeat k and fold m."""


def predict_all(
    learner: Learner,
    shared: Mapping[str, Array],
    models: Iterable[Model],
    data: Examples,
    target: Target,
) -> Means:
    """The ensemble's means for new rows, which count as held out by every model."""
    design = learner.transform(data.features, shared, data.terms)
    ensemble, held_out = Ensemble(len(design), target), np.ones(len(design), dtype=bool)
    for model in models:
        ensemble.add(model.predict(design).astype(target.precision, copy=False), held_out)
    return ensemble.means()


def train_all(
    learner: Learner,
    train_set: TrainingSet,
    repeats: int,
    folds: int,
    seeds: Seeds,
    kept: KeptModels | None = None,
) -> Means:
    """Trains all K x M models in this process. Rows after `train_set.rows` are trusted."""
    labels = train_set.data.labels
    rows = Rows(
        np.arange(len(labels)),
        train_set.target,
        train_set.groups,
        len(labels) - len(train_set.rows),
    )
    shared = precompute(
        learner, train_set.data.features, seeds, train_set.data.terms, train_set.data.embedded
    )
    train_set = with_shared(train_set, learner, shared)
    splits = (split(rows, labels, folds, seeds, k) for k in range(1, repeats + 1))
    jobs = ((each, seeds, k, m) for k, each in enumerate(splits, 1) for m in range(1, folds + 1))
    ensemble = Ensemble(len(labels), train_set.target)
    run = in_parallel if learner.thread_safe else map
    if kept is not None:
        kept.shared = {name: array for name, array in shared.items() if name != "features"}

    def train(job: tuple[Integers, Seeds, int, int]) -> Predictions:
        keep = discard if kept is None else partial(kept.models.__setitem__, job[2:])
        return train_fold(learner, train_set, *job, keep=keep)

    report_evenly("Training", 0, repeats * folds, "models")
    for done, predictions in enumerate(run(train, jobs), 1):
        report_evenly("Training", done, repeats * folds, "models")
        ensemble.add(predictions.values, predictions.held_out)
    return ensemble.means()
