"""The methods that are compared. None sees which labels are wrong."""

from collections.abc import Iterator
from dataclasses import dataclass
from time import process_time
from typing import Any

import numpy as np
from benchmarks.wrong_labels.cases import Problem
from cleanlab.count import estimate_joint
from cleanlab.filter import find_label_issues
from cleanlab.rank import get_label_quality_scores
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.preprocessing import scale

from geld.base.arrays import Array, Floats, Integers, Mask, log_softmax
from geld.base.seeds import Seeds
from geld.data.preparation import Preparation, prepare
from geld.data.sources.python import from_arrays
from geld.detect.assembly import evidence_of
from geld.detect.evidence import Evidence
from geld.detect.noise.estimation import estimate
from geld.learners.base import Learner
from geld.learners.choice import default_learner
from geld.learners.ridge.linear import Linear
from geld.learners.training import train_all, training_set_of

REPEATS, FOLDS = 5, 6


@dataclass(frozen=True)
class Answer:
    method: str
    flagged: Mask
    chance: Floats
    """Each label's chance of being wrong, or the method's nearest thing to one."""
    rate: float
    seconds: float
    """Of processor time, with the fits."""


def answers(problem: Problem) -> Iterator[Answer]:
    yield from _ours(problem)
    features = scale(problem.data.features.astype(np.float32))
    yield from _peer(problem, features[: problem.n_rows])
    if len(features) > problem.n_rows:
        start, trusted = process_time(), slice(problem.n_rows, None)
        model = _logistic(len(features[trusted])).fit(
            features[trusted], problem.data.labels[trusted]
        )
        probs = model.predict_proba(features[: problem.n_rows])
        yield _disagreement("trusted set alone", problem.labels, probs, process_time() - start)


def trained(
    prepared: Preparation, learner: Learner | None = None, seed: int = 0, repeats: int = REPEATS
) -> Evidence:
    """What `geld.score` judges the labels by, at its default M."""
    rows, data = prepared.rows, prepared.data
    learner = learner or default_learner(prepared.manifest.kind, len(data), rows.target.width)
    means = train_all(
        learner, training_set_of(data, rows, None, "cpu", 1), repeats, FOLDS, Seeds(seed)
    )
    return evidence_of(prepared.manifest, data.labels, means)


def prepared_problem(problem: Problem) -> Preparation:
    parts = (
        np.split(each, [problem.n_rows]) for each in (problem.data.features, problem.data.labels)
    )
    own, trusted = zip(*parts, strict=True)
    return prepare(from_arrays(*own), from_arrays(*trusted) if len(trusted[1]) else None, FOLDS)


def _ours(problem: Problem) -> Iterator[Answer]:
    prepared = prepared_problem(problem)
    for name, learner in (("geld", None), ("geld, linear", Linear())):
        start = process_time()
        evidence = trained(prepared, learner, problem.seed)
        fits = process_time() - start
        found = estimate(evidence)
        seconds = process_time() - start
        yield Answer(name, found.flagged, found.error_probability, found.noise_rate, seconds)
        if learner is None:
            probs = np.exp(log_softmax(evidence.means.out_of_fold[: problem.n_rows]))
            yield _cleanlab("cleanlab, our learner", problem.labels, probs, fits)
            yield _disagreement("prediction != label, our learner", problem.labels, probs, fits)


def _logistic(n_rows: int) -> Any:
    return LogisticRegression(C=30 / n_rows, max_iter=1000)


def _peer(problem: Problem, features: Array) -> Iterator[Answer]:
    """Both rules on the five-fold predictions of a logistic regression."""
    start, labels = process_time(), problem.labels
    folds = StratifiedKFold(5, shuffle=True, random_state=problem.seed)
    model = _logistic(len(labels))
    probs = cross_val_predict(model, features, labels, cv=folds, method="predict_proba")
    fits = process_time() - start
    yield _cleanlab("cleanlab, logistic", labels, probs, fits)
    yield _disagreement("prediction != label, logistic", labels, probs, fits)


def _cleanlab(method: str, labels: Integers, probs: Floats, fits: float) -> Answer:
    start = process_time()
    flagged = find_label_issues(labels, probs, n_jobs=1)
    seconds = fits + process_time() - start
    rate = 1 - float(np.trace(estimate_joint(labels, probs)))
    return Answer(method, flagged, 1 - get_label_quality_scores(labels, probs), rate, seconds)


def _disagreement(method: str, labels: Integers, probs: Floats, fits: float) -> Answer:
    """Ranked by the margin, so that the table has both of cleanlab's usual scores."""
    flagged = probs.argmax(axis=1) != labels
    chance = 1 - get_label_quality_scores(labels, probs, method="normalized_margin")
    return Answer(method, flagged, chance, float(flagged.mean()), fits)
