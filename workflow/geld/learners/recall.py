"""The predictions of this process's last training, for a call that only adds verified rows."""

import hashlib

import numpy as np

from geld.base.arrays import blocks
from geld.base.seeds import Seeds
from geld.core.ensemble import Means
from geld.learners.base import Learner, TrainingSet
from geld.learners.own import Estimator, Python
from geld.learners.training import train_all

_MOST_KEPT = 2**24
"""Rows times classes: a quarter of a gigabyte."""

_last: list[tuple[object, Means]] = []


def train_or_recall(
    learner: Learner, task: TrainingSet, repeats: int, folds: int, seeds: Seeds, *, recall: bool
) -> Means:
    key = (
        _learner_key(learner),
        _data_key(task),
        task.target.task,
        len(task.rows),
        repeats,
        folds,
        seeds,
    )
    for earlier, means in _last if recall else ():
        if earlier == key:
            return means
    _last.clear()
    means = train_all(learner, task, repeats, folds, seeds)
    if means.all_models.size <= _MOST_KEPT:
        _last.append((key, means))
    return means


def _learner_key(learner: Learner) -> object:
    if isinstance(learner, Estimator):
        # The object itself tells apart classifiers whose text does not show their settings.
        model = learner.estimator
        return model, repr(model.get_params() if hasattr(model, "get_params") else vars(model))
    return learner, isinstance(learner, Python) and learner.checksum()


def _data_key(task: TrainingSet) -> bytes:
    checksum = hashlib.sha256()
    for array in (task.data.features, task.data.labels, task.groups, task.sample_weights):
        if array is not None:
            checksum.update(f"{array.dtype}{array.shape}".encode())
            for block in blocks(len(array), 4096):
                checksum.update(np.ascontiguousarray(array[block]).data)
    return checksum.digest()
